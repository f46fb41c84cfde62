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


def forest(task: Task) -> Answers:
    """Its confidence is the winner's share of the votes. Marked rows keep their marks."""
    rows, length = len(task.table), briefest(task.marks)
    hop = max(length // 8, math.ceil(rows / FRAME_LIMIT))
    if task.rate:
        frames = features.of_sound(task.table.to_numpy(), task.rate, hop, task.is_live)
    else:
        frames = features.of_table(task.table, max(length // 2, 3), hop, task.is_live)
    chosen, codes = examples(task, hop, len(frames))
    trees = RandomForestClassifier(100, class_weight="balanced", random_state=0).fit(frames[chosen], codes)
    votes = uniform_filter1d(trees.predict_proba(frames), 5, axis=0, origin=2 if task.is_live else 0)
    lead = 0 if task.is_live else hop // 2
    frame_of = (np.arange(lead, lead + rows) // hop).clip(max=len(frames) - 1)
    given = paint(task.marks, rows)
    said, confidence = trees.classes_[votes.argmax(1)][frame_of], votes.max(1)[frame_of]
    return Answers(np.where(given == NONE, said, given), np.where(given == NONE, confidence, 1))
