"""The kinds of `lint`, found in the prompts that were really sent."""

from collections.abc import Iterator

import msgspec
import numpy as np

from scoreaudit.findings.defects import Defect, summarise
from scoreaudit.findings.finding import Action, Finding, NextStep, Origin, State
from scoreaudit.findings.records import Records


def check(records: Records) -> Iterator[Finding]:
    if (texts := records.texts) is None:
        return
    table = records.table
    errata = np.packbits(table.excluded).tobytes() + table.gold.tobytes()
    if texts.summary is None or texts.summary[0] != errata:
        texts.summary = errata, _findings(records, texts.defects)
    yield from texts.summary[1]


def _findings(records: Records, defects: list[tuple[int, Defect]]) -> list[Finding]:
    """An open finding holds what is left to mend; a repaired one, all that was mended."""
    left = [(row, defect) for row, defect in defects if not _mended(records, row, defect)]
    open_kinds = {defect.kind for _, defect in left}
    mended = [(row, defect) for row, defect in defects if defect.kind not in open_kinds]
    total = max(int(records.kept.sum()), 1)
    return summarise(left, records.name_of, total, "record") + [
        msgspec.structs.replace(
            finding,
            state=State.REPAIRED,
            points=0.0,
            next_step=NextStep(Action.SHOW, "See the errata that mended it."),
        )
        for finding in summarise(mended, records.name_of, total, "record")
    ]


def _mended(records: Records, row: int, defect: Defect) -> bool:
    table = records.table
    if table.excluded[row] or (defect.original is not None and table.excluded[defect.original]):
        return True
    # Another gold mends a wrong key, but not a prompt that hid the right option.
    wrong_key = defect.kind == "gold_out_of_range" and defect.origin is Origin.DATA
    return wrong_key and bool(
        table.corrected[row] and table.gold[row] < table.column("options")[row]
    )
