"""Every provider with marks of its own. Each sees every error, and amends those that it knows."""

from collections.abc import Callable

from scoreaudit.classify.envelopes import aws, dashscope, google, humain, openrouter
from scoreaudit.classify.envelopes.common import error_object, read_common
from scoreaudit.classify.envelopes.fault import Fault
from scoreaudit.classify.loose_json import Object

PROVIDERS: tuple[Callable[[Object, Fault], None], ...] = (
    aws.amend,
    dashscope.amend,
    google.amend,
    humain.amend,
    openrouter.amend,
)


def read_envelope(body: Object, fault: Fault) -> None:
    """Adds to `fault` all that an error body says."""
    error = error_object(body)
    read_common(error, fault)
    for amend in PROVIDERS:
        amend(error, fault)
