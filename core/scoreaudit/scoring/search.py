"""The filter terms that need a record's text: free text, and scripts that the index lacks."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from scoreaudit.classify.exchange import classify
from scoreaudit.classify.folding import fold
from scoreaudit.classify.results import Classification
from scoreaudit.classify.scripts import script_share
from scoreaudit.records.attempt import Attempt
from scoreaudit.scoring.filters import Term
from scoreaudit.scoring.terms import compare


class _Texts:
    """A record's texts, each worked out only if a term gets that far."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt

    @cached_property
    def found(self) -> Classification:
        return classify(self._attempt)

    @cached_property
    def sent(self) -> str:
        attempt = self._attempt
        parts = (attempt.question, attempt.prompt_text, attempt.response, attempt.error)
        return fold("\n".join(filter(None, parts)))

    @cached_property
    def received(self) -> str:
        # A reply's JSON keys are not its text, but an error body is all that there is to search.
        if not self._attempt.body:
            return ""
        body = "" if self.found.outcome.observable else self._attempt.body
        return fold(f"{self.found.text}\n{self.found.message}\n{body}")


def matcher(terms: list[Term]) -> Callable[[Attempt], bool]:
    tests = [(_share_test(t) if t.key else _text_test(t), t.negated) for t in terms]

    def matches(attempt: Attempt) -> bool:
        texts = _Texts(attempt)
        return all(test(texts) != negated for test, negated in tests)

    return matches


def _text_test(term: Term) -> Callable[[_Texts], bool]:
    needles = [fold(value) for value in term.values]
    return lambda texts: any(n in texts.sent or n in texts.received for n in needles)


def _share_test(term: Term) -> Callable[[_Texts], bool]:
    part, _, script = term.key.rpartition(".")

    def test(texts: _Texts) -> bool:
        share = script_share(texts.found.reasoning if part else texts.found.text, script)
        return bool(compare(np.array([math.nan if share is None else share]), term)[0])

    return test
