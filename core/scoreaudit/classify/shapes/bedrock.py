"""Amazon Bedrock Converse."""

from scoreaudit.classify.loose_json import Object, as_count, as_object, as_objects, as_text, parse
from scoreaudit.classify.shapes import anthropic, chat
from scoreaudit.classify.shapes.reply import Reply, joined_text


def read(body: Object) -> Reply | None:
    message = as_object(as_object(body.get("output")).get("message"))
    if not message and "stopReason" not in body:
        return None
    usage = as_object(body.get("usage"))
    reply = Reply(
        stop=as_text(body.get("stopReason")) or None,
        input_tokens=as_count(usage.get("inputTokens")),
        output_tokens=as_count(usage.get("outputTokens")),
    )
    for block in as_objects(message.get("content")):
        thought = as_object(as_object(block.get("reasoningContent")).get("reasoningText"))
        reply.reasoning += as_text(thought.get("text"))
        reply.text += as_text(block.get("text"))
    if reply.stop in ("guardrail_intervened", "content_filtered"):
        traced = _traced_output(body)
        if traced or reply.stop == "guardrail_intervened":
            # The message holds the operator's canned notice, not the model's words.
            reply.notice, reply.text, reply.whole = reply.text, traced, True
    return reply


def _traced_output(body: Object) -> str:
    """What the model wrote, which the trace gives as text or as the model's own reply body."""
    guardrail = as_object(as_object(body.get("trace")).get("guardrail"))
    output = joined_text(guardrail.get("modelOutput"))
    inner = as_object(parse(output))
    reply = anthropic.read(inner) or chat.read(inner)
    return reply.text if reply else output
