"""The rival that a user might write: 100 trees on features of windows, whose votes are averaged over five frames."""

import math

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d
from sklearn.ensemble import RandomForestClassifier

from . import features
from .bouts import NONE, Bout, paint
from .task import Answers, Task

FRAME_LIMIT = 40_000
EXAMPLES_A_CLASS = 1500


def briefest(marks: list[Bout]) -> int:
    """The least of the classes' median lengths, which sets the hop and the windows."""
    return int(
        pd.Series([mark.length for mark in marks]).groupby(np.array([mark.code for mark in marks])).median().min()
    )


def examples(task: Task, hop: int, frames: int) -> tuple[np.ndarray, np.ndarray]:
    """The frames to learn from, and their codes. A background gets as many unmarked ones as there are marked."""

    def in_frames(mark: Bout) -> Bout:
        last = (mark.end - 1) // hop
        return Bout(min(math.ceil(mark.start / hop), last), last + 1, mark.code)

    random, codes = np.random.default_rng(0), paint(map(in_frames, task.marks), frames)

    def sample(code: int, most: int) -> np.ndarray:
        return random.permutation(np.nonzero(codes == code)[0])[:most]

    if task.background is not None:
        codes[sample(NONE, np.count_nonzero(codes != NONE))] = task.background
    chosen = np.concatenate([sample(code, EXAMPLES_A_CLASS) for code in np.unique(codes) if code != NONE])
    return chosen, codes[chosen]


class Forest:
    """Trained on a task's marks."""

    def __init__(self, task: Task) -> None:
        self.task, self.length = task, briefest(task.marks)
        self.hop = max(self.length // 8, math.ceil(len(task.table) / FRAME_LIMIT))
        self.own_frames = self.frames(task.table, task.table)
        chosen, codes = examples(task, self.hop, len(self.own_frames))
        self.trees = RandomForestClassifier(100, class_weight="balanced", random_state=0)
        self.trees.fit(self.own_frames[chosen], codes)

    def frames(self, table: pd.DataFrame, standard: pd.DataFrame) -> np.ndarray:
        if self.task.rate:
            return features.of_sound(table.to_numpy(), self.task.rate, self.hop, self.task.is_live)
        return features.of_table(table, standard, max(self.length // 2, 3), self.hop, self.task.is_live)

    def answer(self, table: pd.DataFrame, standard: pd.DataFrame) -> Answers:
        """Its confidence is the winner's share of the votes."""
        frames, is_live = (
            self.own_frames if table is self.task.table else self.frames(table, standard),
            self.task.is_live,
        )
        votes = uniform_filter1d(self.trees.predict_proba(frames), 5, axis=0, origin=2 if is_live else 0)
        lead = 0 if is_live else self.hop // 2
        frame_of = (np.arange(lead, lead + len(table)) // self.hop).clip(max=len(frames) - 1)
        return Answers(self.trees.classes_[votes.argmax(1)][frame_of], votes.max(1)[frame_of])


def forest(task: Task) -> Answers:
    """Marked rows keep their marks."""
    said, given = Forest(task).answer(task.table, task.table), paint(task.marks, len(task.table))
    return Answers(np.where(given == NONE, said.codes, given), np.where(given == NONE, said.confidence, 1))
