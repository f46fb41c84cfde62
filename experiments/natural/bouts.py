"""Stretches of rows of one class."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..recordings.measures import changes

#: The code of a row that has no class.
NONE = -1


class Bout(NamedTuple):
    start: int
    #: The row after the last.
    end: int
    code: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def cut_to(self, length: int, centre: int) -> "Bout":
        """At most `length` of its rows, with `centre` as near their middle as can be."""
        if self.length <= length:
            return self
        start = int(np.clip(centre - length // 2, self.start, self.end - length))
        return Bout(start, start + length, self.code)


def bouts(codes: np.ndarray) -> list[Bout]:
    """Those that have a class, in order."""
    stretches = itertools.pairwise(changes(codes))
    return [Bout(start, end, int(codes[start])) for start, end in stretches if codes[start] != NONE]


def paint(marks: Iterable[Bout], rows: int) -> np.ndarray:
    """Each row's code. Where marks overlap, the later one wins."""
    codes = np.full(rows, NONE)
    for start, end, code in marks:
        codes[start:end] = code
    return codes
