"""A defect of one item or its prompt. A run checks for these first, so this imports little."""

from enum import StrEnum
from typing import NamedTuple


class Origin(StrEnum):
    """Whose defect it is. Those of the data warn; those of the rendering stop a run."""

    DATA = "data"
    RENDERING = "rendering"


class Defect(NamedTuple):
    kind: str
    origin: Origin
    # One of a few fixed phrases. The evidence has a line for each.
    variety: str
