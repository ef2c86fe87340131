"""The user's cache folder. Any file in it may be missing, stale or damaged, and is then remade."""

import os
import struct
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from scoreaudit.places import user_folder
from scoreaudit.records.disk import replacing

Array = NDArray[Any]
Header = TypeVar("Header")

_PREFIX = struct.Struct("<QQQ")
_KEEP_SECONDS = 30 * 24 * 3600
_CODE_THAT_RULES = ("classify", "index", "readers", "records", "benchmarks", "redaction.py")


def cache_path(source: Path, suffix: str) -> Path:
    name = xxhash.xxh3_128_hexdigest(os.fsencode(source.resolve()))
    return user_folder("cache") / "index" / f"{name}{suffix}"


@cache
def code_version() -> int:
    """Changes with the code that reads and classifies, so no one has to remember to raise it."""
    package = Path(__file__).parents[1]
    digest = xxhash.xxh3_64()
    for name in _CODE_THAT_RULES:
        for path in [package / name] if "." in name else sorted((package / name).rglob("*.py")):
            with suppress(OSError):
                digest.update(path.read_bytes())
    return digest.intdigest()


def save(path: Path, header: object, arrays: Mapping[str, Array]) -> None:
    shapes = [
        (name, array.dtype.str, len(array), bool(array.any())) for name, array in arrays.items()
    ]
    parts: list[Any] = [msgspec.msgpack.encode((header, shapes))]
    parts += [array.data for array, shape in zip(arrays.values(), shapes, strict=True) if shape[3]]
    digest = xxhash.xxh3_64()
    for part in parts:
        digest.update(part)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacing(path, sync=False) as file:
            file.write(_PREFIX.pack(code_version(), digest.intdigest(), len(parts[0])))
            file.writelines(parts)
        _drop_old_files(path.parent)


def load(path: Path, kind: type[Header]) -> tuple[Header, dict[str, Array]] | None:
    try:
        with path.open("rb") as file:
            version, checksum, header_size = _PREFIX.unpack(file.read(_PREFIX.size))
            size = path.stat().st_size
            if version != code_version() or header_size > size:
                return None
            encoded = file.read(header_size)
            digest = xxhash.xxh3_64(encoded)
            header, shapes = msgspec.msgpack.decode(encoded)
            arrays = {}
            for name, dtype, length, stored in shapes:
                if length > size:
                    return None
                arrays[name] = np.zeros(length, dtype)
                if stored:
                    file.readinto(arrays[name].data)
                    digest.update(arrays[name].data)
        return (msgspec.convert(header, kind), arrays) if digest.intdigest() == checksum else None
    except (OSError, ValueError, TypeError, SyntaxError, struct.error, msgspec.DecodeError):
        return None


@cache
def _drop_old_files(folder: Path) -> None:
    for path in folder.iterdir():
        with suppress(OSError):
            status = path.stat()
            if time.time() - max(status.st_atime, status.st_mtime) > _KEEP_SECONDS:
                path.unlink()
