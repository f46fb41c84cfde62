"""`eval --leave-out` against the same done by hand."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from ..natural.bouts import bouts
from ..natural.corpus import Recording
from ..natural.scores import Figures, score
from ..natural.task import Answers
from .folders import Starmesh, codes_of
from .transfer import share_classes


def differences(starmesh: Starmesh, family: Sequence[Recording]) -> Iterator[Figures]:
    """Up to three recordings are labelled throughout. For each, how far the two ways' F1 lie apart."""
    alike = [family[0], *(other for other in family if share_classes(family[0], other))][:3]
    if len(alike) < 2:
        return
    marked = [(own, bouts(own.truth)) for own in alike]
    said = {
        file["key"]: file
        for file in json.loads(starmesh.run("eval", marked, [], "--leave-out", "--json").stdout)["files"]
    }
    for own in alike:
        codes = codes_of(starmesh.events([pair for pair in marked if pair[0] is not own], [own]), own, own.classes)
        by_hand = score(own.truth, Answers(codes, np.ones(len(codes))))
        yield {name: abs(100 * said[own.name][f"{name}_f1"] - by_hand[name]) for name in ("rows", "bouts")}
