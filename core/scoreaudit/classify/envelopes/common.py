"""The fields that error envelopes share, whether nested under `error` or flat."""

from typing import Any

from scoreaudit.classify.envelopes.fault import Fault, plain_code
from scoreaudit.classify.loose_json import Object, as_object, as_objects, as_text
from scoreaudit.classify.shapes.reply import joined_text

_CODE_FIELDS = ("code", "error_code", "error_type", "type", "status", "__type")
_STATUS_FIELDS = ("code", "status", "status_code", "statusCode", "http_code")
_MESSAGE_FIELDS = ("message", "Message", "msg", "detail", "error", "title")


def error_object(body: Object) -> Object:
    """The object that describes the error; the body itself where the envelope is flat."""
    for _ in range(3):
        inner = body.get("error") or body.get("detail")
        if type(inner) is list:
            inner = next(iter(as_objects(inner)), None)
        if type(inner) is not dict:
            break
        body = {**body, "error": None, "detail": None, **inner}
    return body


def read_common(error: Object, fault: Fault) -> None:
    inner = as_object(error.get("innererror") or error.get("inner_error"))
    holders = (inner, as_object(error.get("details")), as_object(error.get("metadata")), error)
    codes = [as_text(holder.get(field)) for holder in holders for field in _CODE_FIELDS]
    fault.codes[:0] = [plain_code(code) for code in codes if code]
    messages = (joined_text(error.get(field)) for field in _MESSAGE_FIELDS)
    fault.message = next(filter(None, messages), "")
    fault.parameter = as_text(error.get("param")) or _validation_field(error)
    if fault.status is None or fault.status < 400:
        statuses = (_as_error_status(error.get(field)) for field in _STATUS_FIELDS)
        fault.status = next(filter(None, statuses), fault.status)


def _validation_field(error: Object) -> str:
    """FastAPI servers locate a refused field as `["body", name]`."""
    location = error.get("loc")
    return as_text(location[1]) if type(location) is list and len(location) > 1 else ""


def _as_error_status(value: Any) -> int | None:
    if type(value) is str and len(value) == 3 and value.isdecimal():
        value = int(value)
    return value if type(value) is int and 400 <= value < 600 else None
