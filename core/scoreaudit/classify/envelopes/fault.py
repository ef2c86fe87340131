"""A provider's error, whichever envelope it came in, and the causes that it can have."""

from enum import Enum

import msgspec

from scoreaudit.records.outcome import Outcome

_PASSING, _MENDABLE = Outcome.SERVING_FAILURE, Outcome.REQUEST_ERROR


class Cause(Enum):
    """A reason, its outcome, and whether every other request would meet it too."""

    BLOCKED = ("blocked", Outcome.MODERATED)
    BUDGET_SPENT = ("budget spent before an answer", Outcome.TRUNCATED)

    RATE_LIMIT = ("rate limit", _PASSING)
    OVERLOADED = ("server overloaded", _PASSING)
    SERVER_ERROR = ("server error", _PASSING)
    TIMEOUT = ("timeout", _PASSING)
    CONNECTION = ("connection failed", _PASSING)
    UNKNOWN_HOST = ("host not found", _PASSING)
    HTML_PAGE = ("HTML page", _PASSING)
    GATEWAY = ("refused by a gateway", _PASSING)
    EMPTY_BODY = ("empty body", _PASSING)
    CUT_BODY = ("cut body", _PASSING)
    FOREIGN_BODY = ("body is not a model's reply", _PASSING)
    UNRECOGNISED = ("unrecognised error", _PASSING)

    CONTEXT = ("prompt too long", _MENDABLE)
    PARAMETER = ("parameter rejected", _MENDABLE)
    BAD_REQUEST = ("request rejected", _MENDABLE)
    EXHAUSTED = ("quota exhausted", _MENDABLE, True)
    BAD_KEY = ("key rejected", _MENDABLE, True)
    FORBIDDEN = ("permission denied", _MENDABLE, True)
    BAD_MODEL = ("unknown model or path", _MENDABLE, True)
    BAD_URL = ("bad URL", _MENDABLE, True)
    BAD_CERTIFICATE = ("bad certificate", _MENDABLE, True)

    def __init__(self, reason: str, outcome: Outcome, fatal: bool = False) -> None:
        self.reason = reason
        self.outcome = outcome
        self.fatal = fatal


class Fault(msgspec.Struct, kw_only=True):
    status: int | None = None
    # Names in lower case.
    headers: dict[str, str] = {}
    # Codes, types and exception names, most specific first, as `plain_code` spells them.
    codes: list[str] = []
    message: str = ""
    parameter: str = ""
    # The model's output, where a block exposed it.
    exposed: str = ""
    wait: float | None = None
    # Set where the form of the evidence or a provider's own marks settle it.
    cause: Cause | None = None


def plain_code(code: str) -> str:
    """One spelling for `data_inspection_failed` and `DataInspectionFailed`."""
    return "".join(filter(str.isalnum, code[:80].lower()))
