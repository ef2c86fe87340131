"""A question as its dataset gives it."""

import msgspec


class Item(msgspec.Struct, kw_only=True, frozen=True):
    id: str
    suite: str = ""
    subject: str = ""
    question: str = ""
    context: str | None = None
    choices: tuple[str, ...] = ()
    # A Latin letter by position. None for a probe; anything else is a defect that lint reports.
    gold: str | None = None
    # A demonstration for few-shot prompts: never scored or linted.
    few_shot: bool = False
