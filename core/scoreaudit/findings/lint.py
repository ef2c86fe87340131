"""Findings about a dataset and the prompts that a template makes of it."""

from collections.abc import Iterator, Sequence

import msgspec

from scoreaudit.benchmarks.references import label_references
from scoreaudit.benchmarks.templates import Template
from scoreaudit.findings.defects import Defect, summarise
from scoreaudit.findings.finding import Finding, Origin
from scoreaudit.findings.inspection import Inspection
from scoreaudit.records.attempt import Attempt
from scoreaudit.records.item import Item


def lint(
    items: Sequence[Item], template: Template | None = None, examples: Sequence[Item] = ()
) -> list[Finding]:
    """One finding a kind, those that stop a run first. Few-shot items are not judged."""
    template = template or Template()
    scored = {row: item for row, item in enumerate(items) if not item.few_shot}
    inspection = Inspection(whole_items=True)
    for row, item in scored.items():
        inspection.add(row, row, _request(item, template, examples))
    defects = [*inspection.defects(), *_missing_fields(scored)]
    defects += _working_references(scored, defects)
    ids_repeat = len({item.id for item in items}) < len(items)

    def name_of(row: int) -> str:
        item = items[row]
        return f"{item.subject}/{item.id}" if ids_repeat and item.subject else item.id

    return [
        msgspec.structs.replace(finding, items=tuple(map(name_of, finding.rows.tolist())))
        for finding in summarise(defects, name_of, len(scored), "item")
    ]


def _request(item: Item, template: Template, examples: Sequence[Item]) -> Attempt:
    return Attempt(
        id=item.id,
        question=item.question,
        context=item.context,
        choices=list(item.choices),
        gold=item.gold,
        prompt=template.render(item, examples),
    )


def _missing_fields(items: dict[int, Item]) -> Iterator[tuple[int, Defect]]:
    """A set of probes has no options or gold at all, and lacks nothing."""
    has_options = any(item.choices for item in items.values())
    has_gold = any(item.gold for item in items.values())
    for row, item in items.items():
        if not item.question.strip():
            yield row, Defect("missing_field", Origin.DATA, "No question")
        if has_options and not item.choices:
            yield row, Defect("missing_field", Origin.DATA, "No options")
        if has_gold and not item.gold:
            yield row, Defect("missing_field", Origin.DATA, "No gold answer")


def _working_references(
    items: dict[int, Item], defects: Sequence[tuple[int, Defect]]
) -> list[tuple[int, Defect]]:
    """References that this template keeps intact, and that another harness may well break."""
    broken = {row for row, defect in defects if defect.kind == "label_reference"}
    return [
        (row, Defect("label_reference", Origin.DATA, f"{found[0].alphabet.title()} labels, kept"))
        for row, item in items.items()
        if row not in broken and (found := label_references(item.choices))
    ]
