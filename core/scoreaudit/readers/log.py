"""What every reader takes and gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from scoreaudit.records.attempt import Attempt


class ReadOptions(msgspec.Struct, kw_only=True, frozen=True, omit_defaults=True):
    """The user's answers to what a file leaves open. The audit folder remembers them."""

    # The harness's filter, metric or scorer whose verdict is kept (--metric).
    metric: str | None = None
    # Role to column name (--column ROLE=NAME).
    columns: dict[str, str] = {}
    # Whether a number given as gold counts from 0 or from 1 (--index-base).
    index_base: int | None = None
    # Source items to join the log to (--dataset).
    dataset: str | None = None


class Skipped(msgspec.Struct, frozen=True):
    """A line, row or entry that could not be read. `number` counts from 1."""

    number: int
    cause: str


@dataclass
class Log:
    """One file's attempts. They may come lazily: the other fields are whole once they end."""

    format: str
    attempts: Iterable[Attempt]
    # Other files that were read, or would have been had they existed. A change re-reads the log.
    companions: list[Path] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    # Items that the harness meant to send and that the log does not hold.
    not_sent: int = 0
    # One-sentence remarks for the user, such as that the run did not finish.
    notes: list[str] = field(default_factory=list)
    # A table's column names, which help to tell the parts of one run from unrelated files.
    columns: list[str] = field(default_factory=list)

    def skip(self, number: int, cause: str) -> None:
        self.skipped.append(Skipped(number, cause))
