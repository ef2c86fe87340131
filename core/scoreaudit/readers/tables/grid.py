"""Finds the table in rows of cells: its header, and what is only a title, a gap or a total."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest

from scoreaudit.readers.log import Skipped
from scoreaudit.readers.tables.cells import trimmed, whole_number
from scoreaudit.readers.tables.names import key, recognised
from scoreaudit.readers.tables.table import Table
from scoreaudit.records.labels import position_of

Line = tuple[int, Sequence[str]]

_SEARCHED_ROWS = 30
_TOTALS = {key(word) for word in ("total", "totals", "sum", "average", "mean", "accuracy")} | {
    key(word) for word in ("المجموع", "الإجمالي", "المتوسط", "الدقة")
}


def fill_from_grid(table: Table, lines: Iterable[Line], wanted: Collection[str]) -> Table:
    """`wanted` are column names that the user gave, which help to find the header."""
    grid = [(number, cells) for number, cells in lines if any(map(trimmed, cells))]
    if not grid:
        return table
    top = [cells for _, cells in grid[:_SEARCHED_ROWS]]
    start = _first_headerless_row(top)
    if start is None:
        at = _header_row(top, wanted)
        names, body = [trimmed(cell) for cell in top[at]], grid[at + 1 :]
    else:
        table.headerless = True
        names, body = [""] * _extent(top[start]), grid[start:]
    headers = _distinct(names)
    for number, cells in body:
        if fault := _fault(cells, len(headers), last=number == body[-1][0]):
            table.skipped.append(Skipped(number, fault))
        elif not _repeats(cells, names):
            table.add(number, dict(zip_longest(headers, cells[: len(headers)], fillvalue="")))
    _drop_margins(table, headers, names)
    return table


def _extent(cells: Sequence[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if trimmed(cells[n - 1])), 0)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(trimmed(cell)) for cell in cells)


def _first_headerless_row(top: list[Sequence[str]]) -> int | None:
    """MMLU's layout: every row ends in a key, the first one too, and none names the columns."""
    width = Counter(map(_extent, top)).most_common(1)[0][0]
    full = [n for n, cells in enumerate(top) if _filled(cells) > 2]
    if width < 4 or not full or recognised([trimmed(cell) for cell in top[full[0]]]) > 2:
        return None
    keys = [trimmed(top[n][width - 1]) if len(top[n]) >= width else "" for n in full]
    fits = [_is_key(text) for text in keys]
    if not fits[0] or sum(fits) < 0.8 * len(fits) or not _is_key_column(top, full, width):
        return None
    numbered = [trimmed(cell) for cell in top[full[0]][:width]] == list(map(str, range(width)))
    return full[0] + 1 if numbered and len(full) > 1 else full[0]


def _is_key(text: str) -> bool:
    return position_of(text) is not None or whole_number(text) in range(27)


def _is_key_column(top: list[Sequence[str]], full: list[int], width: int) -> bool:
    """A header that ends in `D` or `4`, above options that are small numbers, is still a header."""
    first = [trimmed(cell) for cell in top[full[0]][:width]]
    return recognised(first) < 2 or any(len(cell.split()) > 3 for cell in first)


def _header_row(top: list[Sequence[str]], wanted: Collection[str]) -> int:
    """The row with the most known names; failing that, the first that is as full as the rest."""
    asked = {key(name) for name in wanted}
    usual = Counter(map(_filled, top)).most_common(1)[0][0]
    first_full = next(n for n, cells in enumerate(top) if _filled(cells) >= usual - (usual > 3))
    # Below a full row of group names may stand the real header; further down is data.
    scores = [
        recognised(names) + sum(key(name) in asked for name in names)
        for names in ([cell for cell in cells if len(cell) < 80] for cells in top[: first_full + 6])
    ]
    best = scores.index(max(scores))
    return best if scores[best] > 1 else first_full


def _distinct(names: list[str]) -> list[str]:
    headers: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        header = name or f"column {place}"
        while header in headers:
            header = f"{header} ({place})"
        headers[header] = None
    return list(headers)


def _fault(cells: Sequence[str], width: int, *, last: bool) -> str | None:
    if len(cells) > width and _extent(cells) > width:
        return f"{_extent(cells)} cells under {width} columns"
    if len(cells) == 1 and width > 2:
        return f"one cell under {width} columns"
    if last and key(next(filter(None, map(trimmed, cells)))[:40]) in _TOTALS:
        return "a row of totals" if _filled(cells) < width else None
    return None


def _repeats(cells: Sequence[str], names: list[str]) -> bool:
    """Files joined end to end repeat their header."""
    return all(trimmed(cell) == name for cell, name in zip_longest(cells, names, fillvalue=""))


def _drop_margins(table: Table, headers: list[str], names: list[str]) -> None:
    for header, name in zip(headers, names, strict=True):
        if name or any(table.texts(header)):
            table.headers.append(header)
        else:
            for row in table.rows:
                del row[header]
