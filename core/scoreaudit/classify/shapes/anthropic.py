"""Anthropic Messages."""

from scoreaudit.classify.loose_json import Object, as_count, as_object, as_text
from scoreaudit.classify.shapes.reply import Reply, add_content

# `input_tokens` leaves out the part of the prompt that was cached.
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def read(body: Object) -> Reply | None:
    if "stop_reason" not in body and body.get("type") != "message":
        return None
    usage = as_object(body.get("usage"))
    details = as_object(body.get("stop_details"))
    reply = Reply(
        stop=as_text(body.get("stop_reason")) or None,
        input_tokens=sum(as_count(usage.get(name)) or 0 for name in _INPUT_COUNTS) or None,
        output_tokens=as_count(usage.get("output_tokens")),
        notice=as_text(details.get("explanation") or details.get("category")),
    )
    add_content(reply, body.get("content"))
    return reply


def read_event(event: Object) -> Reply | None:
    delta = as_object(event.get("delta"))
    match event.get("type"):
        case "message_start":
            return read(as_object(event.get("message")))
        case "content_block_delta":
            return Reply(as_text(delta.get("text")), as_text(delta.get("thinking")))
        case "message_delta":
            return read({**delta, "usage": event.get("usage")})
    return None
