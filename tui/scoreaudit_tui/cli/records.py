import click

from scoreaudit_tui.cli import options
from scoreaudit_tui.cli.output import print_json


@click.command("records")
@options.path_argument
@options.where_option
@click.option("--first-attempt", is_flag=True, help="Give each record's first attempt.")
@options.opening_options
def command(path: str, where: str, first_attempt: bool, opening: options.Opening) -> None:
    """Print each record's ruling as a line of JSON.

    \b
    Examples:
      scoreaudit records run.jsonl --where outcome:serving_failure
      scoreaudit records run.jsonl --where 'is:wrong arabic<0.2' | jq -r .id
    """
    for record in opening.audit(path, first_attempt=first_attempt).records(where):
        print_json(record.to_json(), indent=None)
