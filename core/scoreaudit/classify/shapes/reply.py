"""A reply, whichever API it came from."""

from typing import Any

import msgspec

from scoreaudit.classify.loose_json import as_object, as_text

# The stop reason given to a reply that ends before the server says that it is done.
UNFINISHED = "unfinished"

_TEXT_PARTS = (None, "text", "output_text")


class Reply(msgspec.Struct, gc=False):
    text: str = ""
    reasoning: str = ""
    # In the provider's words.
    stop: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    # The model's own refusal, where the API has a field for it.
    refusal: str = ""
    # What the provider says about a block.
    notice: str = ""
    # The text is all that the model wrote, although a filter stopped its delivery.
    whole: bool = False
    # The output budget, where the reply repeats it.
    budget: int | None = None


def add_content(reply: Reply, content: Any) -> None:
    """Adds a message's content: a string, or typed parts of text, thinking and refusal."""
    for part in content if type(content) is list else [content]:
        if type(part) is str:
            reply.text += part
            continue
        part = as_object(part)
        kind = part.get("type")
        if kind in _TEXT_PARTS:
            reply.text += as_text(part.get("text"))
        elif kind in ("thinking", "reasoning"):
            reply.reasoning += joined_text(part.get(kind) or part.get("text"))
        elif kind == "refusal":
            reply.refusal += as_text(part.get("refusal"))


def joined_text(value: Any) -> str:
    """A string, or the `text` of each part in a list."""
    if type(value) is list:
        return "".join(as_text(part) or as_text(as_object(part).get("text")) for part in value)
    return as_text(value)
