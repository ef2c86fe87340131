"""Weighs each candidate by the words around it."""

import re
from itertools import pairwise

from scoreaudit.classify.extraction.candidate import Candidate, Form, Passage, Weight
from scoreaudit.classify.extraction.grammar import (
    Lead,
    Verdict,
    lead_of,
    sentence_before,
    verdict_of,
)
from scoreaudit.classify.extraction.lexicon import WORD
from scoreaudit.classify.extraction.lookalikes import (
    ENDS_CLAUSE,
    is_blank_slot,
    is_stray,
    is_word,
    names_an_option,
)
from scoreaudit.classify.extraction.walks import weigh_walks
from scoreaudit.records.labels import LATIN_LABELS

LOOK_BACK = 130
_LOOK_AHEAD = 56
_JOINS = re.compile("[,JK]*(?:[ML]+I?)?O?|,?[JK][MLIS]*[AO]?").fullmatch
# "A is right, and so is C"
_LIKEWISE = re.compile("wI?N?[GW],?J(?:TI|L)?O?").fullmatch
_HAS_WORD = re.compile(r"\w").search

_BY_LEAD = {
    Lead.REJECTS: Weight.REJECTED,
    Lead.DISTANCES: Weight.PASSING,
    Lead.FAULTS: Weight.SUPPOSED,
    Lead.SUPPOSES: Weight.SUPPOSED,
    Lead.PRESENTS: Weight.PRESENTED,
    Lead.CONCLUDES: Weight.CONCLUDED,
    Lead.SUGGESTS: Weight.CONCLUDED,
    Lead.CALLS: Weight.STATED,
    Lead.STATES: Weight.STATED,
    Lead.FINALISES: Weight.FINAL,
}
_BY_VERDICT = {Verdict.RIGHT: Weight.ENDORSED, Verdict.ANSWER: Weight.STATED}


def weigh(passage: Passage, candidates: list[Candidate]) -> list[Candidate]:
    """The candidates that do name an option, each with its weight."""
    candidates = [each for each in candidates if not is_word(passage, each)]
    for group in _groups(passage, candidates):
        _weigh_group(passage, group)
    for previous, candidate in pairwise(candidates):
        if _LIKEWISE(candidate.before) and candidate.after[:1] in ("", ".", "\n", "L"):
            candidate.weight = previous.weight
    named = [each for each in candidates if each.weight != Weight.NOISE]
    if len(named) > 1:
        weigh_walks(passage, named)
    return named


def _groups(passage: Passage, candidates: list[Candidate]) -> list[list[Candidate]]:
    """Reads the context of each, and gathers those that share one, as in "A, B or C"."""
    text, roles = passage.folded.text, passage.lexicon.cached_roles
    groups: list[list[Candidate]] = []
    previous: Candidate | None = None
    for at, candidate in enumerate(candidates):
        floor = previous.reach if previous else passage.start
        start = max(floor, candidate.start - LOOK_BACK)
        stop = text.rfind(". ", start, candidate.start)
        gap = roles(text[max(start, stop) : candidate.start])
        candidate.before = sentence_before(gap)
        if previous and start == floor and len(gap) == len(candidate.before):
            candidate.before = (
                previous.before[-12:] + WORD if "H" in previous.before else WORD
            ) + gap
        ceiling = candidates[at + 1].start if at + 1 < len(candidates) else passage.end
        candidate.after = roles(_rest_of_line(text, candidate.reach, ceiling))
        if candidate.form == Form.POSITION and candidate.after[:2] in ("PI", "P.", "P"):
            # "ثالث الخيارات", the third of the options, is one option.
            candidate.after = "O" + candidate.after[1:]
        if previous and start == floor and gap in ("E", "EO"):
            # In "C rather than A", the words bear on A alone.
            previous.after = ","
        if gap == "," and groups and _picks_from(groups[-1], candidate):
            candidate.before = "T"
            groups.append([candidate])
        elif previous and start == floor and _is_joined(groups[-1], candidate, gap):
            groups[-1].append(candidate)
        else:
            groups.append([candidate])
        previous = candidate
    return groups


def _rest_of_line(text: str, start: int, ceiling: int) -> str:
    rest = text[start : min(ceiling, start + _LOOK_AHEAD)]
    stop = rest.find("\n")
    if stop >= 0:
        return rest[: stop + 1]
    # A stand-in for whatever comes next, so that the clause does not seem to end here.
    return rest + " x" if text[ceiling] != "\n" and rest.rstrip(' ([*"')[-1:].isalpha() else rest


def _picks_from(group: list[Candidate], candidate: Candidate) -> bool:
    """As in "Between B and C, C"."""
    among = "P" in group[0].before[-2:] and 1 < len(group) <= len(LATIN_LABELS)
    return among and any(each.option == candidate.option for each in group)


def _is_joined(group: list[Candidate], candidate: Candidate, gap: str) -> bool:
    previous = group[-1]
    if not _JOINS(gap):
        return gap == "-" and candidate.start - previous.end == 1 and previous.form == Form.LABEL
    if "K" in gap or "," not in gap:
        return "I" not in gap or "K" in gap or "M" in gap
    # "The answer is B, and C is a distractor" is two clauses.
    head = group[0] if group[0].option == previous.option else previous
    opened = lead_of(head.before) not in (Lead.NOTHING, Lead.OPENS)
    return "I" not in gap and not (opened and candidate.after[:1] not in ("", *".,\nJKL"))


