"""The marks that a user might make, by rule from a recording's labels."""

import bisect
import zlib

import numpy as np

from .bouts import NONE, Bout, bouts, paint
from .corpus import Recording

#: The greatest share of a recording that one mark covers.
MARK_SHARE = 0.02


def longest_mark(truth: np.ndarray) -> int:
    return int(MARK_SHARE * len(truth))


def draw(recording: Recording, count: int, seed: int) -> list[Bout]:
    """`count` bouts of each class, with chances that go by the square root of their lengths.

    The published figures depend on the order of these calls to the generator.
    """
    random = np.random.default_rng([seed, zlib.crc32(recording.name.encode())])
    true, marks = bouts(recording.truth), []
    for code in range(len(recording.classes)):
        candidates = [bout for bout in true if bout.code == code]
        chances = np.sqrt([bout.length for bout in candidates])
        for place in random.choice(len(candidates), count, replace=False, p=chances / chances.sum()):
            bout = candidates[place]
            marks.append(bout.cut_to(longest_mark(recording.truth), random.integers(bout.start, bout.end)))
    return sorted(marks)


def correct(truth: np.ndarray, marks: list[Bout], answers: np.ndarray, count: int) -> list[Bout]:
    """Adds marks on the true bouts under the `count` worst errors, and joins marks that touch.

    An error's weight is its length over the square root of its class's rows, so rare classes get their turn.
    """
    is_wrong = (answers != truth) & (paint(marks, len(truth)) == NONE)
    roots = np.sqrt(np.bincount(truth[truth != NONE]))
    errors = bouts(np.where(is_wrong, truth, NONE))
    errors.sort(key=lambda error: error.length / roots[error.code], reverse=True)
    true, added = bouts(truth), []
    for error in errors[:count]:
        under = true[bisect.bisect_right(true, error.start, key=lambda bout: bout.end)]
        added.append(under.cut_to(longest_mark(truth), (error.start + error.end - 1) // 2))
    return bouts(paint(marks + added, len(truth)))
