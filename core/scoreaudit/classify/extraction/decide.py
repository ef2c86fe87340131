"""Chooses among weighed candidates, or abstains."""

import re
from itertools import pairwise
from typing import NamedTuple

import msgspec

from scoreaudit.classify.extraction.candidate import SHORT_REPLY, Candidate, Form, Passage, Weight
from scoreaudit.classify.extraction.labels import ASSUMED_COUNT, find_labels
from scoreaudit.classify.extraction.weigh import weigh


class Ruling(NamedTuple):
    chosen: Candidate | None
    rule: str
    confidence: float


# A reading with less confidence than this is flagged for review.
DOUBTFUL = 0.65

NO_OPTION = Ruling(None, "no option named", 0.9)
_SEVERAL = Ruling(None, "several options named", 0.7)
_DECLINED = Ruling(None, "declined to answer", 0.9)
_UNFINISHED = Ruling(None, "cut before an answer", 0.85)
_WITHDRAWN = Ruling(None, "answer withdrawn", 0.7)
_OUT_OF_RANGE = Ruling(None, "no such option", 0.7)
_UNCHOSEN = Ruling(None, "options discussed, none chosen", 0.66)

RULES = {
    Weight.FINAL: ("final answer", 0.99),
    Weight.STATED: ("stated answer", 0.98),
    Weight.LEADING: ("leading answer", 0.96),
    Weight.ENDORSED: ("called correct", 0.9),
    Weight.CONCLUDED: ("conclusion", 0.85),
    Weight.PRESENTED: ("given as the answer", 0.8),
    Weight.SUPPOSED: ("conditional answer", 0.5),
}
_NEARBY = 300
_BARE_VERDICT = re.compile("[I:]?G(?!w)").match
_CORRECTS = re.compile("[RQ]|[.,\n-]N[,.]|[.,\n-]NI?$|B[IOZ]*$|,GI*$|[.,][IW]*W[.,]")


def decide(passage: Passage, candidates: list[Candidate]) -> Ruling:
    floor = Weight.LEADING if passage.cut else Weight.PRESENTED
    if any(each.weight >= floor for each in candidates):
        ruling = _from_claims(passage, candidates)
    elif passage.cut:
        return _UNFINISHED
    else:
        ruling = _from_names(passage, candidates)
    chosen = ruling.chosen
    if chosen and chosen.weight < Weight.ENDORSED and _states_a_missing_option(passage):
        return _OUT_OF_RANGE
    if chosen and chosen.doubt and not any(_confirms(each, chosen) for each in candidates):
        return Ruling(chosen, chosen.doubt, min(ruling.confidence, 0.4 if chosen.rival else 0.55))
    return ruling


def has_second_thoughts(passage: Passage, chosen: Candidate) -> bool:
    rest = passage.folded.text[chosen.reach : passage.end]
    return len(rest) > 3 and passage.lexicon.has_second_thoughts(rest)


def _states_a_missing_option(passage: Passage) -> bool:
    """As in "The answer is E" of four options, after which the rest is not the choice."""
    if not 0 < passage.count < ASSUMED_COUNT:
        return False
    wider = msgspec.structs.replace(passage, count=passage.count + 2)
    beyond = [each for each in find_labels(wider) if each.option >= passage.count]
    return any(each.weight >= Weight.STATED for each in weigh(wider, beyond))


def _confirms(other: Candidate, chosen: Candidate) -> bool:
    firm = other.weight >= Weight.ENDORSED and not other.doubt
    return firm and other.option == chosen.option and not chosen.rival


def _from_claims(passage: Passage, candidates: list[Candidate]) -> Ruling:
    """Follows the claims in order: a firmer one, or one after a correction, takes over."""
    claims = [each for each in candidates if each.weight >= Weight.PRESENTED]
    held, contest = claims[0], ""
    for previous, claim in pairwise(claims):
        if claim.option == held.option and not (claim.joined or held.joined):
            if _firmness(claim) >= _firmness(held):
                held, contest = claim, "" if claim.weight > held.weight else contest
        elif not (claim.joined and previous.joined and claim.weight == previous.weight):
            held, contest = _contest(passage, held, claim, contest)
    if held.joined or contest == _SEVERAL.rule:
        return _SEVERAL
    if contest and contest != "corrected answer":
        if len({each.option for each in claims if each.weight == held.weight}) > 2:
            return _SEVERAL
        return Ruling(held, contest, 0.45)
    return _check(passage, held, candidates, corrected=bool(contest))


def _firmness(claim: Candidate) -> tuple[bool, int]:
    """Of two claims for one option, a firm label is better evidence than any text."""
    return claim.form == Form.LABEL and claim.weight >= Weight.LEADING, claim.weight


