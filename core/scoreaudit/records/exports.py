"""What an export says, in its first record, of the run that it came from."""

from contextlib import suppress

import orjson

from scoreaudit.records.attempt import Attempt

PROVENANCE = "exported_from"


def not_sent_before_export(attempt: Attempt) -> dict[str, int]:
    """By condition, the items that the exported run never sent. Empty for any other record."""
    if isinstance(made := attempt.extra.get(PROVENANCE), str):
        with suppress(ValueError, AttributeError):
            count = orjson.loads(made).get("not_sent")
            if type(count) is int and count > 0:
                return {attempt.condition: count}
    return {}
