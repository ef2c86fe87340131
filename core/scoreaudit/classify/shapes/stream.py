"""A stored stream: server-sent events, JSON Lines, or an array of chunks."""

from scoreaudit.classify.loose_json import Object, as_object, as_objects, parse
from scoreaudit.classify.shapes.registry import EVENT_SHAPES, read_reply
from scoreaudit.classify.shapes.reply import UNFINISHED, Reply

_LATEST = ("stop", "input_tokens", "output_tokens", "reasoning_tokens", "notice", "budget")


def stream_events(body: str) -> list[Object]:
    """The events in a body; none when it is no stream."""
    body = body.lstrip()
    lines = body.split("\n")
    if body.startswith(("data:", "event:", "id:", ":")):
        return as_objects([parse(line[5:]) for line in lines if line.startswith("data:")])
    if body.startswith("["):
        return as_objects(parse(body))
    if type(parse(lines[0])) is dict:
        return as_objects([parse(line) for line in lines])
    return []


def error_event(events: list[Object]) -> Object | None:
    for event in events:
        for holder in (event, as_object(event.get("response"))):
            if holder.get("error") or holder.get("type") == "error":
                return holder
    return None


def join_events(events: list[Object], body: str) -> Reply | None:
    parts = [part for event in events if (part := read_reply(event, EVENT_SHAPES))]
    if not parts:
        return None
    reply = Reply(
        text="".join(part.text for part in parts),
        reasoning="".join(part.reasoning for part in parts),
        refusal="".join(part.refusal for part in parts),
    )
    for part in parts:
        for field in _LATEST:
            if value := getattr(part, field):
                setattr(reply, field, value)
    if reply.stop is None and not body.rstrip().endswith("[DONE]"):
        reply.stop = UNFINISHED
    return reply
