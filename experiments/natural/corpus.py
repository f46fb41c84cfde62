"""Reads DATA/natural, which has a folder for each family of recordings.

A table is NAME.csv.gz, with a column `label`. Sound is NAME.flac, with NAME.truth.csv of `start_row,end_row,label`.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from .bouts import NONE, Bout, bouts, paint

#: The rows of a class with fewer bouts are left in place, as rows without a class.
ENOUGH_BOUTS = 5


@dataclass(frozen=True)
class Recording:
    name: str
    table: pd.DataFrame
    #: Samples a second if it is sound, which has one column.
    rate: int | None
    #: Sorted. A code is a place in this list.
    classes: list[str]
    truth: np.ndarray


def recode(codes: np.ndarray, old: list[str], new: list[str]) -> np.ndarray:
    """Codes of one list of classes as codes of another, which may lack some."""
    return np.where(codes == NONE, NONE, pd.Index(new).get_indexer(old)[codes])


def read(path: Path) -> Recording:
    name = path.name.partition(".")[0]
    if path.suffix == ".flac":
        samples, rate = soundfile.read(path, dtype="int16")
        table = pd.DataFrame({"sound": samples})
        ranges = pd.read_csv(path.with_suffix(".truth.csv"), dtype={"label": str})
        labels = ranges.label.astype("category").cat
        codes = paint(map(Bout, ranges.start_row, ranges.end_row + 1, labels.codes), len(table))
    else:
        table, rate = pd.read_csv(path, dtype={"label": str}), None
        labels = table.pop("label").astype("category").cat
        codes = labels.codes.to_numpy()
    names = list(labels.categories)
    counts = Counter(names[bout.code] for bout in bouts(codes))
    classes = sorted(label for label, count in counts.items() if count >= ENOUGH_BOUTS)
    return Recording(name, table, rate, classes, recode(codes, names, classes))


def families(data: Path) -> list[Path]:
    return sorted(data.glob("natural/*/"))


def read_family(folder: Path) -> Iterator[Recording]:
    """By name, without those that have no two classes to tell apart."""
    paths = sorted(path for path in folder.iterdir() if path.name.endswith((".csv.gz", ".flac")))
    return (recording for recording in map(read, paths) if len(recording.classes) >= 2)
