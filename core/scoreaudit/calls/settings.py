"""The settings of a request, under the names that the record file uses."""

import json
from collections.abc import Mapping
from typing import Any

from scoreaudit.scoring.settings import by_usual_name

Settings = dict[str, Any]

DEFAULT_SETTINGS: Settings = {"temperature": 0, "max_tokens": 1024, "reasoning": "off"}
DEFAULT_BUDGET_CAP = 8192
# Providers' own switches, which other harnesses log as they sent them.
NATIVE_SWITCHES = ("thinking", "chat_template_kwargs")
# What `extra_body` may not set.
RESERVED_FIELDS = frozenset({"model", "messages", "prompt", "input", "stream"})

_LONGEST_VALUE = 120
_REASONING_WORDS = {
    **dict.fromkeys(("false", "none", "disabled", "no", "0"), "off"),
    **dict.fromkeys(("true", "on", "enabled", "auto", "yes", "1"), "adaptive"),
}


def standard_settings(logged: Mapping[str, Any] | None) -> Settings:
    """Settings as any harness names them, under our names. Unset ones are left out."""
    settings = by_usual_name(logged)
    if isinstance(mode := settings.get("reasoning"), str | int):
        word = str(mode).lower()
        settings["reasoning"] = _REASONING_WORDS.get(word, word)
    if isinstance(budget := settings.get("max_tokens"), str) and budget.isdecimal():
        settings["max_tokens"] = int(budget)
    return settings


def budget_of(settings: Mapping[str, Any] | None) -> int | None:
    budget = (settings or {}).get("max_tokens")
    return int(budget) if isinstance(budget, int | float) and 1 <= budget < 2**31 else None


def next_budget(budget: int | None, cap: int | None) -> int | None:
    """The ladder's next rung: twice the budget, up to the cap. None at the top."""
    return min(2 * budget, cap) if budget and cap and budget < cap else None


def ladder(budget: int | None, cap: int | None) -> list[int]:
    return [budget, *ladder(next_budget(budget, cap), cap)] if budget else []


def describe_settings(settings: Mapping[str, Any]) -> str:
    return (
        ", ".join(f"{name} {in_words(value)}" for name, value in settings.items()) or "none known"
    )


def in_words(value: Any) -> str:
    text = (
        " ".join(value.split())
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False, default=str)
    )
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
