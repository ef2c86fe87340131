"""The steps of extraction, in order."""

import re
from collections.abc import Sequence

from scoreaudit.classify.extraction.reasoning import reasoning_blocks
from scoreaudit.classify.results import Mention, Reading
from scoreaudit.records.labels import position_of

_LABEL = r"[\s:*(\[]*(هـ|\w)(?!\w)"
_STATED = re.compile(rf"(?i:answer(?: is)?|ال[إا]جابة(?: الصحيحة)?(?: هي)?|الجواب){_LABEL}")
_LEADING = re.compile(rf"{_LABEL}(?=[.):*]|\s*$|\n)")


def extract(
    text: str,
    choices: Sequence[str] = (),
    *,
    labels: Sequence[str] = (),
    prompt: str = "",
    cut: bool = False,
) -> Reading:
    """The option that `text` chose."""
    blocks = reasoning_blocks(text)
    start = blocks[-1][1] if blocks else 0
    for found in (*reversed(list(_STATED.finditer(text, start))), _LEADING.match(text, start)):
        option = position_of(found[1]) if found else None
        if found and option is not None and option < (len(choices) or 10):
            span = found.span(1)
            return Reading(option, span, "stated answer", candidates=(Mention(option, span),))
    return Reading(None, None, "no option named")
