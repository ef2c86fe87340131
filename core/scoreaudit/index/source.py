"""One file that the user opened, with its audit folder and the indexes of both."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from scoreaudit.errors import AuditError
from scoreaudit.index.file_index import FileIndex, Indexed
from scoreaudit.index.spool import Spool, cached_spool, make_spool
from scoreaudit.readers.log import ReadOptions, Skipped
from scoreaudit.records.folder import AuditFolder, Fingerprint


class Source:
    def __init__(self, path: Path, folder: Path, given: ReadOptions) -> None:
        self.path = path
        self.folder = AuditFolder(folder)
        self.options = _with_remembered(given, self.folder)
        self.spool: Spool | None = None
        if not _is_read_in_place(path, self.options):
            self.spool = cached_spool(path, self.options) or make_spool(path, self.options)
        self._index = FileIndex(Path(self.spool.path) if self.spool else path)
        self._reruns: dict[Path, FileIndex] = {}

    @property
    def format(self) -> str:
        return self.spool.format if self.spool else "scoreaudit"

    @property
    def indexed(self) -> Indexed:
        return self._index.indexed

    @property
    def reruns(self) -> list[Indexed]:
        return [index.indexed for index in self._reruns.values()]

    @property
    def fingerprint(self) -> Fingerprint:
        extent = self.indexed.extent
        return (
            self.spool.source
            if self.spool
            else Fingerprint(self.path.name, extent.size, extent.sha256)
        )

    @property
    def skipped(self) -> list[Skipped]:
        return [*(self.spool.skipped if self.spool else ()), *self.indexed.extent.skipped]

    def update(self) -> Iterator[int]:
        """Catch up with the file and its audit folder, yielding the bytes still to index."""
        self.folder.reload()
        if self.spool and not self.spool.is_current(self.options):
            self.spool = make_spool(self.path, self.options)
            self._index = FileIndex(Path(self.spool.path))
        self._reruns = {
            path: self._reruns.get(path) or FileIndex(path) for path in self.folder.attempt_files()
        }
        for index in self._reruns.values():
            for _ in index.update():
                pass
        for left in self._index.update():
            self.folder.source = self.fingerprint
            yield left
        self.folder.source = self.fingerprint

    def remember_options(self) -> None:
        """Keep the answers that made the file readable, where the folder can be written."""
        choices = msgspec.to_builtins(self.options)
        # These two choose what to look at, so a later plain open must not inherit them.
        choices.pop("metric", None)
        choices.pop("dataset", None)
        if choices and choices != self.folder.manifest.reader:
            with suppress(AuditError):
                self.folder.update_manifest(reader=choices)


def _with_remembered(given: ReadOptions, folder: AuditFolder) -> ReadOptions:
    remembered, now = folder.manifest.reader, msgspec.to_builtins(given)
    try:
        columns = {**remembered.get("columns", {}), **given.columns}
        return msgspec.convert({**remembered, **now, "columns": columns}, ReadOptions)
    except (msgspec.ValidationError, TypeError):
        return given


def _is_read_in_place(path: Path, options: ReadOptions) -> bool:
    from scoreaudit.readers.registry import is_record_file

    return not (options.dataset or options.columns) and is_record_file(path)
