"""The figures of one recording, in percent. __main__.py says what each is."""

from collections.abc import Sequence

import numpy as np

from ..natural.bouts import NONE, Bout
from ..natural.corpus import Recording
from ..natural.scores import Figures, row_f1
from .probe import Labelled, Probe
from .user import is_open

#: The numbers of checks after which the interval is tested.
CHECKS = (10, 20, 40)
#: How often they are drawn for each set of answers.
DRAWS = 40


def mean_f1(truth: np.ndarray, labelled: Labelled, counts: np.ndarray) -> float:
    true, said = truth[counts], labelled.codes[counts]
    return float(np.mean([row_f1(true == code, said == code) for code in np.unique(true)]))


def gain(truth: np.ndarray, proposed: Labelled, random: Labelled) -> Figures:
    in_neither, every = is_open(truth, proposed.marks + random.marks), truth != NONE
    ours, theirs = (mean_f1(truth, arm, in_neither) for arm in (proposed, random))
    on_all = mean_f1(truth, proposed, every) - mean_f1(truth, random, every)
    return {"proposed": ours, "random": theirs, "gain": ours - theirs, "gain_on_all": on_all}


def coverage(probe: Probe, truth: np.ndarray, labelled: Labelled, seed: int) -> list[Figures]:
    counts = is_open(truth, labelled.marks)
    right, rows = (np.r_[0, np.cumsum(each)] for each in (counts & (labelled.codes == truth), counts))
    accuracy, records = right[-1] / rows[-1], []
    for draw in range(DRAWS):
        checks = probe.checks(labelled, CHECKS[-1], seed + draw)
        tallies = [(right[end] - right[start], rows[end] - rows[start]) for start, end in checks]
        figures = {"checked": 100 * sum(end - start for start, end in checks) / len(truth)}
        for count in CHECKS:
            if found := probe.interval(tallies[:count], rows[-1]):
                figures[f"holds_{count}"] = 100 * (found[0] <= accuracy <= found[1])
        for name, unmarked in [("width", rows[-1]), ("width_of", None)]:
            if found := probe.interval(tallies, unmarked):
                figures[name] = 100 * (found[1] - found[0])
        records.append(figures)
    return records


def flags(probe: Probe, study: Sequence[tuple[Recording, list[Bout]]], random: np.random.Generator) -> Figures:
    """With the marks as they are, and with one of them given another class."""
    count, place = sum(len(marks) for _, marks in study), int(random.integers(len(study)))
    recording, marks = study[place]
    mark, classes = marks[random.integers(len(marks))], len(recording.classes)
    slip = mark._replace(code=int(mark.code + random.integers(1, classes)) % classes)
    spoiled = [*study[:place], (recording, [slip if own == mark else own for own in marks]), *study[place + 1 :]]
    flagged, planted = probe.slips(spoiled), (place, slip.start)
    return {
        "right": 100 * len(probe.slips(study)) / count,
        "beside": 100 * len(flagged - {planted}) / (count - 1),
        "wrong": 100 * (planted in flagged),
    }
