"""Chooses the metric that stands as the harness's verdict."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scoreaudit.errors import AuditError, did_you_mean

# One item's value under each metric. A name may have two parts, as "exact_match,strict-match".
Scores = dict[str, float | None]


class Verdicts(NamedTuple):
    metric: str | None
    correct: list[bool | None]
    notes: list[str]


def choose_verdicts(
    name: str,
    items: Sequence[Scores],
    wanted: str | None,
    *,
    first: Iterable[str] = (),
    never: Iterable[str] = (),
    partial_credit: bool = False,
) -> Verdicts:
    """`wanted`, or else the first metric that is right or wrong for every item.

    `first` are tried before the others, and `never` only when wanted. With `partial_credit`,
    a metric with values between 0 and 1 will do as well.
    """
    logged = dict.fromkeys(metric for item in items for metric in item)
    metrics = [metric for metric in dict.fromkeys([*first, *logged]) if metric in logged]
    excluded = set(never)
    candidates = (
        [find_metric(name, metrics, wanted)]
        if wanted
        else [metric for metric in metrics if metric not in excluded]
    )
    for metric in candidates:
        values = [item.get(metric) for item in items]
        scored = [value for value in values if value is not None]
        partial = sum(0 < value < 1 for value in scored)
        if not scored or min(scored) < 0 or max(scored) > 1:
            continue
        if partial and not (wanted or partial_credit):
            continue
        note = f"Partial credit under {metric} counts as not correct ({partial:,} of the items)."
        correct = [None if value is None else value == 1 for value in values]
        return Verdicts(metric, correct, [note] if partial else [])
    note = f"The log has no right-or-wrong verdict under {', '.join(candidates)}."
    return Verdicts(None, [None] * len(items), [note] if candidates else [])


def find_metric(name: str, metrics: Sequence[str], wanted: str) -> str:
    if wanted in metrics:
        return wanted
    for metric in metrics:
        if wanted in metric.split(","):
            return metric
    if not metrics:
        raise AuditError(f'{name}: it logs no metrics, so not "{wanted}". Leave out --metric.')
    parts = [part for metric in metrics for part in metric.split(",")]
    raise AuditError(
        f'{name}: it logs no metric "{wanted}". --metric takes: {"; ".join(metrics)}.'
        + did_you_mean(wanted, parts)
    )
