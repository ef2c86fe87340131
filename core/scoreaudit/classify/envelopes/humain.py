"""HUMAIN: a guardrail block may carry the reply that it withheld."""

from scoreaudit.classify.envelopes.fault import Fault
from scoreaudit.classify.loose_json import Object, as_object
from scoreaudit.classify.shapes.reply import joined_text


def amend(error: Object, fault: Fault) -> None:
    content = error.get("model_content")
    fault.exposed = joined_text(as_object(content).get("content") or content)
