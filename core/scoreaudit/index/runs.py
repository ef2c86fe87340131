"""Sorts a store's attempts into runs, which are never pooled."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from scoreaudit.index.cache import Array
from scoreaudit.index.layout import text_hash
from scoreaudit.index.store import Store, is_among
from scoreaudit.records.attempt import MAIN

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class Run:
    name: str
    # Its groups in the opened files; re-runs follow their parents.
    groups: list[int] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)


def mix(hashes: Array, salts: Array) -> Array:
    """Combine two columns of hashes into one."""
    mixed = hashes * _MIXER
    mixed ^= salts
    return np.asarray(mixed)


def find_runs(store: Store) -> dict[str, Run]:
    """Files of one label are one run, unless they hold the same items: those are two passes."""
    by_label: dict[str, list[tuple[int, list[int]]]] = defaultdict(list)
    first_group = 0
    for source in range(len(store.sources)):
        count = store.group_counts[source]
        groups = range(first_group, first_group + count)
        first_group += count
        for label, members in _labelled(store, source, groups).items():
            by_label[label].append((source, members))
    runs: dict[str, Run] = {}
    for label, files in by_label.items():
        passes = _passes(store, files)
        for run in passes:
            run.name = _name(store, label, run, several=len(passes) > 1)
            while run.name in runs:
                run.name += "+"
            runs[run.name] = run
    return runs


def _labelled(store: Store, source: int, groups: range) -> dict[str, list[int]]:
    used = set(np.flatnonzero(np.bincount(store.parts[source].columns["group"])) + groups.start)
    labels = {n: store.groups[n].run or store.groups[n].model for n in groups if n in used}
    main = {label for n, label in labels.items() if label and store.groups[n].condition == MAIN}
    named = main or set(labels.values()) - {""}
    members: dict[str, list[int]] = defaultdict(list)
    for number, label in labels.items():
        # An error line often names no model, and another condition may name another one.
        joins = len(named) == 1 and not store.groups[number].run
        members[next(iter(named)) if joins else label].append(number)
    return members


def _passes(store: Store, files: list[tuple[int, list[int]]]) -> list[Run]:
    if len(files) == 1:
        return [Run("", files[0][1], [files[0][0]])]
    salts = np.array([text_hash("\x1f".join(group[2:])) for group in store.groups], np.uint64)
    group = store.column("group")
    passes: list[tuple[Run, dict[int, list[Array]]]] = []
    for source, groups in files:
        columns = store.parts[source].columns
        codes = group[store.starts[source] : store.starts[source + 1]]
        content = np.where(columns["fingerprint"], columns["fingerprint"], columns["prompt_hash"])
        keys = mix(mix(columns["id_hash"], salts[codes]), content)[np.isin(codes, groups)]
        kinds = set(salts[groups].tolist())
        for run, held in passes:  # noqa: B007
            rivals = {id(other): other for kind in kinds for other in held[kind]}
            if not any(is_among(other, keys).any() for other in rivals.values()):
                break
        else:
            run, held = Run(""), defaultdict(list)
            passes.append((run, held))
        run.groups += groups
        run.sources.append(source)
        for kind in kinds:
            held[kind].append(keys)
    return [run for run, _ in passes]


def _name(store: Store, label: str, run: Run, *, several: bool) -> str:
    path = store.sources[run.sources[0]].path
    if len(run.sources) > 1:
        place = path.resolve().parent.name
    elif sum(source.path.name == path.name for source in store.sources) > 1:
        place = f"{path.resolve().parent.name}/{path.name}"
    else:
        place = path.name
    if not label:
        return place
    return f"{label} ({place})" if several else label
