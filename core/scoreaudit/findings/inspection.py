"""One pass over items and their prompts, shared by `lint` and `check`."""

from collections import defaultdict

from scoreaudit.classify.options import listed_options
from scoreaudit.findings.defects import Defect
from scoreaudit.findings.duplicates import Entry, duplicates
from scoreaudit.findings.item_checks import damage_in, option_defects, repeated_options
from scoreaudit.findings.prompt_checks import PADDED, PERHAPS_PADDED, prompt_defects, question_turn
from scoreaudit.records.attempt import Attempt
from scoreaudit.records.labels import position_of


class Inspection:
    """Takes attempts one at a time, and judges only the fields that each one recorded."""

    def __init__(self, *, whole_items: bool) -> None:
        """A dataset's items are whole. A log's prompts may hold fields that we do not know."""
        self._whole_items = whole_items
        self._defects: list[tuple[int, Defect]] = []
        self._entries: dict[int, Entry] = {}
        # By the row of an item's first record, the rows of its repeats (epochs).
        self._repeats: dict[int, list[int]] = defaultdict(list)

    def add(self, row: int, item: int, attempt: Attempt) -> None:
        """`item` is equal for the records of one item, which are no duplicates of each other."""
        turn = question_turn(attempt)
        # A free-form question can hold a list, which is not a list of options.
        multiple_choice = attempt.choices or position_of(attempt.gold or "") is not None
        listed = listed_options(turn) if multiple_choice else ((), ())
        found = list(prompt_defects(attempt, turn, listed)) if turn else []
        if attempt.choices:
            found += option_defects(attempt.choices, attempt.gold)
        else:
            found += repeated_options(listed[1], position_of(attempt.gold or ""))
        question = turn if attempt.question is None else attempt.question
        choices = tuple(attempt.choices or listed[1])
        found += damage_in(" ".join((question, attempt.context or "", *choices)))
        self._defects += [(row, defect) for defect in found]
        if question.strip():
            context = attempt.context or ""
            frame = 0 if self._whole_items else _frame(turn, question, context, *choices)
            entry = Entry(row, question, context, choices, attempt.gold, frame)
            first = self._entries.setdefault(item, entry)
            if first is not entry:
                self._repeats[first.row].append(row)

    def defects(self) -> list[tuple[int, Defect]]:
        pads = any(defect == PADDED for _, defect in self._defects)
        sure = [each for each in self._defects if pads or each[1] != PERHAPS_PADDED]
        return sure + [
            (row, defect)
            for first, defect in duplicates(list(self._entries.values()))
            for row in (first, *self._repeats.get(first, ()))
        ]


def _frame(prompt: str, *parts: str) -> int:
    for part in sorted((part.strip() for part in parts), key=lambda part: (-len(part), part)):
        prompt = prompt.replace(part, "")
    return hash("".join(prompt.split()))
