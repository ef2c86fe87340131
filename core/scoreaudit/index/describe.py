"""Facts about a run that are not scores: its conditions, settings, sources and warnings."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from scoreaudit.index.layout import attempt_number
from scoreaudit.index.runs import Run
from scoreaudit.index.source import Source
from scoreaudit.index.store import Setup, Store
from scoreaudit.index.table import Table
from scoreaudit.readers.log import Skipped
from scoreaudit.records.attempt import MAIN

_LINES_NAMED = 5


def conditions(store: Store, run: Run) -> list[str]:
    groups = list(run.groups)
    reruns, parents = store.reruns
    if len(reruns):
        group = store.column("group")
        groups += np.unique(group[reruns[np.isin(group[parents], run.groups)]]).tolist()
    return list(dict.fromkeys(store.groups[number].condition for number in groups))


def setups(table: Table) -> list[tuple[Setup, int]]:
    """How the records' first attempts were sent, the commonest way first, with counts."""
    if len(table.store.setups) == 1:
        return [(table.store.setups[0], len(table))]
    counts = np.bincount(table.first_column("setup"))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return [(table.store.setups[code], int(counts[code])) for code in order]


def not_sent(table: Table, run: Run, condition: str, declared: dict[str, Any]) -> int:
    store = table.store
    missing = 0
    for number in run.sources:
        source = store.sources[number]
        if planned := source.folder.manifest.planned.get(condition):
            held = store.group_source[table.first_column("group")] == number
            missing += max(planned - int(np.count_nonzero(held)), 0)
        elif source.spool and condition == MAIN:
            missing += source.spool.not_sent
    planned = declared.get("planned")
    return missing or (max(planned - len(table), 0) if isinstance(planned, int) else 0)


def source_json(source: Source) -> dict[str, Any]:
    return {
        "path": str(source.path),
        "format": source.format,
        "sha256": source.fingerprint.sha256,
        "bytes": source.fingerprint.bytes,
        "skipped_lines": len(source.skipped),
        "options": msgspec.to_builtins(source.options),
    }


def warnings(store: Store, run: Run, *, complete: bool) -> list[str]:
    found = []
    for number in run.sources:
        source = store.sources[number]
        name, folder = source.path.name, source.folder
        found += [f"{name}: {note}" for note in (source.spool.notes if source.spool else ())]
        found += _skipped(name, source.skipped)
        for part in source.reruns:
            found += _skipped(str(part.path), part.extent.skipped)
        for path, numbers in folder.bad_lines.items():
            found += _skipped(str(path), [Skipped(n, "not a whole entry") for n in numbers])
        if torn := folder.ledger.torn_actions:
            found.append(f"{folder.path}: {counted(torn, 'action')} cut short and left out.")
        if complete:
            found += _orphans(store, number)
    return found


def counted(number: float, noun: str) -> str:
    """As in "1 record" and "1,200 records"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _skipped(name: str, skipped: Sequence[Skipped]) -> list[str]:
    if not skipped:
        return []
    named = [f"line {line.number} ({line.cause})" for line in skipped[:_LINES_NAMED]]
    more = f" and {len(skipped) - _LINES_NAMED:,} more" if len(skipped) > _LINES_NAMED else ""
    return [f"{name}: skipped {counted(len(skipped), 'bad line')}: {', '.join(named)}{more}."]


def _orphans(store: Store, number: int) -> list[str]:
    source = store.sources[number]
    ledger = source.folder.ledger
    decisions = ledger.of_kind("decision")
    ids = np.array([attempt_number(entry.attempt) for entry in decisions], np.uint64)
    lost = np.flatnonzero(store.find(number, ids) < 0)
    parents = [part.columns["parent"] for part in source.reruns]
    replies = sum(int((store.find(number, ids, reruns=False) < 0).sum()) for ids in parents)
    found = []
    if len(lost):
        items = ", ".join(f"{decisions[n].subject} {decisions[n].item}".strip() for n in lost[:3])
        found.append(
            f"{source.path.name} has changed: it no longer holds the attempt behind "
            f"{counted(len(lost), 'decision')} (item {items}{', …' if len(lost) > 3 else ''}). "
            "Such decisions are kept, and not applied."
        )
    if replies:
        found.append(
            f"{source.path.name} has changed: it no longer holds the record behind "
            f"{counted(replies, 're-run attempt')}. Such attempts are kept, and not counted."
        )
    return found
