"""The demo in a process of its own, so that its run is made while the caller starts up."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Self

from scoreaudit.errors import AuditError

_START = "import sys; sys.path.insert(0, sys.argv[1]); import {0} as m; m.serve(*sys.argv[2:])"


class DemoProcess:
    """It serves until its standard input closes, so it never outlives the caller."""

    def __init__(self, folder: Path | None = None) -> None:
        command = [sys.executable, "-P", "-c", _START.format(__name__), Path(__file__).parents[1]]
        self._process = subprocess.Popen(
            [*map(str, command), *([str(folder)] if folder else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Out of reach of the terminal's signals, so that it can tidy up.
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def wait(self) -> tuple[Path, str]:
        """The run's file and the simulated endpoint's base URL, once there are both."""
        _get_ready_to_index()
        assert self._process.stdout
        said = json.loads(self._process.stdout.readline() or "{}")
        if "path" not in said:
            raise AuditError(said.get("error", "The demo's run could not be made."))
        return Path(said["path"]), said["base_url"]


def _get_ready_to_index() -> None:
    """Load now, while there is nothing else to do, what indexing would load afterwards."""
    from scoreaudit.classify.extraction import extract

    for module in ("index.chunks", "readers.registry"):
        import_module(f"scoreaudit.{module}")
    for text in ("It is not one, I think, but two.", "ليس الأول فيما أظن، بل الثاني."):
        extract(text, ["one", "two"])


def serve(folder: str | None = None) -> None:
    import gc

    gc.disable()
    # httpx otherwise imports its own command line, which takes longer than the rest of it.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    from scoreaudit.demo import Demo

    def say(**fields: str) -> None:
        sys.stdout.write(json.dumps(fields) + "\n")
        sys.stdout.flush()

    try:
        with Demo(Path(folder) if folder else None) as demo:
            say(path=str(demo.path), base_url=demo.base_url)
            gc.enable()
            sys.stdin.read()
    except AuditError as error:
        say(error=str(error))
