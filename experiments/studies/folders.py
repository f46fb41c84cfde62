"""A family of recordings as a folder, and the command run on it."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from ..natural.bouts import NONE, Bout, paint
from ..natural.corpus import Recording

#: Recordings, each with its marks.
Marked = Sequence[tuple[Recording, list[Bout]]]


def stage(recordings: Iterable[Recording], folder: Path) -> None:
    """Writes the rows alone, as WAV or Parquet."""
    folder.mkdir(parents=True, exist_ok=True)
    for recording in recordings:
        if recording.rate:
            soundfile.write(folder / f"{recording.name}.wav", recording.table.to_numpy(), recording.rate)
        else:
            recording.table.to_parquet(folder / f"{recording.name}.parquet")


def write_marks(marked: Marked, path: Path) -> None:
    ranges = [(own.name, start, end - 1, own.classes[code]) for own, marks in marked for start, end, code in marks]
    pd.DataFrame(ranges, columns=["file", "start_row", "end_row", "label"]).to_csv(path, index=False)


def codes_of(events: pd.DataFrame, recording: Recording, classes: list[str]) -> np.ndarray:
    """Each row's place in `classes`."""
    own = events[events.key == recording.name]
    codes = pd.Index(classes).get_indexer(own["class"])
    found = (Bout(*cells) for cells in zip(own.start_row, own.end_row + 1, codes, strict=True))
    return paint((bout for bout in found if bout.code != NONE), len(recording.table))


@dataclass(frozen=True)
class Starmesh:
    binary: Path
    #: Parts of the engine to leave out.
    without: Sequence[str] = ()

    def __call__(self, marked: Recording, marks: list[Bout], others: Sequence[Recording]) -> list[np.ndarray]:
        events = self.events([(marked, marks)], others)
        return [codes_of(events, other, marked.classes) for other in others]

    def events(self, marked: Marked, others: Sequence[Recording]) -> pd.DataFrame:
        with tempfile.TemporaryDirectory() as name:
            events = Path(name, "events.csv")
            self.run("propagate", marked, others, "--no-rows", "--events", events)
            return pd.read_csv(events, dtype={"key": str, "class": str})

    def run(
        self, command: str, marked: Marked, others: Sequence[Recording], *flags: str | Path
    ) -> subprocess.CompletedProcess[str]:
        with tempfile.TemporaryDirectory() as name:
            folder, labels = Path(name, "study"), Path(name, "marks.csv")
            stage([*(own for own, _ in marked), *others], folder)
            write_marks(marked, labels)
            environment = os.environ | {"STARMESH_WITHOUT": ",".join(self.without)}
            words: list[str | Path] = [self.binary, command, folder, "--labels", labels, *flags]
            done = subprocess.run(words, env=environment, check=False, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"starmesh ended with status {done.returncode}:\n{done.stderr}")
        return done
