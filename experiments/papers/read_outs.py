"""Class mass normalisation beside the plain harmonic solution: balanced accuracy, with 2 labels a class."""

from pathlib import Path

import numpy as np

from . import data, page
from .runner import stream
from .tlp import nearest_label, rates


def compare(folder: Path) -> None:
    table = []
    for name in ("usps", "letter"):
        for method in ("cg", "tlp"):
            scores = []
            for problem in data.pairs(folder, name, 2):
                models = [{"method": method, "read_out": read_out} for read_out in ("harmonic", "mass")]
                answers = [*(result["classes"] for result in stream(problem, models)), nearest_label(problem)]
                scores.append([np.mean(rates(problem, classes)[1:]) for classes in answers])
            table.append([name, f"`{method}`", *np.mean(scores, axis=0)])
    header = ["pairs of", "method", "`harmonic`", "`mass`", "nearest label"]
    page.show(header, table)
