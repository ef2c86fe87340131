"""OpenAI Responses."""

from scoreaudit.classify.loose_json import Object, as_count, as_object, as_objects, as_text
from scoreaudit.classify.shapes.reply import Reply, add_content, joined_text


def read(body: Object) -> Reply | None:
    if type(body.get("output")) is not list and body.get("object") != "response":
        return None
    usage = as_object(body.get("usage"))
    why_incomplete = as_text(as_object(body.get("incomplete_details")).get("reason"))
    reply = Reply(
        stop=why_incomplete or as_text(body.get("status")) or None,
        input_tokens=as_count(usage.get("input_tokens")),
        output_tokens=as_count(usage.get("output_tokens")),
        reasoning_tokens=as_count(
            as_object(usage.get("output_tokens_details")).get("reasoning_tokens")
        ),
        budget=as_count(body.get("max_output_tokens")),
    )
    for item in as_objects(body.get("output")):
        if item.get("type") == "reasoning":
            reply.reasoning += joined_text(item.get("content") or item.get("summary"))
        elif item.get("type") in ("message", None):
            add_content(reply, item.get("content"))
    return reply


def read_event(event: Object) -> Reply | None:
    """The closing event of a stream holds the whole response."""
    return read(as_object(event.get("response")))
