from typing import TYPE_CHECKING

import click

from scoreaudit_tui.cli import options
from scoreaudit_tui.cli.made_by import made_by
from scoreaudit_tui.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from scoreaudit.scoring.budget import Budget

margin_option = click.option(
    "--margin", type=float, metavar="POINTS", help="Mark the effects that exceed this margin."
)


@click.command("budget")
@options.path_argument
@options.where_option
@margin_option
@options.json_option
@options.opening_options
def command(
    path: str, where: str, margin: float | None, as_json: bool, opening: options.Opening
) -> None:
    """Show what each repair, convention and condition did to the score.

    \b
    Examples:
      scoreaudit budget run.jsonl
      scoreaudit budget run.jsonl --margin 0.62     against a leaderboard's top-two margin
    """
    from scoreaudit.scoring.budget import error_budget

    budget = error_budget(opening.audit(path), where, margin)
    if as_json:
        print_json(budget.to_json())
        return
    if budget.effects:
        _print(budget)
    else:
        say("Nothing moved this score: no repair, ruling, unobserved record or other condition.")
    say(made_by(budget.provenance))


def _print(budget: "Budget") -> None:
    from scoreaudit.scoring.budget import NEVER_ADDED
    from scoreaudit.scoring.shift import points_text

    table = [["", "Before", "After", "Points", ""]]
    for category, effects in budget.by_category.items():
        table.append([category.label.capitalize(), "", "", "", ""])
        for effect in effects:
            marks = [
                effect.comparison and effect.comparison.targeted,
                effect.exceeds(budget.margin) and "over the margin",
            ]
            figures = str(effect.before), str(effect.after), points_text(effect.points)
            table.append([f"  {effect.title}", *figures, ", ".join(str(m) for m in marks if m)])
    print_table(table, "lrrr")
    say()
    for effect in budget.effects:
        say(f"{effect.title}. {effect.summary}")
        if compared := effect.comparison:
            against = compared.a.condition
            flag = "" if against == compared.a.conditions[0] else f" --against {against}"
            say(f"  scoreaudit compare PATH --condition {effect.condition}{flag}")
        else:
            say(f"  scoreaudit records PATH --where '{effect.where}'")
    say(f"\n{NEVER_ADDED}")
    if budget.margin_remark:
        say(budget.margin_remark)
