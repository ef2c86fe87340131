"""The files that were opened together."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from scoreaudit.errors import AuditError
from scoreaudit.index.runs import Run, find_runs
from scoreaudit.index.source import Source
from scoreaudit.index.store import Store
from scoreaudit.readers.log import ReadOptions
from scoreaudit.records.disk import signature
from scoreaudit.records.folder import SUFFIX

_PUBLISH_SECONDS = 0.25


@dataclass(frozen=True, eq=False)
class Snapshot:
    store: Store
    runs: dict[str, Run]
    # From 0 to 1; scores are partial until it is 1.
    indexed_share: float


class Workspace:
    """`update` may run in another thread: readers only ever see a whole `snapshot`."""

    def __init__(
        self,
        paths: Sequence[Path],
        options: ReadOptions,
        *,
        audit_dir: Path | None = None,
        wait: bool = True,
    ) -> None:
        self.paths = paths
        self.unreadable: list[str] = []
        self.sources = self._open_sources(options, audit_dir)
        self._lock = threading.RLock()
        self._updating: Iterator[None] | None = None
        self._ready: list[Source] = []
        self.snapshot: Snapshot
        self.step()
        while not self.complete and (wait or not self.snapshot.runs):
            self.step()
        if not self.snapshot.runs:
            raise AuditError(_why_empty(self.sources[0]))
        for source in self._ready:
            source.remember_options()

    @property
    def complete(self) -> bool:
        return self.snapshot.indexed_share == 1

    def update(self) -> None:
        """Take in whatever changed on disk."""
        with self._lock:
            if not self.complete:
                while self.step():
                    pass
            while self.step():
                pass

    def step(self) -> bool:
        """Do a fraction of a second of `update`, and say whether there is more."""
        with self._lock:
            updating, self._updating = self._updating or self._update(), None
            for _ in updating:
                self._updating = updating
                return True
            return False

    def _update(self) -> Iterator[None]:
        sizes = [(signature(source.path) or (1,))[0] for source in self.sources]
        due = time.monotonic() + (_PUBLISH_SECONDS if self._ready else 0)
        for number, source in enumerate(self.sources):
            for left in source.update():
                # A cached index is shown only once it has been checked against its file.
                self._ready = self.sources[: max(number + 1, len(self._ready))]
                left += sum(sizes[len(self._ready) :])
                if left and time.monotonic() >= due:
                    started = time.monotonic()
                    self._publish(min(max(1 - left / sum(sizes), 0), 0.999))
                    cost = time.monotonic() - started
                    yield
                    due = time.monotonic() + max(_PUBLISH_SECONDS, 20 * cost)
        first = not hasattr(self, "snapshot")
        self._ready = self.sources
        if first or not self.complete or not self.snapshot.store.is_current():
            self._publish(1)

    def _publish(self, share: float) -> None:
        store = Store(self._ready)
        self.snapshot = Snapshot(store, find_runs(store), share)

    def _open_sources(self, options: ReadOptions, audit_dir: Path | None) -> list[Source]:
        sources: dict[Path, Source] = {}
        failures: list[AuditError] = []
        for root in self.paths:
            for path in _files(root):
                name = path.relative_to(root) if path != root else Path(path.name)
                folder = Path(f"{audit_dir / name if audit_dir else path}{SUFFIX}")
                try:
                    sources[path.resolve()] = Source(path, folder, options)
                except AuditError as error:
                    # A stray file in a folder is passed over, but never one that was worked on.
                    if path == root or folder.exists():
                        raise
                    failures.append(error)
        if not sources:
            raise failures[0] if failures else AuditError(f"{self.paths[0]}: holds no logs.")
        self.unreadable = [f"Left out {failure}" for failure in failures]
        return list(sources.values())


def _files(path: Path) -> list[Path]:
    try:
        if not path.is_dir():
            path.stat()
            return [path]
    except OSError as error:
        raise AuditError(f"{path}: {error.strerror or error}.") from None
    from scoreaudit.readers.registry import find_logs

    return find_logs(path)


def _why_empty(source: Source) -> str:
    if not source.skipped:
        return f"{source.path}: holds no records."
    first = source.skipped[0]
    return f"{source.path}: holds no readable record (line {first.number}: {first.cause})."
