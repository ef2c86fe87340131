"""Reading JSON that promises nothing about its shape."""

from typing import Any

import msgspec

Object = dict[str, Any]

_decode = msgspec.json.Decoder().decode


def parse(text: str) -> Any:
    """The value in `text`, out of any one-element array; None when it is not JSON."""
    try:
        value = _decode(text)
    except (ValueError, RecursionError, msgspec.DecodeError):
        value = _parse_leniently(text)
    return value[0] if type(value) is list and len(value) == 1 else value


def _parse_leniently(text: str) -> Any:
    """Servers also send a byte order mark, `-Infinity`, and half of a surrogate pair."""
    import json

    try:
        value = json.loads(text.lstrip("\ufeff"), strict=False)
        return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None


def as_object(value: Any) -> Object:
    return value if type(value) is dict else {}


def as_objects(value: Any) -> list[Object]:
    return [entry for entry in value if type(entry) is dict] if type(value) is list else []


def as_text(value: Any) -> str:
    return value if type(value) is str else ""


def as_count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None
