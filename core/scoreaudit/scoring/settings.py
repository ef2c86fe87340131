"""Settings under one name and in plain words, so that two harnesses' can be compared."""

import json
import re
from collections.abc import Mapping
from typing import Any

# Our own transforms, which a request names only where they were applied.
TRANSFORMS = ("shuffle", "normalise")
OFF = "off"

_SPELLINGS = {
    "max_tokens": re.compile(r"max_(?:new_|output_|completion_|gen_)?tok(?:en)?s"),
    "stop": re.compile(r"until|stop_seq(?:uence)?s"),
    "reasoning": re.compile(r"reasoning_effort"),
}
_STEPS_NAMED = 3
_LONGEST_VALUE = 160


def by_usual_name(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """Unset ones are left out. Where a log has two spellings, the usual one holds."""
    given = {name: value for name, value in (settings or {}).items() if value is not None}
    return {
        usual: value
        for name, value in given.items()
        if (usual := _usual_name(name)) == name or usual not in given
    }


def value_text(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else OFF
    if name == "normalise" and isinstance(value, list):
        few = len(value) <= _STEPS_NAMED
        value = (", ".join(map(str, value)) or OFF) if few else f"{len(value)} steps"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    plain = isinstance(value, str) and value.strip()
    text = (
        " ".join(value.split()) if plain else json.dumps(value, ensure_ascii=False, sort_keys=True)
    )
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _usual_name(name: str) -> str:
    return next((usual for usual, other in _SPELLINGS.items() if other.fullmatch(name)), name)
