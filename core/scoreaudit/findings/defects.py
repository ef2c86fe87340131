"""Defects of single items and their prompts, and how they add up to findings."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from scoreaudit.findings.finding import (
    Action,
    Category,
    Finding,
    NextStep,
    Origin,
    as_rows,
    counted,
)


class Defect(NamedTuple):
    kind: str
    origin: Origin
    # One of a few fixed phrases. The evidence has a line for each.
    variety: str
    # For a repeated item, the row that it repeats.
    original: int | None = None


class _Wording(NamedTuple):
    """`{}` stands for a count and its noun."""

    summary: str
    next_step: NextStep


_RENDER_AGAIN = NextStep(
    Action.EXPERIMENT, "Run these items with the default template, and compare."
)
_WORDINGS = {
    "padded_option": _Wording(
        "Placeholders such as None are offered as options in {}.", _RENDER_AGAIN
    ),
    "missing_option": _Wording("The prompt leaves out an option in {}.", _RENDER_AGAIN),
    "missing_context": _Wording("The prompt leaves out the passage in {}.", _RENDER_AGAIN),
    "label_range": _Wording(
        "The instruction names fewer labels than there are options in {}.", _RENDER_AGAIN
    ),
    "gold_out_of_range": _Wording(
        "The gold answer is not among the options shown in {}.",
        NextStep(Action.REVIEW, "Correct the gold, show its option, or exclude the item."),
    ),
    "missing_field": _Wording(
        "A question, option or gold answer is missing in {}.",
        NextStep(Action.REVIEW, "Complete these items, or exclude them."),
    ),
    "duplicate_option": _Wording(
        "Two options have the same text in {}.",
        NextStep(Action.REVIEW, "Exclude the items in which two letters are right."),
    ),
    "duplicate_item": _Wording(
        "An earlier item is repeated in {}.",
        NextStep(Action.REVIEW, "Exclude the repeats, so that each question counts once."),
    ),
    "near_duplicate": _Wording(
        "An earlier item is repeated almost word for word in {}.",
        NextStep(Action.REVIEW, "Read each pair, and exclude the true repeats."),
    ),
    "damaged_text": _Wording(
        "The text is damaged in {}.",
        NextStep(Action.EXPERIMENT, "Run these items with normalised text, and compare."),
    ),
    "label_reference": _Wording(
        "An option refers to others by their labels in {}.",
        NextStep(Action.EXPERIMENT, "Keep these options in order, and use --labels auto."),
    ),
}
DEFECT_KINDS = tuple(_WORDINGS)
_EXAMPLES = 3


def summarise(
    defects: Iterable[tuple[int, Defect]], name_of: Callable[[int], str], total: int, noun: str
) -> list[Finding]:
    """One finding a kind from the defects of rows, those of the rendering first."""
    by_kind: dict[str, list[tuple[int, Defect]]] = defaultdict(list)
    for row, defect in defects:
        by_kind[defect.kind].append((row, defect))
    findings = [
        _finding(kind, by_kind[kind], name_of, total, noun)
        for kind in DEFECT_KINDS
        if kind in by_kind
    ]
    return sorted(findings, key=lambda finding: not finding.stops_run)


def _finding(
    kind: str,
    defects: list[tuple[int, Defect]],
    name_of: Callable[[int], str],
    total: int,
    noun: str,
) -> Finding:
    rows = as_rows(row for row, _ in defects)
    varieties: dict[str, list[tuple[int, Defect]]] = defaultdict(list)
    for each in defects:
        varieties[each[1].variety].append(each)
    rendering = any(defect.origin is Origin.RENDERING for _, defect in defects)
    return Finding(
        kind=kind,
        category=Category.MEASUREMENT_DEFECT,
        origin=Origin.RENDERING if rendering else Origin.DATA,
        summary=_WORDINGS[kind].summary.format(counted(len(rows), noun)),
        evidence=tuple(
            _evidence(each, name_of, noun) for each in sorted(varieties.values(), key=len)[::-1]
        ),
        points=100 * len(rows) / total,
        next_step=_WORDINGS[kind].next_step,
        rows=rows,
        details={"varieties": {variety: len(each) for variety, each in varieties.items()}},
    )


def _evidence(defects: list[tuple[int, Defect]], name_of: Callable[[int], str], noun: str) -> str:
    names = [
        name_of(row) + ("" if defect.original is None else f" = {name_of(defect.original)}")
        for row, defect in defects[:_EXAMPLES]
    ]
    more = ", ..." if len(defects) > _EXAMPLES else ""
    return f"{defects[0][1].variety}: {counted(len(defects), noun)} ({', '.join(names)}{more})"
