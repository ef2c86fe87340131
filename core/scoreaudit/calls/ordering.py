"""The order of sending, chosen so that a bad stretch at the endpoint falls on all alike."""

import random
from collections import defaultdict
from collections.abc import Iterable

from scoreaudit.records.attempt import Attempt

ORDERS = ("random", "file")


def interleave(requests: Iterable[Attempt], seed: int) -> list[Attempt]:
    """One pass a repeat. In each, every subject is spread evenly from start to end.

    An item's conditions go out together, in an order drawn for that item, so that the two sides
    of each pair meet the endpoint in the same state.
    """
    generator = random.Random(seed)
    subjects: dict[tuple[str, str, str], dict[str, list[Attempt]]] = defaultdict(dict)
    passes: dict[str, int] = {}
    for request in requests:
        passes.setdefault(request.repeat, len(passes))
        items = subjects[request.repeat, request.suite, request.subject]
        items.setdefault(request.id, []).append(request)
    placed = []
    for (repeat, _, _), items in subjects.items():
        for rank, conditions in enumerate(generator.sample(list(items.values()), len(items))):
            generator.shuffle(conditions)
            placed.append((passes[repeat] + (rank + generator.random()) / len(items), conditions))
    placed.sort(key=lambda entry: entry[0])
    return [request for _, conditions in placed for request in conditions]


def repeat_names(repeats: int) -> list[str]:
    return [""] if repeats == 1 else [str(number) for number in range(1, repeats + 1)]
