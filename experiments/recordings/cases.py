"""Recordings with their marks, the variants of them that the experiments need, and the scores."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from .measures import changes

#: A first row, the row after the last, and a class.
Bout = tuple[int, int, str]


def bouts(classes: np.ndarray) -> list[Bout]:
    return [(start, end, str(classes[start])) for start, end in itertools.pairwise(changes(classes))]


@dataclass(frozen=True)
class Case:
    family: str
    rows: np.ndarray
    #: Text, and empty where a row has no class.
    truth: np.ndarray
    marks: list[Bout]

    def scored(self) -> np.ndarray:
        """The numbers of the rows that have a class and come after every mark."""
        known = np.nonzero(self.truth != "")[0]
        return known[known >= max(end for _, end, _ in self.marks)]

    def accuracy(self, answers: np.ndarray) -> float:
        """The mean of the classes' recalls, in percent."""
        rows = self.scored()
        return 100 * float(pd.Series(answers[rows] == self.truth[rows]).groupby(self.truth[rows]).mean().mean())

    def segment_f1(self, answers: np.ndarray) -> float:
        """A bout is found if one of its class has an intersection over union above a half (Lea et al. 2017)."""
        rows = self.scored()
        true, said = bouts(self.truth[rows]), bouts(answers[rows])

        def matches(a: Bout, b: Bout) -> bool:
            return a[2] == b[2] and (min(a[1], b[1]) - max(a[0], b[0])) / (max(a[1], b[1]) - min(a[0], b[0])) > 0.5

        return 200 * sum(any(matches(a, b) for b in said) for a in true) / (len(true) + len(said))

    def half_labelled(self) -> "Case":
        return replace(self, marks=[bout for bout in bouts(self.truth[: len(self.truth) // 2]) if bout[2]])

    def hiding_last_class(self, name: str) -> "Case":
        """The class that was the last to be marked has no marks, and its rows are truly called `name`."""
        *_, hidden = dict.fromkeys(own for *_, own in self.marks)
        marks = [mark for mark in self.marks if mark[2] != hidden]
        return replace(self, marks=marks, truth=np.where(self.truth == hidden, name, self.truth))

    def with_noise(self) -> "Case":
        return replace(self, rows=np.hstack([self.rows, np.random.default_rng(0).normal(size=self.rows.shape)]))

    def in_other_units(self) -> "Case":
        random, columns = np.random.default_rng(0), self.rows.shape[1]
        shifted = self.rows + 100 * random.normal(size=columns) * self.rows.std(0)
        return replace(self, rows=shifted * 10 ** random.uniform(-4, 4, columns))


def recordings(data: Path, folder: str = "recordings") -> Iterator[Case]:
    for path in sorted(data.glob(f"{folder}/*/*.marks.csv")):
        frame = pd.read_csv(str(path).replace(".marks.csv", ".csv.gz"), dtype={"label": str}, keep_default_na=False)
        listed = pd.read_csv(path, dtype={"label": str})
        marks = list(zip(listed.start_row, listed.end_row + 1, listed.label, strict=True))
        yield Case(path.parent.name, frame.drop(columns="label").to_numpy(float), frame.label.to_numpy(str), marks)


def shuffled_tables(data: Path) -> Iterator[Case]:
    """Five rows of each class come first, as one mark a class. The rest are in random order."""
    for name in ("usps", "letter", "pendigits", "optdigits"):
        frame = pd.read_csv(data / f"{name}.csv.gz", dtype={"label": str}).sample(frac=1, random_state=0)
        first = frame.groupby("label").head(5).sort_values("label")
        frame = pd.concat([first, frame.drop(first.index)])
        truth = frame.label.to_numpy(str)
        yield Case(name, frame.drop(columns="label").to_numpy(float), truth, bouts(truth[: len(first)]))
