"""OpenAI Chat Completions and legacy Completions, and the many servers that imitate them."""

from scoreaudit.classify.loose_json import Object, as_count, as_object, as_objects, as_text
from scoreaudit.classify.shapes.reply import Reply, add_content, joined_text
from scoreaudit.classify.stops import Stop, stop_kind

_UNREMARKABLE = (Stop.NORMAL, Stop.UNRECORDED)


def read(body: Object) -> Reply | None:
    choices = body.get("choices")
    if type(choices) is not list:
        return None
    choice = as_object(choices[0]) if choices else {}
    message = as_object(choice.get("message") or choice.get("delta"))
    reply = Reply(stop=as_text(choice.get("finish_reason")) or None)
    content = message.get("content") if message else choice.get("text")
    if type(content) is str:
        reply.text = content
    else:
        add_content(reply, content)
    if reasoning := message.get("reasoning_content") or message.get("reasoning"):
        reply.reasoning = joined_text(reasoning)
    elif details := message.get("reasoning_details"):
        reply.reasoning = joined_text(details)
    if refusal := message.get("refusal"):
        reply.refusal = as_text(refusal)
    if "native_finish_reason" in choice or "provider_specific_fields" in choice:
        _restore_native_stop(reply, choice)
    if choice.get("error"):
        reply.stop = "error"
        reply.notice = as_text(as_object(choice["error"]).get("message"))
    elif reply.stop == "content_filter":
        reply.notice = _filtered_categories(choice)
    if usage := as_object(body.get("usage")):
        reply.input_tokens = as_count(usage.get("prompt_tokens"))
        reply.output_tokens = as_count(usage.get("completion_tokens"))
        if details := usage.get("completion_tokens_details"):
            reply.reasoning_tokens = as_count(as_object(details).get("reasoning_tokens"))
    return reply


def _restore_native_stop(reply: Reply, choice: Object) -> None:
    """LiteLLM and OpenRouter rewrite stop reasons, some failures among them, and keep the first."""
    fields = as_object(choice.get("provider_specific_fields"))
    native = as_text(fields.get("native_finish_reason") or choice.get("native_finish_reason"))
    if native == "guardrail_intervened":
        reply.stop, reply.notice, reply.text = native, reply.text, ""
    elif reply.stop in ("stop", None) and stop_kind(native) not in _UNREMARKABLE:
        reply.stop = native


def _filtered_categories(choice: Object) -> str:
    """Azure lists every category, and marks those that fired."""
    results = as_object(choice.get("content_filter_results") or choice.get("content_filter_result"))
    return ", ".join(name for name, found in results.items() if as_object(found).get("filtered"))


def read_dashscope(body: Object) -> Reply | None:
    """DashScope's native API puts the same choices, or one bare choice, under `output`."""
    output = as_object(body.get("output"))
    if "choices" not in output and "text" not in output:
        return None
    usage = as_object(body.get("usage"))
    counts = {
        "prompt_tokens": usage.get("input_tokens"),
        "completion_tokens": usage.get("output_tokens"),
    }
    return read({"choices": as_objects(output.get("choices")) or [output], "usage": counts})
