"""The experiments that the app offers ready-made, as the re-run dialog takes them."""

from typing import NamedTuple


class Experiment(NamedTuple):
    title: str
    arm: str
    # The kinds of finding whose next step it is.
    tests: tuple[str, ...] = ()


_RENDERING = ("padded_option", "missing_option", "missing_context", "gold_out_of_range")
REPLAY = Experiment("An unchanged replay", "replay")
EXPERIMENTS = (
    Experiment(
        "The default template",
        "default:template=default",
        (*_RENDERING, "label_range", "label_reference"),
    ),
    Experiment("The fixed-four template", "fixed-four:template=fixed-four"),
    Experiment("Reasoning on", "reasoning:reasoning=adaptive"),
    Experiment("A larger budget", "budget:max_tokens=4096"),
    Experiment("Another model", "other:model="),
    Experiment("Normalised Arabic spelling", "normalised:normalise=all", ("damaged_text",)),
    Experiment("Shuffled options", "shuffled:shuffle", ("position_bias",)),
    REPLAY,
)
