"""Golds in a record file that are indexes or option text, though its first lines had letters."""

from collections.abc import Iterable

from scoreaudit.readers.tables import gold
from scoreaudit.readers.tables.choices import Options, listed_in
from scoreaudit.records.attempt import Attempt
from scoreaudit.records.labels import LATIN_LABELS, position_of


def needs_lettering(attempt: Attempt) -> bool:
    """Whether the gold is no label, and yet names one of the options."""
    if not attempt.gold or position_of(attempt.gold) is not None:
        return False
    text, options = gold.key_text(attempt.gold), _options(attempt)
    if not options.texts:
        return False
    named = gold.by_text(text, options), gold.by_label(text, options)
    return named != (None, None) or (bool(text) and gold.are_indexes([text], [options]))


class Lettering:
    """One notation for all such golds of a file, since one alone could be read either way."""

    def __init__(self, attempts: Iterable[Attempt], base: int | None) -> None:
        pairs = [(gold.key_text(a.gold), _options(a)) for a in filter(needs_lettering, attempts)]
        keys, options = [key for key, _ in pairs], [each for _, each in pairs]
        said_to_index = base is not None and gold.are_indexes(keys, options)
        self._notation = "number" if said_to_index else gold.notation(keys, options)
        self._base = gold.index_base(keys, options) if base is None else base
        self._lettered = self._left = 0

    def apply(self, attempt: Attempt) -> None:
        text, options = gold.key_text(attempt.gold), _options(attempt)
        letter = gold.as_letter(text, options, self._notation, self._base)
        if letter not in LATIN_LABELS:
            letter = gold.as_letter(text, options, "number", self._base)
        if letter in LATIN_LABELS:
            attempt.extra["gold_as_written"], attempt.gold = attempt.gold, letter
            self._lettered += 1
        else:
            self._left += 1

    def notes(self) -> list[str]:
        notes = []
        if self._lettered:
            counted = self._notation == "number" and self._base is not None
            how = f"indexes from {self._base}" if counted else "the options that they name"
            notes.append(f"Golds that are not letters ({self._lettered:,}) were read as {how}.")
        if self._left:
            notes.append(
                f"Golds that could count options from 0 or from 1 ({self._left:,}) are not "
                "graded. Choose with --index-base 0 or --index-base 1."
            )
        return notes


def _options(attempt: Attempt) -> Options:
    if attempt.choices:
        return Options(tuple(attempt.choices))
    listed = listed_in(attempt.prompt_text or attempt.question or "")
    # A numbered list may as well be the steps of a free-form problem.
    return listed if listed.labels and position_of(listed.labels[0]) == 0 else Options()