def _weigh_group(passage: Passage, group: list[Candidate]) -> None:
    first, last = group[0], group[-1]
    lead, verdict = lead_of(first.before), verdict_of(last.after)
    if first.before.endswith(("Nw", "NIw")) and _follows_a_preposition(passage, first):
        lead = Lead.REJECTS
    if len(group) == 1:
        first.weight = _weight(passage, first, first, lead, verdict)
        return
    if verdict == Verdict.WRONG and lead in (Lead.STATES, Lead.FINALISES):
        first.weight = _weight(passage, first, first, lead, Verdict.NOTHING)
        for candidate in group[1:]:
            candidate.weight = Weight.REJECTED
        return
    weight = _weight(passage, first, last, lead, verdict)
    if weight in (Weight.NOISE, Weight.STRAY) and (
        any(each.marked for each in group) or "P" in first.before[-2:]
    ):
        weight = Weight.NAMED
    if weight == Weight.PRESENTED and lead == Lead.OPENS and last.after.startswith(WORD):
        weight = Weight.NAMED
    if weight > Weight.LISTED and 2 < passage.count == len({each.option for each in group}):
        # Every option at once is an echo of the question or of its instruction.
        weight = Weight.LISTED
    several = any(one.option != other.option for one, other in pairwise(group))
    for candidate in group:
        candidate.weight, candidate.joined = weight, several


def _follows_a_preposition(passage: Passage, candidate: Candidate) -> bool:
    words = passage.folded.text[max(0, candidate.start - 12) : candidate.start].split()
    return bool(words) and words[-1] in passage.lexicon.dangling


def _weight(
    passage: Passage, first: Candidate, last: Candidate, lead: Lead, verdict: Verdict
) -> Weight:
    ends_clause = ENDS_CLAUSE(last.after) is not None
    opens_reply = lead == Lead.OPENS and _opens_reply(passage, first)
    if not names_an_option(passage, first, last, lead, verdict, opens_reply):
        return Weight.STRAY if is_stray(passage, first) else Weight.NOISE
    if is_blank_slot(passage, first):
        return Weight.LISTED
    if opens_reply and first.marked and not passage.texts and "I" not in last.after[:2]:
        # Without the options, "B) False" may well be a label and its text.
        verdict = Verdict.NOTHING if last.after.strip(":.-") in ("W", "N") else verdict
    weight = _BY_LEAD.get(lead, Weight.NAMED)
    if weight <= Weight.PASSING:
        return weight
    if lead == Lead.STATES and is_answer_field(passage, first.start, first.before):
        return Weight.FINAL
    if verdict == Verdict.WRONG and first.before.rstrip("O").endswith(("X", "PB")):
        # In "all but C are wrong", the verdict is on the others.
        return Weight.CONCLUDED
    outranks = lead in (Lead.STATES, Lead.FINALISES, Lead.FAULTS) and last.after[:1] != "?"
    if verdict == Verdict.WRONG and not outranks:
        return Weight.REJECTED
    if verdict == Verdict.DOUBTED and weight < Weight.FINAL:
        return Weight.SUPPOSED if weight >= Weight.STATED or opens_reply else Weight.PASSING
    if verdict in _BY_VERDICT and "H" not in first.before:
        is_label = first.form <= Form.POSITION
        if (
            is_label
            or verdict == Verdict.ANSWER
            or WORD not in last.after[:3]
            or ",I" in last.after
        ):
            return Weight.ENDORSED if lead == Lead.CALLS else max(weight, _BY_VERDICT[verdict])
    if first.form >= Form.TEXT:
        return _text_weight(first, weight, ends_clause, opens_reply, lead == Lead.OPENS)
    if opens_reply and (ends_clause or (first.marked and "O" not in first.before)):
        return Weight.LEADING
    if lead == Lead.OPENS and (first.heads_line or ends_clause) and (first.marked or ends_clause):
        return Weight.PRESENTED
    if lead == Lead.CALLS and not ends_clause:
        return Weight.PRESENTED
    introduced = first.before.rstrip("O").endswith(("I", ":"))
    if weight in (Weight.PRESENTED, Weight.CONCLUDED) and introduced:
        if first.with_text or lead == Lead.SUGGESTS or first.before.endswith("I:"):
            return Weight.LEADING if "I" in first.before[-3:] else Weight.CONCLUDED
    elif weight == Weight.CONCLUDED and not ends_clause and "T" not in first.before:
        return Weight.NAMED if last.after[:1] == "I" or not first.marked else weight
    return weight


def is_answer_field(passage: Passage, start: int, before: str) -> bool:
    """Whether it is the value of a key such as "answer", which outranks the other fields' prose."""
    return before.endswith("A:") and passage.folded.text.endswith(('": "', '":"'), 0, start)


def _text_weight(
    text: Candidate, weight: Weight, ends_clause: bool, opens_reply: bool, opens: bool
) -> Weight:
    if opens_reply and ends_clause:
        return Weight.LEADING
    if weight == Weight.NAMED:
        alone = opens and ends_clause and text.heads_line
        return Weight.PRESENTED if text.marked or alone or opens_reply else weight
    if not ends_clause and weight < Weight.STATED and text.before[-1:] not in ("I", "="):
        return Weight.NAMED
    return weight


def _opens_reply(passage: Passage, candidate: Candidate) -> bool:
    if candidate.start - passage.start > 60:
        return False
    opening = passage.folded.text[passage.start : candidate.start]
    return not _HAS_WORD(opening) or not passage.lexicon.cached_roles(opening).strip(".,\n-O")
