"""Gives tasks to the command, as Parquet or WAV files."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from ..recordings.measures import children_seconds
from .task import Answers, Task


def stage(task: Task, folder: Path) -> list[str | Path]:
    """Writes a task's files, and returns the arguments that state it."""
    rows, marks = folder / ("rows.wav" if task.rate else "rows.parquet"), folder / "marks.csv"
    words: list[str | Path] = ["label" if task.is_live else "propagate", rows, "--labels", marks]
    table = task.table
    if task.seam is not None:
        table = table.assign(subject=np.repeat(["first", "second"], [task.seam, len(table) - task.seam]))
        words += ["--key", "subject", "--share-labels"]
    if task.background is not None:
        words += ["--background", task.classes[task.background]]
    if task.rate:
        soundfile.write(rows, table.to_numpy(), task.rate)
    else:
        table.to_parquet(rows)
    ranges = [{"start_row": start, "end_row": end - 1, "label": task.classes[code]} for start, end, code in task.marks]
    pd.DataFrame(ranges).to_csv(marks, index=False)
    return words


@dataclass(frozen=True)
class Starmesh:
    binary: Path
    #: Parts of the engine to leave out.
    without: Sequence[str] = ()

    def __call__(self, task: Task) -> Answers:
        with tempfile.TemporaryDirectory() as name:
            out = Path(name, "answers.csv")
            self.run(*stage(task, Path(name)), "--output", out)
            kinds = {"prediction": "category", "confidence": float}
            frame = pd.read_csv(out, usecols=list(kinds), dtype=kinds)
        if len(frame) != len(task.table):
            raise RuntimeError(f"starmesh gave {len(frame)} answers for {len(task.table)} rows")
        return Answers(
            frame.prediction.cat.set_categories(task.classes).cat.codes.to_numpy(), frame.confidence.to_numpy()
        )

    def seconds(self, task: Task) -> float:
        """The whole process's processor time, from the file of rows to a file of events."""
        with tempfile.TemporaryDirectory() as name:
            words = stage(task, Path(name))
            before = children_seconds()
            self.run(*words, "--no-rows", "--events", Path(name, "events.csv"))
            return children_seconds() - before

    def run(self, *words: str | Path) -> None:
        environment = os.environ | {"STARMESH_WITHOUT": ",".join(self.without)}
        command = [self.binary, *words, "--threads", "1"]
        done = subprocess.run(command, env=environment, check=False, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"starmesh ended with status {done.returncode}:\n{done.stderr}")
