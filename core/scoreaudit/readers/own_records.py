"""Our own record file where it cannot be indexed in place: compressed, or not UTF-8."""

from collections.abc import Iterator

from scoreaudit.readers.log import Log
from scoreaudit.readers.source import Source, as_utf8
from scoreaudit.records.attempt import Attempt
from scoreaudit.records.lines import BadLine, parse_line


def read(source: Source) -> Log:
    log = Log("records", [])

    def attempts() -> Iterator[Attempt]:
        for number, line in source.lines():
            try:
                yield parse_line(as_utf8(line))
            except BadLine as cause:
                log.skip(number, str(cause))

    log.attempts = attempts()
    return log
