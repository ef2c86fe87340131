"""Bedrock: the body is a bare message, and a header names the exception."""

from scoreaudit.classify.envelopes.fault import Fault, plain_code
from scoreaudit.classify.loose_json import Object


def amend(error: Object, fault: Fault) -> None:
    if name := fault.headers.get("x-amzn-errortype"):
        fault.codes.insert(0, plain_code(name.partition(":")[0]))
