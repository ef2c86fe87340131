"""The line that says how an output was made."""

from typing import Any

_HASHES_SHOWN = 3


def made_by(*provenances: dict[str, Any]) -> str:
    """For one run, or for several that were scored alike."""
    first = provenances[0]
    hashes = list(dict.fromkeys(s["sha256"][:12] for each in provenances for s in each["sources"]))
    more = len(hashes) - _HASHES_SHOWN
    facts = [
        f"scoreaudit {first['version']}",
        f"sha256 {', '.join(hashes[:_HASHES_SHOWN])}"
        + f" and {more:,} more (--json lists all)" * (more > 0),
        f"run {first['run']}" * (len(provenances) == 1),
        f"condition {', '.join(dict.fromkeys(each['condition'] for each in provenances))}",
        first["where"] and f"where {first['where']}",
        first.get("first_attempt") and "first attempts",
        "simulated" * any(each["simulated"] for each in provenances),
    ]
    return " · ".join(filter(None, facts))
