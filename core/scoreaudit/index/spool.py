"""Another harness's log, rewritten as a record file in the cache, so that one index serves all."""

import atexit
import hashlib
import shutil
import tempfile
from pathlib import Path

import msgspec

from scoreaudit.errors import AuditError
from scoreaudit.index import cache
from scoreaudit.readers.log import Log, ReadOptions, Skipped
from scoreaudit.records.disk import Signature, replacing, signature
from scoreaudit.records.folder import Fingerprint


class Spool(msgspec.Struct):
    path: str
    written: Signature | None
    options: ReadOptions
    # Every file that the reader looked at, the log first.
    inputs: dict[str, Signature | None]
    source: Fingerprint
    format: str
    skipped: list[Skipped]
    not_sent: int
    notes: list[str]

    def is_current(self, options: ReadOptions) -> bool:
        return (
            options == self.options
            and signature(Path(self.path)) == self.written
            and all(signature(Path(path)) == seen for path, seen in self.inputs.items())
        )


def cached_spool(source: Path, options: ReadOptions) -> Spool | None:
    cached = cache.load(cache.cache_path(source, ".spool"), Spool)
    return cached[0] if cached and cached[0].is_current(options) else None


def make_spool(source: Path, options: ReadOptions) -> Spool:
    path = cache.cache_path(source, ".jsonl")
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        spool = _write(source, options, path)
    except OSError:
        # A read-only or full cache must not keep a log shut.
        try:
            folder = tempfile.mkdtemp(prefix="scoreaudit-")
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            return _write(source, options, Path(folder) / path.name)
        except OSError as error:
            raise AuditError(f"{source}: cannot be unpacked: {error.strerror}.") from None
    cache.save(cache.cache_path(source, ".spool"), spool, {})
    return spool


def _write(source: Path, options: ReadOptions, path: Path) -> Spool:
    from scoreaudit.records.lines import format_line
    from scoreaudit.redaction import redact_attempt

    inputs = {str(source.resolve()): signature(source)}
    log = _read(source, options)
    with replacing(path, sync=False) as file:
        for attempt in log.attempts:
            file.write(format_line(redact_attempt(attempt)))
    inputs |= {str(companion.resolve()): signature(companion) for companion in log.companions}
    with source.open("rb") as raw:
        sha256 = hashlib.file_digest(raw, "sha256").hexdigest()
    return Spool(
        path=str(path),
        written=signature(path),
        options=options,
        inputs=inputs,
        source=Fingerprint(source.name, source.stat().st_size, sha256),
        format=log.format,
        skipped=log.skipped,
        not_sent=log.not_sent,
        notes=log.notes,
    )


def _read(source: Path, options: ReadOptions) -> Log:
    from scoreaudit.readers.registry import read_log

    log = read_log(source, options)
    if options.dataset:
        from scoreaudit.benchmarks.datasets import load_dataset
        from scoreaudit.readers.join import join_dataset

        log = join_dataset(log, load_dataset(options.dataset, options).items)
        log.companions.append(Path(options.dataset))
    return log
