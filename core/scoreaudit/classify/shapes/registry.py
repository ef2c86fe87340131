"""Every reply shape. A reader returns None for a body that is not its own."""

from collections.abc import Callable

from scoreaudit.classify.loose_json import Object
from scoreaudit.classify.shapes import anthropic, bedrock, chat, gemini, ollama, responses
from scoreaudit.classify.shapes.reply import Reply

Shape = Callable[[Object], Reply | None]

SHAPES: tuple[Shape, ...] = (
    chat.read,
    anthropic.read,
    responses.read,
    gemini.read,
    bedrock.read,
    ollama.read,
    chat.read_dashscope,
)
# Most APIs stream small replies of their usual shape; these have events of their own.
EVENT_SHAPES: tuple[Shape, ...] = (anthropic.read_event, responses.read_event, *SHAPES)


def read_reply(body: Object, shapes: tuple[Shape, ...] = SHAPES) -> Reply | None:
    for read in shapes:
        reply = read(body)
        if reply is not None:
            return reply
    return None
