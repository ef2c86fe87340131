"""Spreads chunks over the cores.

Plain subprocesses, since multiprocessing would re-run the script of a user who calls
`scoreaudit.open` without a main guard. A worker ends when its standard input does, so none
outlives a killed parent.
"""

import os
import struct
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec

from scoreaudit.index.layout import Chunk

_HEADER = struct.Struct("<QQ")
_MOST_WORKERS = 16
_START = "import sys; sys.path.insert(0, sys.argv[1]); import {0} as w; w.serve()"


def index_in_parallel(pieces: Iterable[tuple[bytes, int]]) -> Iterator[Chunk]:
    """Index each (data, offset), yielding the chunks in order."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = min(cores or 1, _MOST_WORKERS)
    processes: dict[int, subprocess.Popen[bytes]] = {}
    pending: deque[Future[Chunk]] = deque()
    pool = ThreadPoolExecutor(count)
    try:
        for data, offset in pieces:
            pending.append(pool.submit(_ask, processes, data, offset))
            while pending and (len(pending) > 2 * count or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        for process in processes.values():
            process.kill()
            with suppress(OSError), process:
                pass


def _ask(processes: dict[int, "subprocess.Popen[bytes]"], data: bytes, offset: int) -> Chunk:
    thread = threading.get_ident()
    try:
        if thread not in processes:
            processes[thread] = subprocess.Popen(
                [sys.executable, "-P", "-c", _START.format(__name__), Path(__file__).parents[2]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        requests, replies = processes[thread].stdin, processes[thread].stdout
        assert requests and replies
        _send(requests, data, offset)
        return msgspec.msgpack.decode(_receive(replies)[0], type=Chunk)
    except (OSError, struct.error, msgspec.DecodeError):
        # Where no worker can run, or one was killed, the work is only slower.
        from scoreaudit.index.chunks import index_chunk

        return index_chunk(data, offset)


def _send(pipe: IO[bytes], data: bytes, offset: int) -> None:
    pipe.write(_HEADER.pack(len(data), offset))
    pipe.write(data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> tuple[bytes, int]:
    size, offset = _HEADER.unpack(pipe.read(_HEADER.size))
    return pipe.read(size), offset


def serve() -> None:
    import gc

    from scoreaudit.index.chunks import index_chunk

    gc.freeze()
    if hasattr(os, "nice"):
        # Keys and drawing come before indexing.
        os.nice(5)
    with suppress(struct.error, OSError):
        while True:
            chunk = index_chunk(*_receive(sys.stdin.buffer))
            _send(sys.stdout.buffer, msgspec.msgpack.encode(chunk), 0)
