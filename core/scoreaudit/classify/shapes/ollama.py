"""Ollama's native /api/chat and /api/generate."""

from scoreaudit.classify.loose_json import Object, as_count, as_object, as_text
from scoreaudit.classify.shapes.reply import UNFINISHED, Reply


def read(body: Object) -> Reply | None:
    message = as_object(body.get("message"))
    if "done" not in body and "done_reason" not in body and type(message.get("content")) is not str:
        return None
    stop = UNFINISHED if body.get("done") is False else "stop" if body.get("done") else None
    return Reply(
        text=as_text(message.get("content") or body.get("response")),
        reasoning=as_text(message.get("thinking") or body.get("thinking")),
        stop=as_text(body.get("done_reason")) or stop,
        input_tokens=as_count(body.get("prompt_eval_count")),
        output_tokens=as_count(body.get("eval_count")),
    )
