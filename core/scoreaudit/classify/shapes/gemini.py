"""Gemini's native generateContent."""

from scoreaudit.classify.loose_json import Object, as_count, as_object, as_objects, as_text
from scoreaudit.classify.shapes.reply import Reply


def read(body: Object) -> Reply | None:
    if "candidates" not in body and "promptFeedback" not in body:
        return None
    reply = _with_usage(as_object(body.get("usageMetadata")))
    feedback = as_object(body.get("promptFeedback"))
    candidates = as_objects(body.get("candidates"))
    if candidates:
        _add_candidate(reply, candidates[0])
    elif why_blocked := as_text(feedback.get("blockReason")):
        reply.stop = f"content_filter: {why_blocked}"
        reply.notice = as_text(feedback.get("blockReasonMessage")) or why_blocked
    return reply


def _with_usage(usage: Object) -> Reply:
    answer = as_count(usage.get("candidatesTokenCount"))
    thoughts = as_count(usage.get("thoughtsTokenCount"))
    return Reply(
        input_tokens=as_count(usage.get("promptTokenCount")),
        # Other APIs count reasoning as output.
        output_tokens=answer if thoughts is None else thoughts + (answer or 0),
        reasoning_tokens=thoughts,
    )


def _add_candidate(reply: Reply, candidate: Object) -> None:
    reply.stop = as_text(candidate.get("finishReason")) or None
    reply.notice = as_text(candidate.get("finishMessage"))
    for part in as_objects(as_object(candidate.get("content")).get("parts")):
        if part.get("thought"):
            reply.reasoning += as_text(part.get("text"))
        else:
            reply.text += as_text(part.get("text"))
