"""Ids for rows that have none, or that share one."""

from collections import Counter
from collections.abc import Hashable


class RowIds:
    """Gives each different row of a group an id of its own."""

    def __init__(self) -> None:
        self._rows: Counter[Hashable] = Counter()
        self._holders: dict[tuple[Hashable, str], dict[Hashable, str]] = {}
        self.renamed: list[str] = []

    def assign(self, group: Hashable, given: str, content: Hashable = None) -> str:
        """The given id, else the row's place in its group, from 1.

        A row that repeats an id gets a suffix, unless it also repeats a `content`.
        """
        self._rows[group] += 1
        place = self._rows[group]
        name = given or str(place)
        holders = self._holders.setdefault((group, name), {})
        identity = (content,) if given and content is not None else place
        if identity not in holders:
            holders[identity] = f"{name}#{len(holders) + 1}" if holders else name
            if len(holders) > 1:
                self.renamed.append(holders[identity])
        return holders[identity]

    def notes(self) -> list[str]:
        if not self.renamed:
            return []
        return [
            "Rows that share an id with a different row were told apart by a suffix, "
            f"as in {self.renamed[0]}: {len(self.renamed):,} in all."
        ]
