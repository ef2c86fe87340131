import sys

import click

from scoreaudit.version import __version__
from scoreaudit_tui.cli.dataset_options import DatasetChoice, dataset_argument, dataset_options
from scoreaudit_tui.cli.finding_text import print_finding
from scoreaudit_tui.cli.options import json_option
from scoreaudit_tui.cli.output import print_json, say


@click.command("lint")
@dataset_argument
@dataset_options
@click.option("--strict", is_flag=True, help="Fail on defects of the data too.")
@json_option
def command(dataset: str, choice: DatasetChoice, strict: bool, as_json: bool) -> None:
    """Check a dataset, and the prompts that a template makes of it.

    Nothing is sent. Exits 1 on a defect of the rendering; defects of the data only warn.

    \b
    Examples:
      scoreaudit lint arabicmmlu.csv
      scoreaudit lint arabicmmlu.csv --template fixed-four
      scoreaudit lint mmlu/ --template mine.j2 --strict --json
    """
    from scoreaudit.findings.finding import counted
    from scoreaudit.findings.lint import lint

    template = choice.build_template()
    loaded = choice.load(dataset)
    findings = lint(loaded.items, template, loaded.examples)
    failing = [finding for finding in findings if strict or finding.stops_run]
    if as_json:
        provenance = {
            "version": __version__,
            "dataset": loaded.name,
            "sha256": loaded.sha256,
            "subjects": list(choice.subject),
            "per_subject": choice.per_subject,
            "seed": choice.seed,
            **template.to_settings(),
        }
        found = [finding.to_json() for finding in findings]
        print_json({"findings": found, "items": len(loaded.items), "provenance": provenance})
    else:
        for finding in findings:
            origin = f"defect of the {finding.origin}"
            print_finding(finding, origin, serious=finding in failing, last_lines=[])
        rendering = sum(finding.stops_run for finding in findings)
        say(
            f"{'Failed' if failing else 'Passed'}: {counted(len(loaded.items), 'item')}, "
            f"{counted(rendering, 'defect')} of the rendering, "
            f"{len(findings) - rendering} of the data."
            + (" --json names every item." if findings else "")
        )
        say(f"scoreaudit {__version__} · sha256 {loaded.sha256[:12]} · template {template.name}")
    sys.exit(1 if failing else 0)
