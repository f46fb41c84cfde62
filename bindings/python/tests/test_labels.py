"""Listing, exporting and correcting labels."""

import io
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from starmesh import Label, Model, StarmeshWarning

X = np.array([[(0, 5, 9)[n // 10 % 3] + n * 7 % 10 / 50] for n in range(60)])
PROBES = [[0.1], [5.1], [9.1]]


def test_one_slip_among_hundreds_stays_doubted():
    rows = np.arange(4200)
    points = np.random.default_rng(0).normal(size=(4200, 2)) + np.outer(rows % 2, [8, 0])
    labels = np.where((rows % 15 == 0) & (rows < 4000), (rows + (rows == 3900)) % 2, None)
    model = Model()
    with pytest.warns(StarmeshWarning, match="doubted"):
        model.observe_many(points, labels)
    assert [label.first for label in model.labels() if label.doubted] == [3900]


@pytest.mark.parametrize("method", ["auto", "tlp", "lolp", "cg"])
def test_slips_are_mended(method):
    model = Model(method=method)
    model.observe_many(X)
    model.teach_range(30, 39, 7)
    for first, label in [(0, 0), (10, 1), (20, "hihg")]:
        model.teach_range(first, first + 9, label)
    assert model.labels()[0] == Label(7, 1, 30, 39, None, None, None, False)
    earlier = model.predict_many(PROBES)

    model.retract(1)
    model.rename("hihg", 2.5)
    assert model.predict_many(PROBES).prediction.tolist() == model.classes == [0, 1, 2.5]
    model.rename(2.5, "1.0")
    model.remove(0)
    assert pickle.loads(pickle.dumps(model)).predict_many(PROBES).prediction.tolist() == [1, 1, 1]
    assert earlier.classes == [7, 0, 1, "hihg"]


def test_a_refused_correction_changes_nothing():
    model = Model(unlabelled=-1)
    model.observe([0.0], "a")
    before = model.to_bytes()
    for correct, message in [
        (lambda: model.retract(5), "no label 5"),
        (lambda: model.retract(-1), "no label -1"),
        (lambda: model.retract(1, key="a"), "no keys"),
        (lambda: model.remove("b"), 'no class "b"'),
        (lambda: model.rename("b", 3), 'no class "b"'),
        (lambda: model.rename("a", -1.0), "means unlabelled"),
    ]:
        with pytest.raises(ValueError, match=message):
            correct()
    assert model.to_bytes() == before


@pytest.mark.parametrize("share_labels", [False, True])
def test_keys_have_their_own_labels(share_labels):
    model = Model(key="unit", share_labels=share_labels)
    model.observe_many([[0], [0], [5], [9]], ["low", "low", "slip", "high"], keys=[1, 2, 2, 1])
    assert [(each.key, each.first, each.label) for each in model.labels(key=2)] == [("2", 0, "low"), ("2", 1, "slip")]
    model.retract(next(each for each in model.labels() if each.label == "slip"))
    model.rename("low", "idle")
    assert model.classes == ["idle", "high"]
    assert "slip" not in model.predict_many([[5], [5]], keys=[1, 2]).prediction


@pytest.mark.parametrize("kind", ["column", "index", "polars"])
@pytest.mark.parametrize("by_time", [False, True])
def test_exported_labels_are_read_by_the_command(tmp_path, kind, by_time):
    labels = [None] * 5 + ["a"] * 5 + [None] * 2 + ["b"] * 30 + [None] * 18
    frame = pd.DataFrame({"time": pd.date_range("2024-01-31", periods=60, freq="250ms"), "x": X[:, 0]})
    given = {"column": frame, "index": frame.set_index("time"), "polars": pl.DataFrame(frame.to_dict("list"))}[kind]
    model = Model()
    for part in (slice(20), slice(20, None)):
        model.observe_many(given[part], labels[part], ranges=True)
    assert pd.Timestamp(model.labels()[1].last_time) == frame.time[41]

    model.export_labels(tmp_path / "marks.csv", by_time=by_time)
    command = [sys.executable, "-m", "starmesh", "label", "--labels", tmp_path / "marks.csv"]
    done = subprocess.run(command, input=frame.to_csv(index=False), capture_output=True, text=True, check=True)
    answers = pd.read_csv(io.StringIO(done.stdout))
    assert [row.prediction if row.basis == "given" else None for row in answers.itertuples()] == labels
