"""The flags that every command which reads a run shares."""

import atexit
import functools
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scoreaudit.errors import AuditError
from scoreaudit_tui.cli.output import warn

if TYPE_CHECKING:
    from scoreaudit.audit import Audit
    from scoreaudit.index.workspace import Workspace
    from scoreaudit.readers.log import ReadOptions

STDIN = "-"

path_argument = click.argument("path", type=click.Path(allow_dash=True))
where_option = click.option(
    "--where", default="", metavar="FILTER", help="Only these records, e.g. 'subject:x is:wrong'."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
reviewer_option = click.option(
    "--reviewer",
    metavar="NAME",
    help="Who is ruling. [default: $SCOREAUDIT_REVIEWER, or your login]",
)
_OPENING_FLAGS = [
    click.option("--run", metavar="NAME", help="Which run, where PATH holds several."),
    click.option("--condition", metavar="NAME", help="Which condition. [default: main]"),
    click.option("--metric", metavar="NAME", help="Which of the harness's verdicts to keep."),
    click.option("--dataset", type=click.Path(), help="Source items that supply gold and options."),
    click.option(
        "--column", multiple=True, metavar="ROLE=NAME", help="What a table's column holds."
    ),
    click.option(
        "--index-base", type=click.IntRange(0, 1), metavar="0|1", help="Where numbered golds start."
    ),
    click.option(
        "--audit-dir",
        type=click.Path(file_okay=False),
        help="Keep audit folders here instead of beside the files.",
    ),
]


@dataclass(frozen=True)
class Opening:
    """The values of the shared flags."""

    run: str | None = None
    condition: str | None = None
    metric: str | None = None
    dataset: str | None = None
    column: Sequence[str] = ()
    index_base: int | None = None
    audit_dir: str | None = None

    @property
    def read_options(self) -> "ReadOptions":
        from scoreaudit.readers.log import ReadOptions

        return ReadOptions(
            metric=self.metric,
            columns=parse_columns(self.column),
            index_base=self.index_base,
            dataset=self.dataset,
        )

    def workspace(self, *paths: str, wait: bool = True) -> "Workspace":
        from scoreaudit.opening import open_workspace

        files = [_saved_stdin() if path == STDIN else path for path in paths]
        return open_workspace(files, self.read_options, audit_dir=self.audit_dir, wait=wait)

    def audit(
        self,
        path: "str | Workspace",
        *,
        first_attempt: bool = False,
        reviewer: str | None = None,
        writes: bool = False,
    ) -> "Audit":
        """Open the one run that was named, or that there is, and print its warnings."""
        from scoreaudit.audit import Audit
        from scoreaudit.opening import pick_run

        if writes and path == STDIN and not self.audit_dir:
            raise AuditError(
                "A piped log has no folder beside it to keep work in: give --audit-dir."
            )
        workspace = self.workspace(path) if isinstance(path, str) else path
        name = pick_run(workspace, self.run)
        audit = Audit(
            workspace, name, self.condition, first_attempt=first_attempt, reviewer=reviewer
        )
        for warning in audit.warnings:
            warn(f"warning: {warning}")
        return audit


def opening_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the shared flags, and passes them on as one argument named `opening`."""

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        opening = Opening(**{field.name: values.pop(field.name) for field in fields(Opening)})
        command(opening=opening, **values)

    decorated: Callable[..., None] = gathered
    for flag in reversed(_OPENING_FLAGS):
        decorated = flag(decorated)
    return decorated


def parse_columns(pairs: Sequence[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise AuditError(f'--column takes ROLE=NAME, as in gold=Answer, not "{pair}".')
    return {role.strip().lower(): name for role, _, name in (p.partition("=") for p in pairs)}


def _saved_stdin() -> Path:
    from scoreaudit.limits import MAX_UNPACKED_BYTES

    folder = Path(tempfile.mkdtemp(prefix="scoreaudit-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with (folder / "stdin").open("wb") as file:
        while data := sys.stdin.buffer.read(2**20):
            if file.tell() > MAX_UNPACKED_BYTES:
                raise AuditError(f"stdin: is over the limit of {MAX_UNPACKED_BYTES >> 30} GiB.")
            file.write(data)
    return folder / "stdin"