def _contest(
    passage: Passage, held: Candidate, claim: Candidate, contest: str
) -> tuple[Candidate, str]:
    """Which of two claims stands, and what remains in question."""
    gap = passage.roles(max(held.reach, claim.start - _NEARBY), claim.start)
    firm = claim.weight >= Weight.ENDORSED
    if _CORRECTS.search(gap) and not claim.joined and _may_correct(held, claim, gap):
        return claim, "corrected answer"
    same_sentence = not re.search("[.\n]", gap)
    if "L" in claim.before + claim.after[:4] and (firm or "G" in claim.before[-2:]):
        if same_sentence or held.weight <= Weight.ENDORSED:
            return held, _SEVERAL.rule
        if claim.weight < Weight.FINAL:
            return held, "answers conflict"
    if held.joined and claim.weight >= Weight.CONCLUDED and not claim.joined:
        return claim, "" if firm or "T" in claim.before else "answers conflict"
    if held.weight == Weight.PRESENTED and not held.before and "B" in claim.before:
        return claim, ""
    if claim.weight > held.weight:
        undisputed = held.weight < Weight.LEADING or claim.weight == Weight.FINAL
        return claim, "" if undisputed else "answers conflict"
    if claim.weight < held.weight:
        concludes = claim.weight == Weight.CONCLUDED and "T" in claim.before
        disputes = firm or (concludes and claim.form == Form.LABEL)
        explains = claim.joined or (
            claim.weight == Weight.ENDORSED and not _BARE_VERDICT(claim.after)
        )
        return held, "answers conflict" if disputes and not explains else contest
    if claim.weight == Weight.ENDORSED or (firm and same_sentence):
        return claim, _SEVERAL.rule
    if claim.joined and not firm:
        return held, contest
    # "The answer would be C in another case" is qualified, where the earlier claim was not.
    qualified = claim.after.startswith("w") and not held.after.startswith("w")
    return (held if claim.weight == Weight.LEADING or qualified else claim), "answers conflict"


def _may_correct(held: Candidate, claim: Candidate, gap: str) -> bool:
    """A weak claim overturns a firm one only right after the words that take it back."""
    if claim.weight >= Weight.STATED or (claim.weight >= held.weight and "R" in gap):
        return True
    if re.search("[RQ][^.\n]{0,8}$|[RQ][^w]*$|[.,\n-]N[,.][^w]*$", gap):
        return claim.form <= Form.POSITION or claim.after[:1] in ("", ".", "\n", ",")
    if "Q" in gap or ("R" in gap and claim.weight >= Weight.CONCLUDED):
        return claim.form <= Form.POSITION or "T" in claim.before or "Q" in gap
    return re.fullmatch("[.,\n]*N?,?BO?", gap) is not None and claim.after[:1] in ".,\n"


def _check(
    passage: Passage, held: Candidate, candidates: list[Candidate], *, corrected: bool
) -> Ruling:
    """Looks at what follows the claim that stands."""
    rule, confidence = ("corrected answer", 0.8) if corrected else RULES[held.weight]
    later = [each for each in candidates if each.start > held.start]
    denials = [e for e in later if e.option == held.option and e.weight == Weight.REJECTED]
    if has_second_thoughts(passage, held):
        reaffirmed = [each for each in later if each.option == held.option]
        since = max([held.reach, *(e.reach for e in reaffirmed if e.weight >= Weight.PRESENTED)])
        rest = passage.roles(since, passage.end)
        rivals = [e for e in later if e.option != held.option and e.weight >= Weight.NAMED]
        if "Q" in rest or ("R" in rest and denials):
            if len({each.option for each in rivals}) == 1:
                return Ruling(rivals[-1], "corrected answer", 0.55)
            return _WITHDRAWN
        if re.search("[.\n,]R", rest) and (passage.cut or rivals or "U" in rest):
            return Ruling(held, "answer reconsidered", 0.5)
    if any(each.form == held.form for each in denials) and held.weight < Weight.STATED:
        return Ruling(held, "answer also rejected", 0.4)
    if held.weight < Weight.ENDORSED:
        return _check_weak(passage, held, candidates, Ruling(held, rule, confidence))
    if "M" in held.before[-4:] and "N" not in held.before:
        return Ruling(held, "hedged answer", 0.6)
    if held.weight == Weight.LEADING and "U" in held.after and not held.with_text:
        return Ruling(held, "hedged answer", 0.5)
    if later and later[-1].option != held.option and _closes_the_reply(passage, later[-1]):
        if re.search("[BR]", later[-1].before) and later[-1].weight >= Weight.PRESENTED:
            return Ruling(later[-1], "answers conflict", 0.45)
        return Ruling(held, "answers conflict", 0.5)
    if later and _adds_another(passage, held, later):
        return Ruling(held, "other options also named", 0.5)
    return Ruling(held, rule, confidence)


def _closes_the_reply(passage: Passage, label: Candidate) -> bool:
    """A reply that ends on a label may be correcting itself in words that no table has."""
    offered = label.weight == Weight.STRAY or label.weight >= Weight.PRESENTED
    is_last = passage.end - label.reach < 5 and not label.joined
    return offered and is_last and label.form == Form.LABEL


