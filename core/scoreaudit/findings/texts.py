"""What the checks learn by reading every prompt once, kept until the attempts change."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import xxhash

from scoreaudit.classify.scripts import arabic_and_latin
from scoreaudit.findings.defects import Defect
from scoreaudit.findings.finding import Finding
from scoreaudit.findings.inspection import Inspection
from scoreaudit.findings.prompt_checks import question_turn
from scoreaudit.index.cache import Array
from scoreaudit.index.store import Store
from scoreaudit.index.table import Table


@dataclass
class Texts:
    defects: list[tuple[int, Defect]]
    # By row, the share of Arabic letters in the prompt; NaN where there is none.
    prompt_arabic: Array
    # By row, for prompts that shuffled the options.
    option_orders: dict[int, list[int]]
    # The findings last made of `defects`, and the errata that they allowed for.
    summary: tuple[bytes, list[Finding]] | None = None


# A store is a snapshot: new attempts make a new one, and the old one's entries go with it.
_KEPT: WeakKeyDictionary[Store, dict[int, Texts]] = WeakKeyDictionary()


def texts_of(table: Table) -> Texts:
    kept = _KEPT.setdefault(table.store, {})
    key = xxhash.xxh3_64_intdigest(table.first.tobytes())
    if key not in kept:
        kept[key] = _read(table)
    return kept[key]


def _read(table: Table) -> Texts:
    inspection = Inspection(whole_items=False)
    prompt_arabic = np.full(len(table), np.nan, np.float32)
    orders = {}
    # A retry sends the same prompt, so the first attempt speaks for its record.
    for row, attempt in enumerate(table.store.read(table.first.tolist())):
        inspection.add(row, table.item.item(row), attempt)
        if shares := arabic_and_latin(question_turn(attempt) or attempt.question or ""):
            prompt_arabic[row] = shares[0]
        if attempt.option_order:
            orders[row] = attempt.option_order
    return Texts(inspection.defects(), prompt_arabic, orders)
