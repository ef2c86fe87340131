"""The records of one run under one condition: a row each, with reviewers' rulings laid over."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from scoreaudit.index import states
from scoreaudit.index.cache import Array
from scoreaudit.index.grouping import Grouping
from scoreaudit.index.layout import (
    CODE,
    OUTCOMES,
    UNKNOWN,
    Flag,
    attempt_number,
    hexadecimal,
    text_hash,
)
from scoreaudit.index.runs import Run, mix
from scoreaudit.index.store import Store, is_among
from scoreaudit.records.entries import Entry, Ledger, disagree
from scoreaudit.records.labels import position_of


class Table:
    """Rows stand in the order in which their records first appear.

    `outcome`, `answer`, `gold` and `state` hold what counts now. `column(name)` gives any index
    column for the attempts that count, as classified; `first_column` for each record's first.
    """

    def __init__(
        self,
        store: Store,
        run: Run,
        condition: str,
        *,
        first_attempt: bool = False,
        borrowed_errata: Sequence[Entry] = (),
    ) -> None:
        self.store = store
        self.first_attempt = first_attempt
        self.ledgers: list[Ledger] = [source.folder.ledger for source in store.sources]
        self._actions_seen = [len(ledger.actions) for ledger in self.ledgers]
        self._borrowed_errata = borrowed_errata
        self._spans_files = len(run.sources) > 1
        self.grouping = self._group(run, condition)
        self.first = self.grouping.first
        self.automatic_counting = self.grouping.counting(store.column("outcome"), first_attempt)
        self.counting = self.automatic_counting.copy()
        self._columns: dict[str, Array] = {}
        self.flags = self._take("flags", self.counting)
        self.outcome = self._take("outcome", self.counting)
        self.answer = self._take("answer", self.counting)
        self.gold = self._take("gold", self.counting)
        self.official_gold = self.gold.copy()
        # A free-form item's verdict: the harness's until a reviewer rules.
        self.verdict = states.verdicts(self.flags, self._take("logged_correct", self.counting))
        self.excluded = self.flags & Flag.EXCLUDED != 0
        self.reviewed = self.flags & Flag.RULED != 0
        self.conflict = np.zeros(len(self), bool)
        self.corrected = np.zeros(len(self), bool)
        self.state = self._states(slice(None), self.gold, self.excluded)
        self.automatic_state = self.state.copy()
        self.official_state = self.state.copy()
        # Rows that any entry has touched, in force or not.
        self.touched = np.zeros(len(self), bool)
        self.tags: dict[str, set[int]] = defaultdict(set)
        self.noted: set[int] = set()
        self.decisions: dict[int, int] = {}
        self._errata: dict[int, list[Entry]] = {}
        self._apply({n: ledger.by_attempt for n, ledger in enumerate(self.ledgers)}, errata=True)

    def __len__(self) -> int:
        return len(self.first)

    def column(self, name: str) -> Array:
        if name not in self._columns:
            plain = self.grouping.is_whole(len(self.store))
            self._columns[name] = (
                self.store.column(name) if plain else self._take(name, self.counting)
            )
        return self._columns[name]

    def first_column(self, name: str) -> Array:
        return self._take(name, self.first)

    @cached_property
    def subjects(self) -> list[str]:
        """Every subject's name, by its code in `subject`."""
        return list(dict.fromkeys(self._subject_names))

    @cached_property
    def subject(self) -> Array:
        return self._by_group(self._subject_names, self.subjects)

    @cached_property
    def suites(self) -> list[str]:
        return list(dict.fromkeys(group.suite for group in self.store.groups))

    @cached_property
    def suite(self) -> Array:
        return self._by_group([group.suite for group in self.store.groups], self.suites)

    @cached_property
    def repeats(self) -> list[str]:
        return list(dict.fromkeys(group.repeat for group in self.store.groups))

    @cached_property
    def repeat(self) -> Array:
        return self._by_group([g.repeat for g in self.store.groups], self.repeats, self.first)

    @cached_property
    def item(self) -> Array:
        """A hash of (suite, subject, id): equal across repeats, conditions and runs."""
        return self._items(self.grouping.origin)

    @cached_property
    def item_number(self) -> Array | None:
        """Numbers the items from 0 where some have several repeats; None where none has."""
        if len(self.repeats) == 1:
            return None
        source = self.store.group_source[self._take("group", self.grouping.origin)]
        items, numbers = np.unique(mix(self.item, source.astype(np.uint64)), return_inverse=True)
        return numbers if len(items) < len(self) else None

    @cached_property
    def logged_correct(self) -> Array:
        """The harness's last verdict on each record: 1, 0 or UNKNOWN."""
        return self.grouping.last_known(self.store.column("logged_correct"))

    @cached_property
    def logged_answer(self) -> Array:
        return self.grouping.last_known(self.store.column("logged_answer"))

    def duplicates(self) -> Array:
        """For each record, how many attempts came after the one that settled it."""
        rows, later = self.grouping.later_rows, self.grouping.later
        counts_here = later == self.counting[rows]
        passed = np.cumsum(counts_here) - counts_here
        after = (passed > passed[rows.searchsorted(rows)]) | (self.first == self.counting)[rows]
        settled = states.PRECEDENCE[self.outcome[rows]] == 0
        counts = np.zeros(len(self), np.int32)
        np.add.at(counts, rows[after & settled], 1)
        return counts

    def entries(self, row: int, *, undone_too: bool = False) -> list[Entry]:
        """The decisions, notes and tags on a record's attempts, and the errata on its item."""
        ledger = self.ledgers[self.store.source_number(self.first.item(row))]
        found = {
            entry.id: entry
            for position in self.grouping.attempts(row)
            for entry in ledger.by_attempt.get(self.attempt_id(position), ())
            if undone_too or entry.action not in ledger.undone
        }
        found |= {entry.id: entry for entry in self._errata_on(row)}
        return sorted(found.values(), key=lambda entry: entry.order)

    def attempt_id(self, position: int) -> str:
        return hexadecimal(self.store.value("attempt", position))

    def rows_of_attempts(self, attempts: Mapping[int, Iterable[str]]) -> Array:
        """The rows that hold any of these attempt ids, given by source number."""
        positions = [self.store.find(source, _numbers(ids)) for source, ids in attempts.items()]
        return self.grouping.rows_of(np.concatenate(positions))

    def is_current(self) -> bool:
        return self._new_actions() == [0] * len(self.ledgers)

    def take_in(self, entries: dict[int, list[Entry]]) -> bool:
        """Apply the one action that was just written. False if more than that has happened."""
        if self._new_actions() != [int(n in entries) for n in range(len(self.ledgers))]:
            return False
        self._actions_seen = [len(ledger.actions) for ledger in self.ledgers]
        attempts = {n: [entry.attempt for entry in part] for n, part in entries.items()}
        self._apply(attempts, errata=any(e.kind == "erratum" for p in entries.values() for e in p))
        return True

    def _new_actions(self) -> list[int | None]:
        known = zip(self.store.sources, self.ledgers, self._actions_seen, strict=True)
        return [
            len(ledger.actions) - seen if source.folder.ledger is ledger else None
            for source, ledger, seen in known
        ]

    def _apply(self, attempts: Mapping[int, Iterable[str]], *, errata: bool) -> None:
        """Work out again the rows that hold these attempts and, if asked, those with errata."""
        rows = set(self.rows_of_attempts(attempts).tolist())
        if errata:
            before, self._errata = self._errata, self._collect_errata()
            items = [i for i in {*before, *self._errata} if before.get(i) != self._errata.get(i)]
            if items:
                rows.update(
                    np.flatnonzero(is_among(self.item, np.array(items, np.uint64))).tolist()
                )
        if not rows:
            return
        for marked in (self.noted, *self.tags.values()):
            marked -= rows
        for row in rows:
            self._rule(row)
        changed = np.fromiter(rows, np.int64)
        self.touched[changed] = True
        self.state[changed] = self._states(changed, self.gold[changed], self.excluded[changed])
        self.official_state[changed] = self._states(changed, self.official_gold[changed], False)

    def _rule(self, row: int) -> None:
        value, entries = self.store.value, self.entries(row)
        positions = self.grouping.attempts(row)
        decisions: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.kind == "decision" and entry.after and entry.after.outcome:
                decisions[entry.attempt].append(entry)
        self.decisions[row] = sum(map(len, decisions.values()))
        rulings = [decisions.get(self.attempt_id(position), []) for position in positions]
        outcomes = [
            (ruled and ruled[-1].after and ruled[-1].after.outcome)
            or OUTCOMES[value("outcome", position)]
            for position, ruled in zip(positions, rulings, strict=True)
        ]
        chosen = 0 if self.first_attempt else states.attempt_that_counts(outcomes)
        position, ruled = positions[chosen], rulings[chosen]
        if position != self.counting[row]:
            self.counting[row] = position
            self._columns.clear()
        self.flags[row] = flags = value("flags", position)
        self.outcome[row] = CODE[outcomes[chosen]]
        self.reviewed[row] = bool(ruled or flags & Flag.RULED)
        self.conflict[row] = any(map(disagree, rulings))
        self.answer[row] = value("answer", position)
        self.verdict[row] = states.verdict(flags, value("logged_correct", position))
        if ruled and (ruling := ruled[-1].after):
            self.answer[row] = _position(ruling.answer)
            if ruling.correct is not None:
                self.verdict[row] = ruling.correct
        self.gold[row] = self.official_gold[row] = value("gold", position)
        self.excluded[row] = bool(flags & Flag.EXCLUDED)
        self._apply_remarks(row, entries)
        self.corrected[row] = self.gold[row] != self.official_gold[row]

    def _apply_remarks(self, row: int, entries: list[Entry]) -> None:
        for entry in entries:
            if entry.note:
                self.noted.add(row)
            if entry.kind == "tag":
                self.tags[entry.name].add(row)
            elif entry.kind == "untag":
                self.tags[entry.name].discard(row)
            elif entry.kind == "erratum" and entry.after:
                if entry.after.gold:
                    self.gold[row] = _position(entry.after.gold)
                if entry.after.excluded is not None:
                    self.excluded[row] = entry.after.excluded

    def _errata_on(self, row: int) -> list[Entry]:
        errata = self._errata.get(self.item.item(row), []) if self._errata else []
        if errata and (own := self.store.value("fingerprint", self.grouping.origin.item(row))):
            return [entry for entry in errata if entry.fingerprint in ("", hexadecimal(own))]
        return errata

    def _collect_errata(self) -> dict[int, list[Entry]]:
        """An erratum finds its item by the attempt that was seen; else by name and content."""
        errata: dict[int, list[Entry]] = defaultdict(list)
        by_name = list(self._borrowed_errata)
        for source, ledger in enumerate(self.ledgers):
            if entries := ledger.of_kind("erratum"):
                found = self.store.find(source, _numbers(e.attempt for e in entries), reruns=False)
                items = self._items(np.maximum(found, 0)).tolist()
                for entry, position, item in zip(entries, found.tolist(), items, strict=True):
                    if position >= 0:
                        errata[item].append(entry)
                    elif entry.fingerprint:
                        by_name.append(entry)
        for entry in by_name:
            errata[item_hash(entry.suite, entry.subject, entry.item)].append(entry)
        return dict(errata)

    def _states(self, rows: Array | slice, gold: Array, excluded: Array | bool) -> Array:
        return states.encode(
            self.outcome[rows],
            self.answer[rows],
            gold,
            self.verdict[rows],
            self.flags[rows],
            excluded,
        )

    def _take(self, name: str, positions: Array) -> Array:
        return np.take(self.store.column(name), positions)

    @cached_property
    def _subject_names(self) -> list[str]:
        # Where a run is a folder of files that name no subjects, each file is one.
        return [
            group.subject or (self.store.sources[source].path.stem if self._spans_files else "")
            for group, source in zip(self.store.groups, self.store.group_source, strict=True)
        ]

    def _by_group(self, values: list[str], names: list[str], of: Array | None = None) -> Array:
        codes = {name: code for code, name in enumerate(names)}
        lookup = np.array([codes[value] for value in values], np.min_scalar_type(len(names)))
        return np.take(lookup, self._take("group", self.grouping.origin if of is None else of))

    def _items(self, positions: Array) -> Array:
        names = zip(self.store.groups, self._subject_names, strict=True)
        salts = np.array([_salt(group.suite, subject) for group, subject in names], np.uint64)
        return mix(self._take("id_hash", positions), salts[self._take("group", positions)])

    def _group(self, run: Run, condition: str) -> Grouping:
        store = self.store
        group = store.column("group")
        in_run = np.zeros(len(store.groups), bool)
        in_run[run.groups] = True
        in_condition = np.array([g.condition == condition for g in store.groups])
        own = np.flatnonzero(np.take(in_run & in_condition, group[: store.first_rerun]))
        reruns, parents = store.reruns
        ours = in_run[group[parents]] & in_condition[group[reruns]]
        members = np.concatenate([own, reruns[ours]], dtype=np.int32)
        origins = np.concatenate([own, parents[ours]], dtype=np.int32) if ours.any() else members
        del own
        places = zip(store.groups, store.group_source, strict=True)
        salts = np.array([text_hash(f"{g.repeat}\x1f{source}") for g, source in places], np.uint64)
        return Grouping(members, origins, mix(self._items(origins), salts[group[members]]))


def item_hash(suite: str, subject: str, item_id: str) -> int:
    hashes = np.array([text_hash(item_id), _salt(suite, subject)], np.uint64)
    return int(mix(hashes[:1], hashes[1:])[0])


def _salt(suite: str, subject: str) -> int:
    return text_hash(f"{suite}\x1f{subject}")


def _position(label: str | None) -> int:
    position = position_of(label or "")
    return UNKNOWN if position is None else position


def _numbers(attempt_ids: Iterable[str]) -> Array:
    return np.array([attempt_number(attempt_id) for attempt_id in attempt_ids], np.uint64)
