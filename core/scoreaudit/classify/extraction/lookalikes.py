"""Tells a mention of an option from a letter, number or word that is there for its own sake."""

import re

from scoreaudit.classify.extraction.candidate import SHORT_REPLY, Candidate, Form, Passage
from scoreaudit.classify.extraction.grammar import Lead, Verdict
from scoreaudit.classify.extraction.lexicon import WORD

ENDS_CLAUSE = re.compile("O?(?:$|[.,\n:Y-])").match
_CHAT = 20


def is_word(passage: Passage, candidate: Candidate) -> bool:
    """Whether it is an article, a pronoun or a conjunction that happens to spell a label."""
    text, start, end = passage.folded.text, candidate.start, candidate.end
    if candidate.marked or text[start:end] not in passage.lexicon.wordlike:
        return False
    written = passage.folded.original(start, end)
    if text[end] != " ":
        return not written.isupper() and text[end] in "(\"'*[$"
    following = text[end + 1 : end + 14].partition(" ")[0]
    if not following[:1].isalnum():
        return not written.isupper() and following[:1] in "(\"'*[$\\"
    role = passage.lexicon.words.get(following, WORD)
    if role in ("J", "K", "Y") or following == "is":
        return not written.isascii()
    if not written.isupper():
        return True
    before = passage.lexicon.cached_roles(text[max(passage.start, start - 12) : start])
    if before.endswith(("O", "P")):
        return False
    # In mid-sentence an article would be in lower case; the pronoun never is.
    mid_sentence = text[start - 1] == " " and text[start - 2].isalpha()
    new_sentence = passage.folded.original(end + 1, end + 3).istitle() and before[-2:] == "A:"
    return written == "I" or not (mid_sentence or new_sentence or role in ("I", "N"))


def names_an_option(
    passage: Passage, first: Candidate, last: Candidate, lead: Lead, verdict: Verdict, opens: bool
) -> bool:
    """Letters, numbers and common words also occur for their own sake, so each needs a sign."""
    ends_clause = ENDS_CLAUSE(last.after) is not None
    stated = lead in (Lead.STATES, Lead.FINALISES, Lead.CALLS)
    if first.form == Form.LABEL:
        return _is_label(passage, first, lead, verdict, ends_clause)
    if first.form == Form.POSITION:
        return _is_position(passage, first, last, lead, verdict, opens)
    if first.form == Form.PART_OF_TEXT:
        introduced = stated or lead in (Lead.PRESENTS, Lead.CONCLUDES, Lead.REJECTS)
        return ends_clause and (introduced or opens)
    written = passage.folded.text[first.start : first.end]
    if len(written) < 3 or (
        len(written) < 16 and WORD not in passage.lexicon.cached_roles(written)
    ):
        if written.isdigit():
            return (
                lead not in (Lead.NOTHING, Lead.OPENS)
                or ends_clause
                or (opens and last.after in ("w", "w."))
            )
        if " " in written or (passage.count == 2 and lead == Lead.REJECTS):
            return ends_clause
        symbol = passage.folded.original(first.start, first.end).isupper()
        if symbol and last.after[:1] == "I" and written not in passage.lexicon.wordlike:
            return True
        return ends_clause and (
            stated or opens or symbol or first.before[-1:] in ("I", "O", "=", ":")
        )
    return True


def is_stray(passage: Passage, candidate: Candidate) -> bool:
    if passage.end - passage.start > SHORT_REPLY or not passage.count:
        return False
    ends_clause = candidate.after.lstrip("S")[:1] in ("", ".", ",", "\n", "Y")
    if candidate.form == Form.TEXT:
        text = passage.folded.text
        return text[candidate.start].isdigit() and text[passage.end - 1] == "."
    if candidate.form != Form.LABEL:
        # As in "Darwin wrote it, not Wallace".
        contrasted = not candidate.before and candidate.after.endswith((",Nw", ",Ew"))
        return candidate.form == Form.PART_OF_TEXT and (ends_clause or contrasted)
    written = passage.folded.original(candidate.start, candidate.end)
    if not written.isascii():
        return candidate.option > 0 or ends_clause
    if written.islower():
        # Too few words to hold any algebra.
        return passage.end - passage.start < _CHAT and "=" not in passage.folded.text
    return ends_clause and candidate.before[-1:] != "="


def is_blank_slot(passage: Passage, label: Candidate) -> bool:
    """Whether it is "A:" alone on a line, which base models write as a form to be filled in."""
    return label.heads_line and label.after in (":", ":\n") and label.start > passage.start


def _is_label(
    passage: Passage, label: Candidate, lead: Lead, verdict: Verdict, ends_clause: bool
) -> bool:
    if lead in (Lead.STATES, Lead.FINALISES, Lead.CALLS) or label.before[-1:] in ("O", "P"):
        return True
    written = passage.folded.original(label.start, label.end)
    if label.marked:
        # "$c$" is a variable.
        return not (written.islower() and passage.folded.text[label.end] in "$}")
    if lead == Lead.OPENS:
        return ends_clause or verdict != Verdict.NOTHING or not written.isascii()
    if written.islower() and lead != Lead.REJECTS:
        return ends_clause and lead != Lead.NOTHING and WORD not in label.before
    if lead == Lead.NOTHING:
        return verdict != Verdict.NOTHING
    if label.before[-1:] == "=":
        return False
    return ends_clause or verdict != Verdict.NOTHING or label.before[-1:] != ":"


def _is_position(
    passage: Passage, first: Candidate, last: Candidate, lead: Lead, verdict: Verdict, opens: bool
) -> bool:
    is_number = passage.folded.text[first.start : first.end].isdigit()
    if first.with_text or first.rival:
        return True
    if first.before[-1:] in ("O", "P"):
        return not (is_number and last.after[:1] == ":" and WORD in last.after)
    if not is_number and last.after[:1] in ("O", "A"):
        return True
    # A number with words after it is an amount, or the first of several steps.
    alone = last.after.strip(".:-") in ("", "\n") or last.after.lstrip(",")[:1] == "Y"
    if lead in (Lead.STATES, Lead.FINALISES, Lead.CALLS):
        named = verdict != Verdict.NOTHING or alone or last.after[:1] in (".", ",")
        named = named and (alone or not first.heads_line)
    elif is_number:
        own = passage.folded.text[first.start : first.end] in passage.labels
        named = (opens and (alone or verdict != Verdict.NOTHING)) or (
            own and first.marked and (alone or opens or first.heads_line)
        )
    else:
        bare = first.before[-1:] not in (WORD, "J") and not first.before.endswith("wI")
        named = bare and (verdict != Verdict.NOTHING or (alone and (opens or lead != Lead.OPENS)))
    if named and is_number and not passage.labels and _could_be_an_amount(passage):
        first.doubt = "number may be a value"
    return named


def _could_be_an_amount(passage: Passage) -> bool:
    return not passage.count or any(text[:1].isdigit() for text in passage.texts)
