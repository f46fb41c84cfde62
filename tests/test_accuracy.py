"""The default method is as accurate on public data as it was when tests/data/accuracy.json was recorded.

These are parts of the data sets, sized for CI, so the figures are not those of the docs. After a gain, record them anew:

    STARMESH_RECORD=1 pytest tests/test_accuracy.py
"""

import io
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from serving import binary, starmesh

sys.path.append(str(Path(__file__).parents[1]))
from experiments.natural.command import Starmesh
from experiments.natural.corpus import families, read_family
from experiments.natural.jobs import JOBS

RECORD = Path(__file__).parent / "data" / "accuracy.json"
# Points that a group's mean, and any one of its members, may fall by. Processors round differently.
MEAN_SLACK, MEMBER_SLACK = 1, 4
# A figure that is not this far above chance is left out of the record: a guess would pass for it.
ABOVE_CHANCE = 10
ROWS = 10_000


class Figure(NamedTuple):
    score: float
    classes: int


def predictions(*args, table):
    done = starmesh(*args, "-q", stdin=table.to_csv(index=False), timeout=600)
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout), dtype=str, keep_default_na=False)["prediction"]


def balanced_accuracy(truth, found):
    return Figure(100 * (found[truth.index] == truth).groupby(truth).mean().mean(), truth.nunique())


def read(path, **options):
    return pd.read_csv(path, dtype={"label": str}, **options)


def score_table(table, shown, *args):
    found = predictions(*args, table=table.assign(label=table["label"].where(shown)))
    return balanced_accuracy(table["label"][~shown], found)


def tables(data, command):
    """Shuffled rows, after two labels of each class."""
    for name in "letter", "optdigits", "pendigits", "usps":
        table = read(data / f"{name}.csv.gz").sample(frac=1, random_state=0)[: ROWS // 2]
        shown = table.groupby("label").cumcount() < 2
        table = pd.concat([table[shown], table[~shown]], ignore_index=True)
        yield name, score_table(table, table.index < shown.sum(), command)


def drift(data, *flags):
    """Classes that move after their first labels."""
    for path in sorted(data.glob("drift/*.csv.gz")):
        table = read(path, nrows=2 * ROWS)
        yield path.name.split(".")[0], score_table(table, table.index < 50, "label", *flags)


def feedback(data):
    """One row in fifty is labelled."""
    for name in "eeg_eye_state", "elec2", "noaa_weather", "occupancy", "outdoor":
        table = read(data / f"{name}.csv.gz", nrows=ROWS)
        yield name, score_table(table, np.random.default_rng(0).random(len(table)) < 0.02, "label")


def marked(data):
    """The first recordings of each family, with the true classes of the rows after the last mark."""
    for family in sorted(data.glob("recordings/*/")):
        for path in sorted(family.glob("*.csv.gz"))[:2]:
            name, table = path.name.removesuffix(".csv.gz"), read(path)
            marks = read(path.with_name(f"{name}.marks.csv"))
            truth = table.pop("label")[marks["end_row"].max() + 1 :].dropna()
            yield f"{family.name}/{name}", table, marks, truth


def recordings(data, folder, command):
    for name, table, marks, truth in marked(data):
        marks.to_csv(folder / "marks.csv", index=False)
        yield name, balanced_accuracy(truth, predictions(command, "--labels", folder / "marks.csv", table=table))


def unknown_states(data, folder):
    """Without the marks of its last class, that class is to be called unknown, and no other."""
    for name, table, marks, truth in list(marked(data))[::2]:
        hidden = marks["label"].iloc[-1]
        marks[marks["label"] != hidden].to_csv(folder / "marks.csv", index=False)
        found = predictions("label", "--labels", folder / "marks.csv", "--unknown", "novel", table=table)
        yield name, balanced_accuracy(truth == hidden, found == "novel")


def natural(data, job):
    """The F1 of rows in the first recording of each family, if the job suits it."""
    for family in families(data):
        recording = next(read_family(family))
        for figures in JOBS[job](Starmesh(binary()), [recording], 0):
            yield family.name, Figure(figures["rows"], len(recording.classes))


def test_a_table_in_the_order_of_its_writers_is_not_taken_to_drift(data):
    table = read(data / "optdigits.csv.gz")
    shown = table["label"].where(table.groupby("label").cumcount() < 2)
    done = starmesh("label", stdin=table.assign(label=shown).to_csv(index=False), timeout=600)
    assert done.returncode == 0 and "moving" not in done.stderr


GROUPS = {
    "tables, live": lambda data, _: tables(data, "label"),
    "tables, in files": lambda data, _: tables(data, "propagate"),
    "drift": lambda data, _: drift(data, "--drift"),
    "drift, unasked": lambda data, _: drift(data),
    "feedback": lambda data, _: feedback(data),
    "recordings, live": lambda data, folder: recordings(data, folder, "label"),
    "recordings, in files": lambda data, folder: recordings(data, folder, "propagate"),
    "unknown states": unknown_states,
    "natural, a few marks": lambda data, _: natural(data, "few"),
    "natural, only events marked": lambda data, _: natural(data, "events"),
    "natural, live": lambda data, _: natural(data, "live"),
}


@pytest.mark.parametrize("group", GROUPS)
def test_accuracy_has_not_fallen(data, tmp_path, group):
    figures = dict(GROUPS[group](data, tmp_path))
    found = pd.Series({name: round(float(figure.score), 1) for name, figure in figures.items()})
    least = pd.Series({name: 100 / figure.classes + ABOVE_CHANCE for name, figure in figures.items()})
    record = json.loads(RECORD.read_text())
    if os.environ.get("STARMESH_RECORD"):
        assert (found >= least)[list(record.get(group, ()))].all(), "a recorded figure has fallen to chance"
        RECORD.write_text(json.dumps(record | {group: found[found >= least].to_dict()}, indent=2) + "\n")
        pytest.skip("recorded, not checked")
    recorded = pd.Series(record[group])
    assert (recorded >= least[recorded.index]).all()
    changes = found[recorded.index] - recorded
    assert changes.mean() >= -MEAN_SLACK and changes.min() >= -MEMBER_SLACK, changes.sort_values().to_string()
