"""Loopback servers and questions for tests that make calls."""

import json
import socket

from scoreaudit.calls.simulated.http import LoopbackServer, Response
from scoreaudit.records.item import Item


def sums(count, subjects=("first", "second", "third", "fourth")):
    """Additions in file order by subject, every other subject in Arabic."""
    items = []
    for n in range(count):
        subject = n * len(subjects) // count
        question = f"ما ناتج إضافة {n} إلى 1000؟" if subject % 2 else f"What is 1000 + {n}?"
        choices = tuple(str(1000 + n + offset - n % 4) for offset in range(4))
        items.append(
            Item(
                id=str(n),
                subject=subjects[subject],
                question=question,
                choices=choices,
                gold="ABCD"[n % 4],
            )
        )
    return items


def write_dataset(path, items):
    names = ("id", "subject", "question", "context", "choices", "gold")
    rows = [{name: getattr(i, name) for name in names if getattr(i, name)} for i in items]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def completion(text="Answer: A", finish="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return Response(200, {"choices": [choice]})


def failure(status, message, **fields):
    return Response(status, {"error": {"message": message, **fields}})


class Scripted(LoopbackServer):
    """Replies with `script(body)`, and keeps the requests and their JSON bodies."""

    def __init__(self, script=lambda body: completion()):
        super().__init__(self._answer)
        self.script = script
        self.requests = []
        self.bodies = []

    def _answer(self, request):
        self.requests.append(request)
        self.bodies.append(json.loads(request.body))
        return self.script(self.bodies[-1])


def closed_port(stack):
    """A base URL that refuses connections: the port is ours, and nothing listens on it."""
    held = stack.enter_context(socket.socket())
    held.bind(("127.0.0.1", 0))
    return f"http://127.0.0.1:{held.getsockname()[1]}/v1"
