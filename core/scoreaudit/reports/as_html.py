"""A report as one HTML file that runs no script and asks for nothing else."""

import re
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from scoreaudit.reports import document as doc


def render(blocks: Sequence[doc.Block]) -> str:
    environment = Environment(
        loader=PackageLoader("scoreaudit.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "plain": doc.cleaned,
        "prose": _prose,
        "direction": _direction,
        "pct": lambda number: f"{number:.2f}%",
    }
    return environment.get_template("report.html").render(blocks=blocks) + "\n"


def _direction(text: str) -> str:
    """A prompt may open in English and still be an Arabic one."""
    return "rtl" if 2 * sum(map(len, doc.RTL_RUN.findall(text))) > len(text) else "auto"


def _prose(text: str) -> Markup:
    """Left-to-right text, in which each right-to-left stretch keeps to itself."""
    text, parts, done = doc.cleaned(text), [], 0
    if doc.starts_right_to_left(text) and not re.search("[A-Za-z:]", text):
        return Markup("<bdi>{}</bdi>").format(text)
    for run in doc.RTL_RUN.finditer(text):
        parts += [escape(text[done : run.start()]), Markup("<bdi>{}</bdi>").format(run[0])]
        done = run.end()
    return Markup().join([*parts, escape(text[done:])])
