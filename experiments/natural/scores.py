"""How well answers fit the truth, in percent."""

import numpy as np

from ..recordings.measures import sureness
from .bouts import NONE, bouts
from .task import Answers

Figures = dict[str, float]


def row_f1(is_true: np.ndarray, is_said: np.ndarray) -> float:
    return 200 * (is_true & is_said).sum() / (is_true.sum() + is_said.sum())


def bout_f1(is_true: np.ndarray, is_said: np.ndarray) -> float:
    """A true bout is found if its intersection over union with an answered one is above a half."""
    true, said = (np.array(bouts(np.where(rows, 0, NONE))).reshape(-1, 3) for rows in (is_true, is_said))
    starts, ends, found = said[:, 0], said[:, 1], 0
    for start, end, _ in true:
        intersections = ends.clip(max=end) - starts.clip(min=start)
        unions = ends.clip(min=end) - starts.clip(max=start)
        found += bool((intersections > unions / 2).any())
    return 200 * found / (len(true) + len(said))


def score(truth: np.ndarray, answers: Answers, counts: np.ndarray | bool = True) -> Figures:
    """Over the rows that count and have a class. Any other row ends a bout. Each F1 is the mean of the classes."""
    counts = counts & (truth != NONE)
    pairs = [(counts & (truth == code), counts & (answers.codes == code)) for code in np.unique(truth[counts])]
    return {
        "rows": float(np.mean([row_f1(*pair) for pair in pairs])),
        "bouts": float(np.mean([bout_f1(*pair) for pair in pairs])),
        **sureness(answers.confidence[counts], (answers.codes == truth)[counts]),
    }
