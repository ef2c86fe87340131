"""The steps of extraction, in order: normalise, find mentions, weigh them, decide."""

import re
from collections.abc import Sequence
from functools import lru_cache

from scoreaudit.classify.extraction.candidate import Candidate, Form, Passage, Weight
from scoreaudit.classify.extraction.decide import (
    DOUBTFUL,
    NO_OPTION,
    Ruling,
    decide,
    has_second_thoughts,
)
from scoreaudit.classify.extraction.labels import KEPT
from scoreaudit.classify.extraction.lexicon import lexicon_for
from scoreaudit.classify.extraction.mentions import find_mentions
from scoreaudit.classify.extraction.normalise import Folded, fold
from scoreaudit.classify.extraction.scope import is_another_question, sections, without_asides
from scoreaudit.classify.extraction.texts import option_texts
from scoreaudit.classify.extraction.weigh import weigh
from scoreaudit.classify.results import Mention, Reading

_BARE_LENGTH = 40
_BARE_LEAD = re.compile("\n*(?:[GF]*A[GF]*[I:\n]*O?)?")
_MOST_CANDIDATES = 60


def extract(
    text: str,
    choices: Sequence[str] = (),
    *,
    labels: Sequence[str] = (),
    prompt: str = "",
    cut: bool = False,
) -> Reading:
    """The option that `text` chose.

    `choices` is empty when the options are unknown, and may hold bare letters or empty strings
    when only their number is. `labels` are the prompt's own. `prompt` lets an echo be skipped.
    `cut` says that the text was stopped early, so that only a stated answer counts.
    """
    if len(text) <= _BARE_LENGTH:
        bare = _read_bare(text, len(choices), tuple(labels), cut)
        if bare and not any(_is_letter(choice) for choice in choices if len(choice) < 6):
            return bare
        if bare and not option_texts(tuple(choices)):
            return bare
    return _read(without_asides(text, prompt), tuple(choices), tuple(labels), cut)


@lru_cache(maxsize=4096)
def _read_bare(text: str, count: int, labels: tuple[str, ...], cut: bool) -> Reading | None:
    """The reading of a reply like "Answer: B", which no option's text can change."""
    if "<" in text:
        return None
    reading = _read(text, ("",) * count, labels, cut, quick=True)
    if reading.span is None:
        return None
    start, end = reading.span
    roles = lexicon_for(text.isascii()).roles
    before, after = roles(fold(text[:start])), fold(text[end:])
    is_bare = _BARE_LEAD.fullmatch(before) and not after.strip(" \r\n.)]*")
    return reading if is_bare and _is_letter(text[start:end]) else None


@lru_cache(maxsize=4096)
def _is_letter(text: str) -> bool:
    letter = fold(text).strip(" .()\"'$")
    return len(letter) == 1 and letter.isalpha()


def _read(
    text: str, choices: tuple[str, ...], labels: tuple[str, ...], cut: bool, *, quick: bool = False
) -> Reading:
    folded = Folded(text)
    start = len(folded.text) - len(folded.text.lstrip())
    end = len(folded.text.rstrip())
    if start >= end:
        return Reading(None, None, NO_OPTION.rule)
    lexicon = lexicon_for(folded.text.isascii())
    count = len(choices) or len(labels)
    passage = Passage(
        folded, start, end, lexicon, choices, option_texts(choices), count, labels, cut
    )
    best: tuple[Ruling, list[Candidate]] | None = None
    for passage.start, passage.end in sections(passage):
        if is_another_question(passage):
            break
        passage.cut = cut and passage.end == end
        ruling, candidates = _read_section(passage, quick)
        if best is None or ruling.chosen or not best[0].chosen:
            best = ruling, candidates
        # Once the model has answered, whatever question follows is one that it made up.
        if any(each.weight >= Weight.PRESENTED for each in candidates):
            break
    return _reading(folded, *(best or (NO_OPTION, [])))


def _read_section(passage: Passage, quick: bool) -> tuple[Ruling, list[Candidate]]:
    """Inexact mentions are slow to find, so they are sought only where they could matter."""
    candidates = weigh(passage, find_mentions(passage, thorough=False))
    ruling = decide(passage, candidates)
    chosen = ruling.chosen
    if quick or (
        chosen
        and chosen.weight >= Weight.LEADING
        and (chosen.form == Form.LABEL or chosen.after in ("", ".", "\n", ".\n"))
        and chosen.after.lstrip(",")[:1] not in ("J", "K")
        and not has_second_thoughts(passage, chosen)
    ):
        return ruling, candidates
    candidates = weigh(passage, find_mentions(passage, thorough=True))
    return decide(passage, candidates), candidates


def _reading(folded: Folded, ruling: Ruling, candidates: list[Candidate]) -> Reading:
    chosen, rule, confidence = ruling
    if len(candidates) >= KEPT and any(each.option != candidates[0].option for each in candidates):
        confidence = min(confidence, 0.5)
    mentions = []
    for each in candidates[-_MOST_CANDIDATES:]:
        mentions.append(Mention(each.option, folded.span(each.start, each.end)))
        if each.rival:
            mentions.append(Mention(each.rival[0], folded.span(*each.rival[1:])))
    if chosen is None:
        return Reading(None, None, rule, False, confidence, tuple(mentions))
    mention = Mention(chosen.option, folded.span(chosen.start, chosen.end))
    if mention not in mentions:
        mentions.insert(0, mention)
    ambiguous = confidence < DOUBTFUL
    return Reading(chosen.option, mention.span, rule, ambiguous, confidence, tuple(mentions))
