"""A simulated user, who knows the truth. Shown a place, it marks the bout there."""

import bisect
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from ..natural.bouts import NONE, Bout, bouts, paint
from ..natural.corpus import Recording
from ..natural.marking import longest_mark
from .probe import Labelled, Probe


def is_open(truth: np.ndarray, marks: list[Bout]) -> np.ndarray:
    """Whether each row has a true class and no mark."""
    return (truth != NONE) & (paint(marks, len(truth)) == NONE)


def marks_at(truth: np.ndarray, marks: list[Bout], rows: Iterable[int]) -> Iterator[Bout]:
    """A new mark for each of the rows that is open: the open part of its bout, or of a long one the part around it."""
    left = np.where(is_open(truth, marks), truth, NONE)
    for row in rows:
        if left[row] != NONE:
            parts = bouts(left)
            mark = parts[bisect.bisect_right(parts, row, key=lambda part: part.end)].cut_to(longest_mark(truth), row)
            left[mark.start : mark.end] = NONE
            yield mark


def follow_proposals(probe: Probe, recording: Recording, labelled: Labelled, count: int) -> Labelled:
    """Takes the best proposal that can be marked, and waits for new ones each time."""
    for _ in range(count):
        middles = ((start + end) // 2 for start, end in labelled.proposals)
        added = islice(marks_at(recording.truth, labelled.marks, middles), 1)
        labelled = probe.label(recording, [*labelled.marks, *added])
    return labelled


def mark_at_random(
    probe: Probe, recording: Recording, labelled: Labelled, count: int, random: np.random.Generator
) -> Labelled:
    rows = random.integers(len(recording.truth), size=100 * count).tolist()
    return probe.label(recording, [*labelled.marks, *islice(marks_at(recording.truth, labelled.marks, rows), count)])
