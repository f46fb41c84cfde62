"""Public data sets as streams of six kinds."""

import functools
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import wfdb
from numpy.random import Generator
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
STATIC = ("usps", "letter", "pendigits", "optdigits")
FEEDBACK = ("elec2", "noaa_weather", "occupancy", "eeg_eye_state", "outdoor")


@functools.cache
def probe(is_tunable: bool) -> Path:
    """Builds the Rust half. The one whose constants can be changed is slower, and has a folder of its own."""
    target = ROOT / "target" / ("tuning" if is_tunable else "")
    command = ["cargo", "build", "--quiet", "--release", "--workspace", "--bin=auto-probe", f"--target-dir={target}"]
    subprocess.run(command + ["--features=starmesh/tuning"] * is_tunable, cwd=ROOT, check=True)
    return target / "release/auto-probe"


@dataclass(frozen=True)
class Stream:
    name: str
    rows: NDArray[np.float64]
    # Class numbers, or -1 for a row that is not scored.
    truth: NDArray[np.int64]
    shown: NDArray[np.bool_]
    options: tuple[str, ...] = ()

    def with_random_labels(self, count: int, random: Generator) -> "Stream":
        shown = self.shown.copy()
        shown[random.choice(np.flatnonzero(~shown), count, replace=False)] = True
        return replace(self, shown=shown)

    def with_slips(self, random: Generator) -> "Stream":
        """One shown label in ten names another class."""
        labels, classes = self.truth.copy(), self.truth.max() + 1
        wrong = random.permutation(np.flatnonzero(self.shown))[::10]
        labels[wrong] = (labels[wrong] + random.integers(1, classes, len(wrong))) % classes
        return replace(self, truth=labels)

    def run(self, *options: str, rows: int | None = None, tuning: str = "") -> pd.DataFrame:
        sizes = str(self.rows.shape[1]), str(rows or len(self.rows))
        command = [str(probe(bool(tuning))), *sizes, *self.options, *options]
        environment = os.environ | {"STARMESH_TUNING": tuning}
        records = np.c_[self.rows, self.truth, self.shown].astype("<f4").tobytes()
        figures = np.frombuffer(subprocess.check_output(command, input=records, env=environment), "<f4")
        answers = pd.DataFrame(figures[:-1].reshape(-1, 4), columns=["prediction", "confidence", "ask", "us"])
        answers.attrs["state_bytes"] = int(figures[-1])
        return answers

    def score(self, answers: pd.DataFrame) -> float:
        scored = ~self.shown & (self.truth >= 0)
        right = (answers.prediction == self.truth)[scored]
        return float(100 * right.groupby(self.truth[scored]).mean().mean())


def labelled_first(name: str, rows: NDArray[np.float64], classes: pd.Series) -> Stream:
    """The first two rows of each class are shown, before all the others."""
    shown = classes.groupby(classes).cumcount().to_numpy() < 2
    order = np.argsort(~shown, kind="stable")
    return Stream(name, rows[order], pd.factorize(classes)[0][order], shown[order])


def table(data: Path, name: str, random: Generator) -> Stream:
    """Static sets are shuffled. The others keep their order, and show the first row of each class."""
    frame = pd.read_csv(data / f"{name}.csv.gz")
    if name in STATIC:
        frame = frame.sample(frac=1, random_state=random)
    classes = frame.pop("label")
    if name in STATIC:
        return labelled_first(name, frame.to_numpy(float), classes)
    return Stream(name, frame.to_numpy(float), pd.factorize(classes)[0], ~classes.duplicated().to_numpy())


def sensor(name: str, rows: NDArray[np.float64], truth: NDArray[np.int64], split: int, random: Generator) -> Stream:
    """Six rows of each class are shown before `split`, each well inside its stretch. The rows after it are scored."""
    early = pd.Series(truth[:split])
    inside = early[(early >= 0) & (early == early.shift(64)) & (early.index >= 128)]
    numbers = np.arange(len(truth))
    shown = np.isin(numbers, inside.groupby(inside).sample(6, random_state=random).index)
    return Stream(name, rows, np.where(shown | (numbers >= split), truth, -1), shown, ("window=128", "hop=8"))


def static(data: Path, random: Generator) -> Iterator[Stream]:
    return (table(data, name, random) for name in STATIC)


def signal(data: Path, random: Generator) -> Iterator[Stream]:
    for path in sorted(data.glob("daphnet/*.txt.gz")):
        log = pd.read_csv(path, sep=" ", header=None)
        log = log[log[10] > 0].to_numpy()
        freezes = np.flatnonzero(log[:, 10] == 2)
        yield sensor("daphnet", log[:, 1:10].astype(float), log[:, 10], freezes[len(freezes) // 2], random)
    for first in sorted(data.glob("hapt/*.csv.gz"))[::2]:
        recordings = [pd.read_csv(path) for path in sorted(data.glob(f"hapt/*_{first.name.split('_')[1]}"))]
        log = pd.concat(recordings)
        activity = log.pop("label").where(lambda label: label.between(1, 6), -1)
        yield sensor("hapt", log.to_numpy(), activity.to_numpy(), len(recordings[0]), random)
    for header in sorted(data.glob("mitdb/*.hea")):
        record = str(header.with_suffix(""))
        lead, marks = wfdb.rdrecord(record).p_signal[:, 0], wfdb.rdann(record, "atr")
        kinds = pd.Series(marks.symbol, marks.sample).loc[90 : len(lead) - 145]
        kinds = kinds[kinds.isin(["A", "V"])]
        if kinds.value_counts().min() >= 10:
            beats = lead[kinds.index.to_numpy()[:, None] + np.arange(-90, 144)]
            yield labelled_first("mitdb", beats - np.median(beats, axis=1)[:, None], kinds.reset_index(drop=True))


def drift(data: Path, random: Generator) -> Iterator[Stream]:
    for path in sorted(data.glob("drift/*.csv.gz")):
        name = path.name.removesuffix(".csv.gz")
        stream = table(path.parent, name, random)
        shown = np.arange(len(stream.rows)) < (150 if name == "keystroke" else 50)
        yield replace(stream, shown=shown, options=("drift=true",))


def unasked(data: Path, random: Generator) -> Iterator[Stream]:
    """The drifting streams, without the option `drift`."""
    return (replace(stream, options=()) for stream in drift(data, random))


def feedback(data: Path, random: Generator) -> Iterator[Stream]:
    for name in FEEDBACK:
        stream = table(data, name, random)
        yield stream.with_random_labels(len(stream.rows) // (20 if name == "outdoor" else 100), random)


def moving(data: Path, random: Generator) -> Iterator[Stream]:
    """The start of each drifting stream, with labels that keep coming in place of the option `drift`."""
    for stream in drift(data, random):
        start = Stream(stream.name, stream.rows[:40_000], stream.truth[:40_000], stream.shown[:40_000])
        yield start.with_random_labels(len(start.rows) // 100, random)
