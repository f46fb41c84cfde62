"""One recording of a family is marked, each in turn, and all the others are scored."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..natural.bouts import NONE, Bout, bouts
from ..natural.corpus import Recording, recode
from ..natural.marking import draw
from ..natural.scores import Figures, score
from ..natural.task import Answers

#: From a marked recording and its marks, the codes of each other one.
Method = Callable[[Recording, list[Bout], Sequence[Recording]], list[np.ndarray]]

MARKINGS: dict[str, Callable[[Recording], list[Bout]]] = {
    "whole": lambda recording: bouts(recording.truth),
    "few": lambda recording: draw(recording, 3, 0),
}


def share_classes(marked: Recording, other: Recording) -> bool:
    """They must have the same columns and two classes, and those of `marked` must cover four fifths of the other."""
    is_known = recode(other.truth, other.classes, marked.classes) != NONE
    are_alike = other is not marked and marked.table.columns.equals(other.table.columns)
    return are_alike and len({*marked.classes} & {*other.classes}) >= 2 and bool(np.mean(is_known) >= 0.8)


def transfers(method: Method, family: Sequence[Recording], marking: str) -> Iterator[Figures]:
    for marked in family:
        if others := [other for other in family if share_classes(marked, other)]:
            for other, codes in zip(others, method(marked, MARKINGS[marking](marked), others), strict=True):
                truth = recode(other.truth, other.classes, marked.classes)
                figures = score(truth, Answers(codes, np.ones(len(codes))))
                yield {name: figures[name] for name in ("rows", "bouts")}
