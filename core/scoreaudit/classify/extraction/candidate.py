"""What passes between the steps of extraction."""

from enum import IntEnum

import msgspec

from scoreaudit.classify.extraction.lexicon import Lexicon
from scoreaudit.classify.extraction.normalise import Folded

# In characters. A reply this short has little room for mentions in passing.
SHORT_REPLY = 200


class Form(IntEnum):
    """How an option is named."""

    LABEL = 0
    POSITION = 1  # a number, an ordinal or the name of a letter
    TEXT = 2
    NEAR_TEXT = 3
    PART_OF_TEXT = 4


class Weight(IntEnum):
    """How strongly the words around a candidate commit the model to it."""

    REJECTED = 0  # "not B"
    NOISE = 1  # a letter or number that names nothing
    LISTED = 2  # one entry of a walk through the options
    PASSING = 3  # "one might think B"
    STRAY = 4  # a lone capital or a word of an option, in a short reply with nothing better
    NAMED = 5  # "option B concerns ..."
    SUPPOSED = 6  # "if so, the answer is B"
    PRESENTED = 7  # "the capital is Paris"
    CONCLUDED = 8  # "so it is Paris"
    ENDORSED = 9  # "B is correct"
    LEADING = 10  # "B. Paris" opens the reply
    STATED = 11  # "the answer is B"
    FINAL = 12  # "final answer: B"


class Candidate(msgspec.Struct, gc=False):
    """A possible mention of an option. Offsets are into the folded text."""

    option: int
    start: int
    end: int
    form: Form
    # Where it ends, counting the option's text after a label.
    reach: int
    # Set off as a label is, by brackets, emphasis or a following stop.
    marked: bool = False
    with_text: bool = False
    # First on its line.
    heads_line: bool = False
    # Why even a firm statement of it would need a second look.
    doubt: str = ""
    # The option, start and end of a text that contradicts this label.
    rival: tuple[int, int, int] | None = None
    weight: Weight = Weight.NOISE
    # Given together with another option, as in "A or B".
    joined: bool = False
    # The roles of the words on each side, within the sentence.
    before: str = ""
    after: str = ""


class Passage(msgspec.Struct, gc=False):
    """The part of a reply that is being read, and what is known of its question."""

    folded: Folded
    start: int
    end: int
    lexicon: Lexicon
    choices: tuple[str, ...]
    # The folded choices; empty where a choice has no text of its own.
    texts: tuple[str, ...]
    # 0 when unknown.
    count: int
    labels: tuple[str, ...]
    cut: bool

    def roles(self, start: int, end: int) -> str:
        return self.lexicon.roles(self.folded.text[start:end])