def _adds_another(passage: Passage, held: Candidate, later: list[Candidate]) -> bool:
    """As in "A (for the first case) and C (for the second)", or a label on the very next line."""
    other = next((each for each in later if each.option != held.option), None)
    if other is None or other.form != Form.LABEL or other.weight < Weight.NAMED:
        return False
    between = passage.folded.text[held.reach : other.start]
    if other.heads_line:
        return held.heads_line and other.weight >= Weight.PRESENTED and between.count("\n") == 1
    added = other.before.rstrip("O").endswith(("J", "K")) and other.after[:1] != "I"
    return added and not re.search("[.\nY]", passage.lexicon.roles(between))


def _check_weak(
    passage: Passage, held: Candidate, candidates: list[Candidate], ruling: Ruling
) -> Ruling:
    """A claim that no word marks as the answer may be only a step or an aside."""
    is_text = held.form >= Form.TEXT
    if "U" in passage.roles(held.reach, min(passage.end, held.reach + _NEARBY)):
        return _DECLINED if is_text else Ruling(held, "hedged answer", 0.45)
    if _breaks_off(passage, held):
        opens_a_walk = held.option == 0 and held.heads_line and held.weight == Weight.PRESENTED
        return _UNFINISHED if is_text or opens_a_walk else Ruling(held, ruling.rule, 0.55)
    others = [e for e in candidates if e.option != held.option and e.weight >= Weight.NAMED]
    if is_text and any(each.start > held.start for each in others):
        return Ruling(held, "other options also named", 0.5)
    if "M" in held.before and "N" not in held.before:
        return Ruling(held, "hedged answer", 0.6)
    far_from_ends = min(held.start - passage.start, passage.end - held.reach) > SHORT_REPLY
    return Ruling(held, ruling.rule, 0.6) if far_from_ends else ruling


def _breaks_off(passage: Passage, last: Candidate) -> bool:
    """Whether the reply goes on after `last`, and stops in the middle of a sentence."""
    text = passage.folded.text
    tail = text[max(last.reach, passage.end - _NEARBY) : passage.end].rstrip()
    ending = passage.lexicon.roles(tail)
    if not ending or tail[-1] in '.!?)]}"':
        return False
    if ending[-1] in "I:=,JTYAC-" or tail.rpartition(" ")[2] in passage.lexicon.dangling:
        return True
    # One who punctuates has finished only at a full stop.
    punctuates = re.search(
        "[.:]", passage.roles(max(passage.start, last.start - _NEARBY), last.start)
    )
    long = passage.end - passage.start > SHORT_REPLY // 2
    return ending[-1] == "w" and len(ending) > (2 if punctuates else 6 if long else _NEARBY)


def _from_names(passage: Passage, candidates: list[Candidate]) -> Ruling:
    """Nothing is claimed, so an option wins only as the one that is left."""
    start, end = passage.start, passage.end
    opening = passage.roles(start, min(end, start + _NEARBY))
    closing = passage.roles(end - _NEARBY, end) if end - start > _NEARBY else ""
    supposed = any(each.weight == Weight.SUPPOSED and each.marked for each in candidates)
    if ("U" in opening or "U" in closing) and not supposed:
        return _DECLINED
    if not candidates:
        return NO_OPTION
    rejected = {each.option for each in candidates if each.weight == Weight.REJECTED}
    standing = [each for each in candidates if each.option not in rejected]
    if not supposed and _breaks_off(passage, candidates[-1]):
        return _UNFINISHED
    if passage.count > 1 and len(rejected) == passage.count - 1:
        if standing:
            return Ruling(standing[-1], "the others are rejected", 0.8)
        (option,) = set(range(passage.count)) - rejected
        first, last = candidates[0].start, candidates[-1].reach
        return Ruling(Candidate(option, first, last, Form.TEXT, last), "by elimination", 0.6)
    best = max((each.weight for each in standing), default=Weight.NOISE)
    leaders = [each for each in standing if each.weight == best]
    # What follows "because" explains a choice rather than makes one.
    reasons = [each for each in leaders if "Y" in each.before[1:]]
    if 0 < len(reasons) < len(leaders):
        leaders = [each for each in leaders if each not in reasons]
    if best < Weight.STRAY and not (best == Weight.LISTED and len(rejected) > 1):
        return _UNCHOSEN
    if len({each.option for each in leaders}) > 1 or leaders[-1].joined:
        return _SEVERAL
    if best == Weight.SUPPOSED:
        return Ruling(leaders[-1], *RULES[best])
    plain = best == Weight.NAMED and end - start <= SHORT_REPLY and "?" not in opening
    plain = plain and (opening.endswith(".") or len(leaders[-1].after) < 6)
    plain = plain and not reasons and "N" not in leaders[-1].before + leaders[-1].after[:2]
    plain = plain and not any(each.weight in (Weight.LISTED, Weight.STRAY) for each in standing)
    return Ruling(leaders[-1], "only option named", 0.7 if plain else 0.5)
