"""The command, and the random forest that a user might write instead."""

import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from .cases import Case
from .measures import children_seconds

COMMANDS = {"live": "label", "file": "propagate"}


@dataclass(frozen=True)
class Run:
    answers: np.ndarray
    confidence: np.ndarray
    #: Processor time a row.
    microseconds: float


def starmesh(binary: Path, case: Case, *flags: str) -> dict[str, Run]:
    """Each mode's run. Its time is the whole process's, from CSV to CSV."""
    runs = {}
    with tempfile.TemporaryDirectory() as name:
        rows, marks, out = (Path(name, file) for file in ("rows.csv", "marks.csv", "out.csv"))
        header = ",".join(f"x{column}" for column in range(case.rows.shape[1]))
        np.savetxt(rows, case.rows, "%.10g", ",", header=header, comments="")
        marks.write_text("start_row,end_row,label\n" + "".join(f"{a},{b - 1},{c}\n" for a, b, c in case.marks))
        for mode, command in COMMANDS.items():
            before = children_seconds()
            with out.open("w") as answers:
                words = [str(binary), command, str(rows), "--labels", str(marks), "--threads", "1", *flags]
                subprocess.run(words, stdout=answers, stderr=subprocess.PIPE, check=True)
            spent = 1e6 * (children_seconds() - before) / len(case.rows)
            frame = pd.read_csv(out, usecols=["prediction", "confidence"], dtype={"prediction": str})
            runs[mode] = Run(frame.prediction.fillna("").to_numpy(str), frame.confidence.to_numpy(float), spent)
    return runs


def forest(case: Case) -> dict[str, Run]:
    """200 trees on moments and 16 log band powers of a window a quarter of the median mark.

    In a finished file the window is centred, and nine windows vote. Its time leaves out reading and writing.
    """
    start = time.process_time()
    width = int(np.clip(np.median([end - first for first, end, _ in case.marks]) // 4, 16, 512))
    hop, numbers = width // 4, np.arange(len(case.rows))

    def describe(ends: np.ndarray) -> np.ndarray:
        windows = case.rows[np.maximum(ends[:, None] - np.arange(width)[::-1], 0)]
        tapered = (windows - windows.mean(1, keepdims=True)) * np.hanning(width)[:, None]
        power = np.abs(np.fft.rfft(tapered, axis=1)[:, 1:]) ** 2
        bands = [np.log(band.sum(1) + 1e-30) for band in np.array_split(power, min(16, width // 2), axis=1)]
        steps = np.abs(np.diff(windows, axis=1)).mean(1)
        return np.hstack([windows.mean(1), windows.std(1), windows.min(1), windows.max(1), steps, *bands])

    taught = [np.arange(min(first + width, end) - 1, end, hop // 2) for first, end, _ in case.marks]
    names, codes = np.unique([name for *_, name in case.marks], return_inverse=True)
    classes = np.repeat(codes, [len(ends) for ends in taught])
    trees = RandomForestClassifier(200, class_weight="balanced", random_state=0)
    found = names[trees.fit(describe(np.concatenate(taught)), classes).predict(describe(numbers[::hop]))]
    voted = pd.get_dummies(found).rolling(9, center=True, min_periods=1).sum().idxmax(axis=1).to_numpy(str)
    answers = {"live": found[numbers // hop], "file": voted[np.minimum(numbers + width // 2, numbers[-1]) // hop]}
    spent = 1e6 * (time.process_time() - start) / len(numbers)
    return {mode: Run(said, np.ones(len(said)), spent) for mode, said in answers.items()}
