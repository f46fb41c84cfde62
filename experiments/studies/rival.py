"""The forest of experiments/natural, trained on one recording and applied to others."""

from collections.abc import Sequence

import numpy as np

from ..natural.bouts import Bout
from ..natural.corpus import Recording
from ..natural.forest import Forest
from ..natural.task import Task


def forest(
    marked: Recording, marks: list[Bout], others: Sequence[Recording], rescales: bool = False
) -> list[np.ndarray]:
    """If it `rescales`, each table is standardised by itself, and otherwise as the marked one is."""
    trained = Forest(Task(marked.table, marked.rate, marked.classes, marks))
    return [trained.answer(other.table, other.table if rescales else marked.table).codes for other in others]
