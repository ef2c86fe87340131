"""Keeps keys out of files, logs and screens."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import quote, quote_plus

import msgspec

from scoreaudit.records.attempt import Attempt

REDACTED = "[redacted]"

# Local servers take placeholders such as "x" or "EMPTY", which also occur in ordinary text.
_SHORTEST_KEY = 8
# A key that an error cut short is known by this much, which is more than any vendor's prefix.
_TELLING_START = 16
_MASK = r"(?:\*{2,}+|\.{3,}+|…|\\u2026|•{2,}+|x{4,}+)"
_MASKED = rf"(?<![\w-])([\w-]{{0,40}}+){_MASK}([\w-]{{0,40}})"
_SECRET_NAME = (
    r"(?:api[_-]?(?:key|token|secret)|(?:access|auth|bearer|session|security|refresh|hf)[_-]?token"
    r"|(?:subscription|secret|access|private)[_-]?key|client[_-]?secret)"
)
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=%20)|(?<=%3D))"
_HAS_DIGIT = r"(?=[\w.~+/%-]{0,200}\d)"
# Each shape has hints, one of which the lower-cased text must hold before its pattern is tried.
# Group 1 is kept. No match includes a quote or a backslash, so that JSON stays JSON.
_SHAPES: tuple[tuple[tuple[str, ...], str], ...] = (
    (("sk-",), rf"({_START})sk-(?:[\w-]*+{_MASK}\w{{2,}}|(?=[\w-]*[\dA-Z])[\w-]{{16,}})"),
    (("aiza",), rf"({_START})AIza[\w-]{{20,}}"),
    (("hf_", "gsk_", "ghp_"), rf"({_START})(?:hf|gsk|ghp)_[A-Za-z0-9]{{20,}}"),
    (("xai-", "pplx-", "nvapi-"), rf"({_START})(?:xai|pplx|nvapi)-{_HAS_DIGIT}[\w-]{{30,}}"),
    (("akia",), rf"({_START})AKIA[A-Z0-9]{{16}}\b"),
    (("bearer",), rf"(?i)(bearer(?: +|%20))(?:{_HAS_DIGIT}[\w.~+/=-]{{8,}}|[\w.~+/=-]{{24,}})"),
    (("basic ",), r"(?i)(authorization\W{1,6}basic )[A-Za-z0-9+/=]{8,}"),
    (
        # Not the bare word "token", which every reply's usage counts hold.
        ("key", "secret", "token=", 'token"', "token'", "token:", "token ", "token\\"),
        rf"""(?i)({_SECRET_NAME}(?:\\?["'])? ?[=:] ?\\?["'])(?!\[redacted)[\w.~+/=%-]{{8,}}"""
        rf"|({_SECRET_NAME}(?:=(?![a-z_]+\.[a-z_.]+(?![\w-]))|: ?{_HAS_DIGIT}"
        rf"| = {_HAS_DIGIT}| (?=\S*\d)(?=\S{{16}})))"
        r"[\w.~+/=%-]{8,}+(?![(\[])"
        rf"|([?&](?:key|token|secret)=|\btoken={_HAS_DIGIT})[\w.~+/=%-]{{12,}}",
    ),
    (("://",), r"""(://)[^\s/?#@"'\\<>\[\]]{1,400}(?=@[\w\[])"""),
)
_SECRET_FIELD = (
    rf"(?i)(?:.*[_.-])?(?:{_SECRET_NAME}s?|authorization|cookie|password|passwd|secret|credentials?)"
    r"|token|x-[\w-]*(?:key|token|auth)"
)
# They name the record or its answer, and never hold free text.
_UNTOUCHED = frozenset({"id", "suite", "subject", "condition", "repeat", "attempt_id", "gold"})


def redact_text(text: str, keys: Iterable[str] = ()) -> str:
    """`text` without the given keys, in any spelling, or anything else shaped like a key."""
    for key in keys:
        text = _without_key(text, key.strip())
    lowered = text.lower()
    for hints, pattern in _SHAPES:
        for hint in hints:
            if hint in lowered:
                text = _compiled(pattern).sub(_keep_lead, text)
                break
    return text


def redact_attempt(attempt: Attempt, keys: Iterable[str] = ()) -> Attempt:
    """The attempt with its texts redacted, and the values of secret-named fields at any depth."""
    keys = tuple(keys)
    changes = {}
    for field in attempt.__struct_fields__:
        value = getattr(attempt, field)
        if value and field not in _UNTOUCHED and (clean := _redacted(value, keys)) != value:
            changes[field] = clean
    return msgspec.structs.replace(attempt, **changes) if changes else attempt


def _redacted(value: Any, keys: tuple[str, ...]) -> Any:
    if isinstance(value, str):
        return redact_text(value, keys) if len(value) >= _SHORTEST_KEY else value
    if isinstance(value, dict):
        return {
            _redacted(name, keys): REDACTED if _is_secret(name, entry) else _redacted(entry, keys)
            for name, entry in value.items()
        }
    if isinstance(value, list | tuple):
        entries = [
            [entry[0], REDACTED] if _is_secret_pair(entry) else _redacted(entry, keys)
            for entry in value
        ]
        return entries if isinstance(value, list) else tuple(entries)
    return value


def _is_secret_pair(entry: Any) -> bool:
    """Headers are often kept as a list of names and values."""
    return isinstance(entry, list | tuple) and len(entry) == 2 and _is_secret(*entry)


def _is_secret(name: Any, value: Any) -> bool:
    if not (value and isinstance(name, str) and isinstance(value, str | list | dict)):
        return False
    # Log-probability entries name each piece of text "token".
    if name == "token" and len(value) < 20:
        return False
    return _is_secret_name(name)


@lru_cache(maxsize=1024)
def _is_secret_name(name: str) -> bool:
    return _compiled(_SECRET_FIELD).fullmatch(name) is not None


@lru_cache(maxsize=32)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _keep_lead(match: re.Match[str]) -> str:
    return "".join(filter(None, match.groups())) + REDACTED


def _without_key(text: str, key: str) -> str:
    if len(key) < _SHORTEST_KEY:
        return text
    for spelling in _spellings(key):
        text = text.replace(spelling, REDACTED)
    if len(key) > _TELLING_START and key[:_TELLING_START] in text:
        text = re.sub(rf"{re.escape(key[:_TELLING_START])}[\w-]*", REDACTED, text)
    if key[:4] in text or key[-4:] in text:
        text = _compiled(_MASKED).sub(lambda match: _unless_masks(match, key), text)
    return text


def _unless_masks(match: re.Match[str], key: str) -> str:
    """Providers echo a key with its middle hidden, as in `abcd****wxyz`."""
    head, tail = match.groups()
    masks_key = len(head + tail) >= 4 and key.startswith(head) and key.endswith(tail)
    return REDACTED if masks_key else match[0]


@lru_cache(maxsize=64)
def _spellings(key: str) -> tuple[str, ...]:
    in_json = msgspec.json.encode(key).decode()[1:-1]
    in_url = quote(key, safe="")
    spellings = {
        key,
        in_json,
        in_json.replace("/", "\\/"),
        re.sub(r"[+=&<>'\x80-\uffff]", lambda found: f"\\u{ord(found[0]):04x}", in_json),
        re.sub(r"[+\x80-\uffff]", lambda found: f"\\u{ord(found[0]):04X}", in_json),
        msgspec.json.encode(in_json).decode()[1:-1],
        in_url,
        re.sub("%..", lambda found: found[0].lower(), in_url),
        quote(key),
        quote_plus(key),
    }
    return tuple(sorted(spellings, key=len, reverse=True))
