"""The figures that are always on screen, worked out once for each change."""

from dataclasses import dataclass

from scoreaudit.audit import Audit
from scoreaudit.scoring import wording
from scoreaudit.scoring.logged import logged_view
from scoreaudit.scoring.score import EVERY_ROW, ReviewEffect, review_effect, tally
from scoreaudit.scoring.views import Tally, View


@dataclass(frozen=True)
class Facts:
    """What only new attempts can change."""

    settings: list[str]
    logged: View | None
    not_sent: int
    warnings: list[str]

    @classmethod
    def of(cls, audit: Audit) -> "Facts":
        return cls(
            wording.run_facts(audit.table, audit.name, audit.condition),
            logged_view(audit.table, EVERY_ROW),
            audit.not_sent,
            audit.warnings,
        )


@dataclass(frozen=True)
class Figures:
    whole: Tally
    review: ReviewEffect | None

    @classmethod
    def of(cls, audit: Audit) -> "Figures":
        return cls(tally(audit.table), review_effect(audit.table))
