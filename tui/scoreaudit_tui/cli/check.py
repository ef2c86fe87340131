import sys
from typing import TYPE_CHECKING

import click

from scoreaudit.errors import AuditError, did_you_mean
from scoreaudit_tui.cli import options
from scoreaudit_tui.cli.finding_text import print_finding
from scoreaudit_tui.cli.output import print_json, say, warn

if TYPE_CHECKING:
    from scoreaudit.audit import Audit
    from scoreaudit.findings.finding import Finding

# By action: the command that takes the next step, and the flags that it needs besides a filter.
_COMMANDS = {
    "rerun": ("rerun", ""),
    "raise_budget": ("rerun", " --raise-budget"),
}


@click.command("check")
@options.path_argument
@options.where_option
@click.option("--accept", multiple=True, metavar="KIND", help="Accept a finding; needs --note.")
@click.option("--note", default="", metavar="TEXT", help="Why the finding is acceptable.")
@options.reviewer_option
@options.json_option
@options.opening_options
def command(
    path: str,
    where: str,
    accept: tuple[str, ...],
    note: str,
    reviewer: str | None,
    as_json: bool,
    opening: options.Opening,
) -> None:
    """Find what distorts a run's score.

    Exits 1 on an open measurement defect or an open incident, so it can gate a pipeline.

    \b
    Examples:
      scoreaudit check run.jsonl
      scoreaudit records run.jsonl --where finding:incident
      scoreaudit check run.jsonl --accept damaged_text --note 'As in the published dataset'
    """
    from scoreaudit.findings.registry import find

    if note and not accept:
        raise AuditError("--note goes with --accept KIND.")
    audit = opening.audit(path, reviewer=reviewer, writes=bool(accept))
    if accept:
        _accept(audit, accept, note, where)
    findings = find(audit, where=where)
    failing = sum(finding.fails_check for finding in findings)
    if as_json:
        found = [finding.to_json() for finding in findings]
        print_json(
            {"findings": found, "passed": not failing, "provenance": audit.provenance(where)}
        )
    else:
        for finding in findings:
            _print(finding)
        _print_verdict(audit, len(findings), failing, where)
    sys.exit(1 if failing else 0)


def _accept(audit: "Audit", kinds: tuple[str, ...], note: str, where: str) -> None:
    from scoreaudit.findings.registry import find

    if where:
        raise AuditError("--accept takes a finding as a whole, so it cannot go with --where.")
    present = [finding.kind for finding in find(audit)]
    for kind in kinds:
        if kind not in present:
            hint = did_you_mean(kind, present) or f" It has: {', '.join(present) or 'none'}."
            raise AuditError(f'{audit.name} has no finding "{kind}" to accept.{hint}')
    for kind in dict.fromkeys(kinds):
        audit.accept(kind, note)
        warn(f"Accepted {kind}. `scoreaudit review PATH --undo` takes it back.")


def _print(finding: "Finding") -> None:
    facts = [finding.category.label, finding.state.value]
    if finding.points:
        facts.append(f"up to {finding.points:.2f} points")
    lines = [f"Accepted: {finding.note}" if finding.note else f"Next: {finding.next_step.text}"]
    if len(finding.rows):
        name, flags = _COMMANDS.get(finding.next_step.action, ("records", ""))
        where = f"'{finding.where}'" if finding.within else finding.where
        lines.append(f"  scoreaudit {name} PATH --where {where}{flags}")
    print_finding(finding, *facts, serious=finding.fails_check, last_lines=lines)


def _print_verdict(audit: "Audit", found: int, failing: int, where: str) -> None:
    from scoreaudit.findings.finding import counted

    verdict = f"{counted(found, 'finding')} in {counted(len(audit), 'record')}"
    if failing:
        say(f"Failed: {verdict}. Repair those marked !, or --accept KIND --note TEXT.")
    else:
        say(f"Passed: {verdict}.")
    made = audit.provenance(where)
    hashes = [source["sha256"][:12] for source in made["sources"]]
    facts = [
        f"scoreaudit {made['version']}",
        f"sha256 {', '.join(hashes[:3])}{', ...' if len(hashes) > 3 else ''}",
        f"run {made['run']}",
        f"condition {made['condition']}",
        where and f"where {where}",
        made["simulated"] and "simulated",
    ]
    say(" · ".join(filter(None, facts)))
