"""The error budget: what each repair, convention and condition did to the score. No total."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from scoreaudit.errors import AuditError
from scoreaudit.index.cache import Array
from scoreaudit.scoring.comparison import Comparison, compare
from scoreaudit.scoring.conditions import RENDERING_KINDS
from scoreaudit.scoring.effect import Category, Effect
from scoreaudit.scoring.repairs import Repairs
from scoreaudit.scoring.shift import p_text

if TYPE_CHECKING:
    from scoreaudit.audit import Audit

NEVER_ADDED = "These effects come from different comparisons, and must not be added up."
_SAME_PROTOCOL = ("base_url", "language", "labels", "system")


@dataclass(frozen=True)
class Budget:
    # Grouped by category.
    effects: list[Effect]
    margin: float | None
    provenance: dict[str, Any]

    @property
    def by_category(self) -> dict[Category, list[Effect]]:
        groups = {kind: [e for e in self.effects if e.category is kind] for kind in Category}
        return {kind: effects for kind, effects in groups.items() if effects}

    @property
    def margin_remark(self) -> str | None:
        if self.margin is None:
            return None
        larger = [effect.title for effect in self.effects if effect.exceeds(self.margin)]
        margin = f"a margin of {self.margin:g} points"
        found = (
            f"Larger than {margin}: {'; '.join(larger)}." if larger else f"None exceeds {margin}."
        )
        return f"{found} This establishes no new ranking: the other models were not measured again."

    def to_json(self) -> dict[str, Any]:
        return {
            "effects": [effect.to_json(self.margin) for effect in self.effects],
            "margin": self.margin,
            "remarks": [remark for remark in (NEVER_ADDED, self.margin_remark) if remark],
            "provenance": self.provenance,
        }


def error_budget(audit: "Audit", where: str = "", margin: float | None = None) -> Budget:
    """Only effects that occurred. `margin` is a leaderboard's, in points."""
    if margin is not None and not (math.isfinite(margin) and margin >= 0):
        raise AuditError(f"--margin takes a number of points, such as 0.62, not {margin}.")
    rows = audit.select(where)
    effects = list(Repairs(audit.table, rows, where).effects())
    for name in audit.conditions:
        if name != audit.condition and (comparison := _compared(audit, name, where)).pairs:
            effects.append(_condition_effect(audit, rows, comparison))
    effects.sort(key=lambda effect: list(Category).index(effect.category))
    return Budget(effects, margin, audit.provenance(where))


def _compared(audit: "Audit", name: str, where: str) -> Comparison:
    """A condition is set against its own replay, where it has one."""
    direct = compare(audit, audit.under(name), where)
    return direct.against_replay or direct


def _condition_effect(audit: "Audit", rows: Array, comparison: Comparison) -> Effect:
    name = comparison.b.condition
    changes = "; ".join(str(c) for c in comparison.settings if c.name != "base_url")
    if comparison.is_replay:
        changes = "an unchanged replay"
    elif not changes:
        changes = "other prompts" if comparison.prompts_differ else "changes not recorded"
    facts = [
        f"{comparison.b_only_correct:,} gained, {comparison.a_only_correct:,} lost",
        "no p-value, since its items were chosen by their results"
        if comparison.chosen_by_result
        else p_text(comparison.p_value),
        comparison.targeted,
    ]
    flipped = np.concatenate([comparison.gained, comparison.lost])[:, 0]
    return Effect(
        name=name,
        title=f"Condition {name}",
        category=_category(comparison),
        before=comparison.paired.a,
        after=comparison.paired.b,
        summary=f"Against {comparison.a.condition} ({changes}): {'; '.join(filter(None, facts))}.",
        rows=rows[np.isin(audit.table.item[rows], comparison.a.table.item[flipped])],
        where=comparison.where,
        comparison=comparison,
    )


def _category(comparison: Comparison) -> Category:
    """Another template is a matter of protocol, unless one of the two damages the questions."""
    if comparison.is_replay:
        return Category.ENDPOINT_BEHAVIOUR
    only_prompts = all(
        change.name.startswith("template") or change.name in _SAME_PROTOCOL or change.a is None
        for change in comparison.settings
    )
    if comparison.prompts_differ and only_prompts:
        damaged = f"finding:{','.join(RENDERING_KINDS)}"
        a, b = comparison.pairing.a, comparison.pairing.b
        in_a = np.isin(a.row, comparison.a.select(damaged))
        if (in_a != np.isin(b.row, comparison.b.select(damaged))).any():
            return Category.MEASUREMENT_DEFECT
    return Category.EVALUATION_PROTOCOL
