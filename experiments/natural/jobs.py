"""Six ways to use a labeller. Each gives figures for those recordings of a family that it suits."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from .bouts import NONE, Bout, bouts, paint
from .corpus import Recording, recode
from .marking import correct, draw
from .scores import Figures, score
from .task import Method, Task

Job = Callable[[Method, list[Recording], int], Iterator[Figures]]


def marked(recording: Recording, marks: list[Bout]) -> Task:
    return Task(recording.table, recording.rate, recording.classes, marks)


def with_few_marks(recording: Recording, seed: int) -> Task:
    return marked(recording, draw(recording, 3, seed))


def score_unmarked(method: Method, task: Task, truth: np.ndarray) -> Figures:
    return score(truth, method(task), paint(task.marks, len(truth)) == NONE)


def score_after_a_third(method: Method, family: list[Recording], is_live: bool) -> Iterator[Figures]:
    """A class that the first third lacks is not scored, and two classes must remain."""
    for recording in family:
        truth, third = recording.truth, len(recording.truth) // 3
        counts = np.isin(truth, truth[:third]) & (truth != NONE)
        counts[:third] = False
        if len(np.unique(truth[counts])) >= 2:
            yield score(truth, method(replace(marked(recording, bouts(truth[:third])), is_live=is_live)), counts)


def few(method: Method, family: list[Recording], seed: int) -> Iterator[Figures]:
    """Three bouts of each class are marked, and the other rows are scored."""
    for recording in family:
        yield score_unmarked(method, with_few_marks(recording, seed), recording.truth)


def events(method: Method, family: list[Recording], seed: int) -> Iterator[Figures]:
    """As `few`, but the class `background` is only named."""
    for recording in family:
        if "background" in recording.classes:
            task, code = with_few_marks(recording, seed), recording.classes.index("background")
            task = replace(task, marks=[mark for mark in task.marks if mark.code != code], background=code)
            yield score_unmarked(method, task, recording.truth)


def start(method: Method, family: list[Recording], seed: int) -> Iterator[Figures]:
    """The first third is labelled, and the rest is scored."""
    return score_after_a_third(method, family, is_live=False)


def live(method: Method, family: list[Recording], seed: int) -> Iterator[Figures]:
    """As `start`, but each row is answered as it comes."""
    return score_after_a_third(method, family, is_live=True)


def mend(method: Method, family: list[Recording], seed: int) -> Iterator[Figures]:
    """One mark a class, then four rounds of five corrections. Marked rows are scored too."""
    for recording in family:
        marks = draw(recording, 1, seed)
        for _ in range(4):
            marks = correct(recording.truth, marks, method(marked(recording, marks)).codes, 5)
        yield score(recording.truth, method(marked(recording, marks)))


def others(method: Method, family: list[Recording], seed: int) -> Iterator[Figures]:
    """One table is labelled throughout, and the next of its family is scored."""
    for taught, new in itertools.pairwise(family):
        truth = recode(new.truth, new.classes, taught.classes)
        are_like_tables = taught.rate is None and taught.table.columns.equals(new.table.columns)
        share_classes = len({*taught.classes} & {*new.classes}) >= 2 and np.mean(truth != NONE) >= 0.8
        if are_like_tables and share_classes:
            both, seam = pd.concat([taught.table, new.table], ignore_index=True), len(taught.table)
            yield score(truth, method(Task(both, None, taught.classes, bouts(taught.truth), seam=seam)).since(seam))


JOBS: dict[str, Job] = {job.__name__: job for job in (few, events, start, live, mend, others)}
