"""Several runs' scores over the items that all of them observed."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from scoreaudit.index.cache import Array
from scoreaudit.index.runs import mix
from scoreaudit.index.table import Table
from scoreaudit.scoring.score import tally
from scoreaudit.scoring.views import VIEWS, View


def common_views(runs: Sequence[tuple[Table, Array]]) -> list[View]:
    """For each (table, rows), the model-observed score on the shared items."""
    observed = [rows[VIEWS["model_observed"][1][table.state[rows]]] for table, rows in runs]
    tables = [table for table, _ in runs]
    fingerprints = [t.column("fingerprint")[rows] for t, rows in zip(tables, observed, strict=True)]
    # Content confirms an item only where every log holds it.
    confirm = all(column.all() for column in fingerprints)
    keys = [
        mix(table.item[rows], column) if confirm else table.item[rows]
        for table, rows, column in zip(tables, observed, fingerprints, strict=True)
    ]
    shared = reduce(np.intersect1d, keys)
    return [
        tally(table, rows[np.isin(key, shared)]).views["model_observed"]
        for table, rows, key in zip(tables, observed, keys, strict=True)
    ]
