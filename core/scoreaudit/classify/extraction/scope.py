"""Which part of a reply answers the question: not an echo, nor a question of the model's own."""

import re
from collections.abc import Iterator

from scoreaudit.classify.extraction.candidate import Passage
from scoreaudit.classify.extraction.normalise import fold
from scoreaudit.classify.extraction.reasoning import reasoning_blocks
from scoreaudit.classify.options import listed_options
from scoreaudit.classify.results import Span

_ECHO_SAMPLE = 48
_MOST_SECTIONS = 4
_QUESTION_THEN_OPTIONS = re.compile(
    r"\?[ *]{0,4}\s{1,12}\(?[aا][.)-] ?[^\n]{1,200}\s{1,12}\(?[bب][.)-]"
)


def without_asides(text: str, prompt: str) -> str:
    """`text` with its echo of the prompt and its reasoning blanked, so that offsets still hold."""
    if echo := _echo_length(text, prompt):
        text = " " * echo + text[echo:]
    blocks = reasoning_blocks(text)
    if not blocks:
        return text
    pieces, position = [], 0
    for start, end in blocks:
        pieces += [text[position:start], "\n".rjust(end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def sections(passage: Passage) -> Iterator[Span]:
    """The reply, divided wherever a question starts."""
    text, lexicon = passage.folded.text, passage.lexicon
    start, end = passage.start, passage.end
    for _ in range(_MOST_SECTIONS):
        limits = [
            text.find(phrase, start + 1) for phrase in lexicon.next_question if phrase in text
        ]
        if heading := lexicon.heading.search(text, start):
            limits.append(heading.start() + 1)
        if "?" in text and (asked := _QUESTION_THEN_OPTIONS.search(text, start + 1)):
            limits.append(text.rfind("\n", 0, asked.start()) + 1)
        limit = min((each for each in limits if each > start), default=end) if limits else end
        if limit >= end:
            break
        yield start, limit
        start = limit
    yield start, end


def is_another_question(passage: Passage) -> bool:
    """Whether it is headed as a question, and lists options that are not this item's."""
    text = passage.folded.text
    if not any(passage.texts) or not passage.lexicon.heading.match(text, passage.start - 1):
        return False
    _, listed = listed_options(passage.folded.original(passage.start, passage.end))
    shown = fold("\n".join(listed))
    return bool(listed) and not any(own[:20] in shown for own in passage.texts if own)


def _echo_length(text: str, prompt: str) -> int:
    if len(prompt) < 16 or len(text) < 16:
        return 0
    prompt = prompt.strip()
    start = text.find(prompt[:_ECHO_SAMPLE], 0, 4 * _ECHO_SAMPLE) if prompt else -1
    if start < 0:
        return 0
    if text.startswith(prompt, start):
        return start + len(prompt)
    # Chat markers or spacing may differ inside the echo. Few-shot examples may end as it does.
    tail = prompt[-_ECHO_SAMPLE:]
    end = start
    for _ in range(prompt.count(tail)):
        end = text.find(tail, end)
        if end < 0:
            return 0
        end += len(tail)
    return end
