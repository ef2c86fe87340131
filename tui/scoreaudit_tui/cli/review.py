from typing import TYPE_CHECKING, Any

import click

from scoreaudit.errors import AuditError
from scoreaudit_tui.cli import options
from scoreaudit_tui.cli.output import say, warn

if TYPE_CHECKING:
    from scoreaudit.audit import Audit


@click.command("review")
@options.path_argument
@click.option("--where", metavar="FILTER", help="The records to rule on; '' is all of them.")
@click.option("--answer", metavar="LETTER", help="The option that the response chose.")
@click.option("--outcome", metavar="OUTCOME", help="What kind of thing came back.")
@click.option("--correct/--not-correct", default=None, help="The verdict on a free-form item.")
@click.option("--confirm", is_flag=True, help="Agree with the ruling as it stands.")
@click.option("--gold", metavar="LETTER", help="Correct the item's gold.")
@click.option("--exclude/--include", default=None, help="Take the item out of every score.")
@click.option("--tag", metavar="NAME", help="Add a tag, for the filter tag:NAME.")
@click.option("--untag", metavar="NAME", help="Remove a tag.")
@click.option("--note", default="", help="Why. Needed to take a record out of a denominator.")
@click.option("--undo", is_flag=True, help="Take back the last action, bulk or single.")
@click.option("--redo", is_flag=True, help="Take back the last undo.")
@click.option("--errata-from", type=click.Path(), help="Copy another run's errata to this one.")
@options.reviewer_option
@options.opening_options
def command(
    path: str,
    where: str | None,
    undo: bool,
    redo: bool,
    errata_from: str | None,
    reviewer: str | None,
    opening: options.Opening,
    **change: Any,
) -> None:
    """Rule on records from a script. The log itself is never changed.

    \b
    Examples:
      scoreaudit review run.jsonl --where 'subject:virology id:17' --answer B
      scoreaudit review run.jsonl --where '"Service busy"' --outcome serving_failure --note proxy
      scoreaudit review run.jsonl --where id:40 --gold C --note 'the key is wrong'
      scoreaudit review run.jsonl --undo
    """
    rules = any(change.values()) or change["correct"] is False or change["exclude"] is False
    if sum((undo, redo, bool(errata_from), where is not None or rules)) != 1:
        raise AuditError("Give --where with a ruling, or one of --undo, --redo and --errata-from.")
    if rules and where is None:
        raise AuditError("Say which records with --where. For all of them, give --where ''.")
    audit = opening.audit(path, reviewer=reviewer, writes=True)
    before = _observed(audit)
    if undo:
        action, verb = audit.undo(), "Undid"
    elif redo:
        action, verb = audit.redo(), "Redid"
    elif errata_from:
        from scoreaudit.review.errata import copy_errata

        other = options.Opening(audit_dir=opening.audit_dir).workspace(errata_from)
        action, verb = copy_errata(other, audit.table, audit.reviewer), "Copied errata to"
    else:
        action, verb = audit.review(where or "", **change), "Recorded"
    say(f"{verb} {action.summary}")
    if action.skipped:
        warn(f"warning: left {action.skipped:,} alone. {action.skipped_because}")
    say(f"Model-observed {before} → {_observed(audit)}")


def _observed(audit: "Audit") -> str:
    from scoreaudit.scoring.score import tally

    return str(tally(audit.table).views["model_observed"])
