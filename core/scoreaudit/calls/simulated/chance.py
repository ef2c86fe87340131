"""Chance that does not depend on the order in which requests arrive."""

from collections.abc import Sequence
from typing import TypeVar

import xxhash

T = TypeVar("T")


class Dice:
    """The same seed, topic and question always give the same throw."""

    def __init__(self, *about: object) -> None:
        self._seed = xxhash.xxh3_64_intdigest(repr(about).encode())

    def throw(self, *topic: object) -> float:
        return xxhash.xxh3_64_intdigest(repr(topic).encode(), self._seed) / 2**64

    def pick(self, options: Sequence[T], *topic: object) -> T:
        return options[int(self.throw(*topic) * len(options)) % len(options)]
