"""What a method is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .bouts import Bout


@dataclass(frozen=True)
class Task:
    table: pd.DataFrame
    #: Samples a second, if the table is sound.
    rate: int | None
    classes: list[str]
    marks: list[Bout]
    #: Whether each row must be answered without the rows after it.
    is_live: bool = False
    #: The code of a class that has no marks and most of the rows.
    background: int | None = None
    #: The row at which another subject's recording begins.
    seam: int | None = None


@dataclass(frozen=True)
class Answers:
    codes: np.ndarray
    confidence: np.ndarray

    def since(self, row: int) -> "Answers":
        return Answers(self.codes[row:], self.confidence[row:])


Method = Callable[[Task], Answers]
