"""Requests and replies in the shapes of the Chat Completions, Completions and Messages APIs."""

import json
from typing import Any, NamedTuple

from scoreaudit.calls.simulated.http import Request, Response
from scoreaudit.records.attempt import message_text

_APIS = {"/chat/completions": "chat", "/completions": "completions", "/messages": "anthropic"}
_CHARACTERS_A_TOKEN = 3


class Call(NamedTuple):
    api: str
    model: str
    # The last message, which holds the question.
    prompt: str
    characters: int
    budget: int | None
    reasoning: bool
    body: dict[str, Any]


def read_call(request: Request) -> Call | Response:
    """The call, or the reply that refuses it."""
    path = request.path.partition("?")[0]
    api = next((api for route, api in _APIS.items() if path.endswith(route)), None)
    if api is None:
        return error(404, "not_found", "There is no such route.")
    try:
        body = json.loads(request.body)
        texts = (
            [str(body["prompt"])]
            if api == "completions"
            else [message_text(message) for message in body["messages"]]
        )
        budget = body.get("max_tokens") or body.get("max_completion_tokens")
        size = sum(map(len, texts))
        model = str(body.get("model"))
        return Call(api, model, texts[-1], size, budget and int(budget), _reasons(body), body)
    except (ValueError, LookupError, TypeError, AttributeError):
        return error(400, "invalid_request", "The body is not a valid request.")


def _reasons(body: dict[str, Any]) -> bool:
    return bool(
        body.get("reasoning_effort") not in (None, "none")
        or body.get("chat_template_kwargs", {}).get("enable_thinking")
        or body.get("thinking", {}).get("type") in ("adaptive", "enabled")
    )


def tokens(text: str) -> int:
    return -(-len(text) // _CHARACTERS_A_TOKEN)


def completion(call: Call, text: str, reasoning: str, truncated: bool) -> Response:
    used = call.characters // _CHARACTERS_A_TOKEN
    made = call.budget if truncated and call.budget else tokens(text + reasoning)
    body: dict[str, Any] = {"id": "simulated", "model": call.model}
    if call.api == "anthropic":
        thinking = [{"type": "thinking", "thinking": reasoning}] if reasoning else []
        body |= {
            "type": "message",
            "role": "assistant",
            "content": [*thinking, {"type": "text", "text": text}],
            "stop_reason": "max_tokens" if truncated else "end_turn",
            "usage": {"input_tokens": used, "output_tokens": made},
        }
        return Response(200, body)
    message = {"role": "assistant", "content": text}
    if reasoning:
        message["reasoning_content"] = reasoning
    content = {"message": message} if call.api == "chat" else {"text": text}
    body |= {
        "object": "chat.completion" if call.api == "chat" else "text_completion",
        "created": 0,
        "choices": [{"index": 0, **content, "finish_reason": "length" if truncated else "stop"}],
        "usage": {"prompt_tokens": used, "completion_tokens": made, "total_tokens": used + made},
    }
    return Response(200, body)


def error(status: int, code: str, message: str, **more: str) -> Response:
    return Response(status, {"error": {"code": code, "message": message, **more}})


def page(status: int, title: str) -> Response:
    return Response(
        status,
        f"<html>\n<head><title>{status} {title}</title></head>\n<body>\n"
        f"<h1>{status} {title}</h1>\n<p>The gateway did not pass this request on.</p>\n"
        "<hr><address>simulated gateway</address>\n</body>\n</html>\n",
    )
