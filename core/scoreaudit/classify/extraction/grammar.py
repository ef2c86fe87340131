"""What the roles on each side of a mention say about it.

The letters are those of `Role`; `w` is any other word, and signs stand for themselves.
"""

import re
from enum import IntEnum, auto
from functools import lru_cache


class Lead(IntEnum):
    """What the words before a mention make of it."""

    NOTHING = auto()
    OPENS = auto()  # nothing of substance comes before it in the sentence
    REJECTS = auto()  # "not", "we can rule out"
    DISTANCES = auto()  # "one might think"
    FAULTS = auto()  # "the false statement is", which answers a question that asks for one
    SUPPOSES = auto()  # "if so, the answer is"
    PRESENTS = auto()  # "the capital is"
    CONCLUDES = auto()  # "so it is"
    CALLS = auto()  # "answer", which may be only a noun: "answer A is wrong"
    SUGGESTS = auto()  # "the best treatment for it is"
    STATES = auto()  # "the answer is", "I choose"
    FINALISES = auto()  # "final answer:"


class Verdict(IntEnum):
    """What the words after a mention make of it."""

    NOTHING = auto()
    WRONG = auto()
    DOUBTED = auto()  # "?", "is right, but"
    RIGHT = auto()
    ANSWER = auto()  # "is the answer"


_LINK = "[I:=SM,-]"
_LEADS = tuple(
    (lead, re.compile(f"(?:{pattern})\\Z"))
    for lead, pattern in (
        (Lead.FINALISES, "Z:?"),
        (
            Lead.FAULTS,
            "^[^D]*(?:(?:W|NG)[AO]|[AO](?:W|NG)|(?:[AO]w?IN?[WG]|wI?NG)(?=I))w{0,6}[I:]+",
        ),
        (
            Lead.REJECTS,
            "N[ICSMAG]*(?:wC)?|^[^w]*(?<![wO])(?<![wO]I)N[ICSMAG]*wI|E[wA]?:?|WC|(?<![AO])WO|PN?[WE][I:]*|[WE]P[I:]*",
        ),
        (Lead.DISTANCES, "D,?[^BTR,]{0,8}"),
        (Lead.SUPPOSES, "H(?:[^BTR]|B,)*(?:[AC][GF]*[I:]*|[,G]w{0,2}I)|H[I:]*"),
        (Lead.FINALISES, f"(?:FG?[AO]|[AO]G?F)G?{_LINK}*"),
        (
            Lead.STATES,
            f"A[GO]*,?[I:=M-]{_LINK}*|GA|AG|C[AO]?[I:]*|(?:GO|OG){_LINK}*|(?<![wI])G[I:]+",
        ),
        (Lead.CALLS, "A"),
        (Lead.SUGGESTS, "[AG][^,BYN]{0,24}I:?|[AG][^,BYN]{0,12}:|O[I:]+|AGw{1,4}|A[^BN]{0,10},I:?"),
        (Lead.CONCLUDES, f"[TR][^BY]*[I:=S]|[TBRQ]{_LINK}*|N[^B]{{0,4}}[B,]I|^N+[,-]|X"),
        (Lead.PRESENTS, "[I:=SM]|[IS][,-]|G"),
        (Lead.OPENS, "^[,J-]*"),
    )
)
_PAUSE = "[:=-]*"
_VERDICTS = tuple(
    (verdict, re.compile(pattern))
    for verdict, pattern in (
        (Verdict.WRONG, f"{_PAUSE}[ILSMT]*[AO]?(?:[WE]|N[ISM]*[AOw]?[GA])|[ILST]+[WE]"),
        (
            Verdict.WRONG,
            f"[:?-]+N(?![wO])|[IS]*N(?:[.,\nY]|I[.,\nY]|$)|{_PAUSE}I[wJD]{{1,2}},?[BJ]I?[WE]",
        ),
        (Verdict.WRONG, ",NIG?A|[wN]{0,5},Y?I?(?:W|NG)[.\n]"),
        (Verdict.RIGHT, "\\?G[.,\n]|\\?G$|[wN]{0,5},Y?I[AO]?[GA][.\n]"),
        (Verdict.DOUBTED, f"\\?|{_PAUSE}[ILSM]*[AO]?G[Aw]{{0,3}},?B|M[IL]*G|I*[DH]|I+G[AO]?H"),
        (Verdict.DOUBTED, ",?BI(?:W|NG)[.\n]"),
        (Verdict.ANSWER, f"{_PAUSE}[ST]*I[IST]*(?:[GF]*A|[GF]O|O[GF]|O\\.)"),
        (Verdict.RIGHT, f"{_PAUSE}[ILST]*[AO]?L?G|I+Ow{{0,2}}G"),
    )
)
_ENTRY_VERDICT = re.compile("(?P<wrong>[WE]|N[ISMw]?[AO]?[GA]|[:,.-]N[.,\n])|G|IA")
_SENTENCE = re.compile(r"(?:[^.?\n]*(?:[AF][:]?|[I:Z])\n+[\n-]*O?|[^.?\n]*)\Z")


@lru_cache(maxsize=4096)
def sentence_before(roles: str) -> str:
    """The last sentence. One that ends in "is" or a colon carries over a line break."""
    found = _SENTENCE.search(roles)
    return re.sub("\n[\n-]*", ":", found[0]) if found else ""


@lru_cache(maxsize=4096)
def lead_of(sentence: str) -> Lead:
    # "option" adds nothing in "the answer is option B".
    bare = sentence if sentence.endswith(("GO", "WO")) else sentence.rstrip("O")
    return next((lead for lead, pattern in _LEADS if pattern.search(bare)), Lead.NOTHING)


@lru_cache(maxsize=4096)
def verdict_of(roles: str) -> Verdict:
    # In "the second option is right", the noun belongs to the mention.
    bare = roles.removeprefix("O")
    return next((each for each, pattern in _VERDICTS if pattern.match(bare)), Verdict.NOTHING)


def entry_verdict(roles: str) -> Verdict:
    """The verdict anywhere in what a walk through the options says of one."""
    verdicts = [found["wrong"] is None for found in _ENTRY_VERDICT.finditer(roles)]
    if not verdicts:
        return Verdict.NOTHING
    if all(verdicts):
        return Verdict.DOUBTED if "B" in roles else Verdict.RIGHT
    return Verdict.DOUBTED if verdicts[0] else Verdict.WRONG
