"""Measures that all experiments on recordings share."""

import resource

import numpy as np

SURE = 0.9


def changes(classes: np.ndarray) -> list[int]:
    """The first row of each stretch of one class, and then the number of rows."""
    return [0, *(np.nonzero(classes[1:] != classes[:-1])[0] + 1).tolist(), len(classes)]


def sureness(confidence: np.ndarray, is_right: np.ndarray) -> dict[str, float]:
    """The percentage of answers whose confidence is 0.9 or more, and of those that are right."""
    sure = is_right[confidence >= SURE]
    return {"sure": 100 * len(sure) / len(is_right), "sure_right": 100 * sure.mean() if len(sure) else np.nan}


def children_seconds() -> float:
    """The processor time of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
