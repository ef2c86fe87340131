"""Bytes to text, for files that do not say how they were saved."""

import codecs
import re

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ARABIC_RUN = re.compile("([A-Za-z]?)([\u0621-\u06ff]+)(?=([A-Za-z]?))")


def decode(data: bytes) -> str:
    """The text of UTF-8, UTF-16, Windows-1256 or Windows-1252 bytes. It never raises."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if wide := _unmarked_utf16(data[:4096]):
        return data.decode(wide, "replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return _damaged_utf8(data) or _windows_text(data)


def _unmarked_utf16(head: bytes) -> str | None:
    """In UTF-16 every second byte of Latin text is 0, and of Arabic text 6."""
    even, odd = (half.count(0) + half.count(6) for half in (head[::2], head[1::2]))
    if max(even, odd) <= len(head) / 8 or min(even, odd) * 4 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _damaged_utf8(data: bytes) -> str | None:
    """One cut character must not turn a whole file of UTF-8 into mojibake."""
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd")
    intact = len(text) - len(text.encode("ascii", "ignore")) - damaged
    return text if intact > 2 * damaged else None


def _windows_text(data: bytes) -> str:
    """Accents read as Windows-1256 become Arabic letters inside Latin words; Arabic stands apart.

    With only two candidates, this errs less often on short files than a general detector.
    """
    text = data.decode("cp1256")
    balance = sum(
        -len(run) if (before or after) and len(run) < 3 else len(run)
        for before, run, after in _ARABIC_RUN.findall(text)
    )
    return text if balance > 0 else data.decode("cp1252", "replace")
