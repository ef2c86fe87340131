"""The line that says how an output was made."""

from typing import Any

_HASHES_SHOWN = 3


def made_by(provenance: dict[str, Any]) -> str:
    hashes = [source["sha256"][:12] for source in provenance["sources"]]
    facts = [
        f"scoreaudit {provenance['version']}",
        f"sha256 {', '.join(hashes[:_HASHES_SHOWN])}{', ...' * (len(hashes) > _HASHES_SHOWN)}",
        f"run {provenance['run']}",
        f"condition {provenance['condition']}",
        provenance["where"] and f"where {provenance['where']}",
        provenance["simulated"] and "simulated",
    ]
    return " · ".join(filter(None, facts))
