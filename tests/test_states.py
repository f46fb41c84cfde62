"""`starmesh states`, and its marks on their way to `propagate`."""

import io

import numpy as np
import pandas as pd
import pytest
from serving import starmesh
from studying import Study

LEVELS = {"idle": [0, 0], "pumping": [6, 0], "leaking": [6, -6]}
COURSE = ["idle", "pumping", "idle", "leaking", "idle", "pumping"] * 3


def plant(course=COURSE, seed=0):
    truth = np.repeat(course, 200)
    values = np.random.default_rng(seed).normal([LEVELS[name] for name in truth])
    return pd.DataFrame(values.round(2), columns=["flow", "pressure"]), truth


def run(*args):
    done = starmesh(*args)
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout)), done.stderr


def classes_of(marks, truth):
    """The true classes in the middle of each label's marks."""
    middles = truth[(marks.start_row + marks.end_row) // 2]
    return {label: set(middles[marks.label == label]) for label in marks.label}


@pytest.fixture
def pump(tmp_path):
    rows, truth = plant()
    rows.to_csv(tmp_path / "pump.csv", index=False)
    return tmp_path / "pump.csv", truth


def test_renamed_states_label_the_recording(pump, tmp_path):
    path, truth = pump
    marks, notices = run("states", path)
    assert classes_of(marks, truth) == {"state 1": {"idle"}, "state 2": {"pumping"}, "state 3": {"leaking"}}
    assert "in 3 stretches" in notices.splitlines()[-1] and "pressure lower" in notices.splitlines()[-1]
    assert "nothing to learn from" not in notices
    assert len(marks) <= 9 and len(run("states", path, "--all")[0]) == len(COURSE)

    marks.replace({f"state {place + 1}": name for place, name in enumerate(LEVELS)}).to_csv(
        tmp_path / "marks.csv", index=False
    )
    answers, _ = run("propagate", path, "--labels", tmp_path / "marks.csv")
    assert (answers.prediction == truth).mean() > 0.97


def test_given_marks_are_kept_and_their_states_are_not_offered(pump, tmp_path):
    path, truth = pump
    given = tmp_path / "given.csv"
    given.write_text('start_row,end_row,label\n20,180,"idle, cold"\n220,380,state 1\n')
    marks, notices = run("states", path, "--labels", given)
    assert classes_of(marks, truth) == {"idle, cold": {"idle"}, "state 1": {"pumping"}, "state 2": {"leaking"}}
    assert 'against "state 1", pressure lower' in notices
    refused = starmesh("states", path, "--labels", given, "-o", given)
    assert refused.returncode == 2 and "would overwrite" in refused.stderr


def test_interleaved_keys_and_skipped_rows_keep_their_numbers(tmp_path):
    parts = [plant(course, seed) for seed, course in enumerate([COURSE[:12], COURSE[3:15]])]
    rows = pd.concat([own.assign(unit=unit, truth=truth) for unit, (own, truth) in zip("ab", parts, strict=True)])
    rows = rows.sort_index(kind="stable").reset_index(drop=True).astype({"flow": object})
    rows.loc[1000:1299, "flow"] = "broken"
    rows.drop(columns="truth").to_csv(tmp_path / "units.csv", index=False)
    reading = [tmp_path / "units.csv", "--key", "unit", "--features", "flow,pressure", "--on-bad-row", "skip"]
    marks, _ = run("states", *reading)
    assert list(rows.unit[marks.start_row]) == list(rows.unit[marks.end_row]) == list(marks.key)
    marks.to_csv(tmp_path / "marks.csv", index=False)
    answers, _ = run("propagate", *reading, "--share-labels", "--labels", tmp_path / "marks.csv")
    counts = pd.crosstab(answers.prediction, rows.truth)
    assert counts.shape == (3, 3) and counts.max(axis=1).sum() > 0.95 * counts.sum().sum()


def test_a_study_of_sound_shares_its_states_and_outlives_a_bad_file(binary, tmp_path):
    study = Study(binary, tmp_path)
    study.sound("a", rounds=4)
    study.sound("day 2/b", rounds=4, rate=16000, channels=2)
    study.path("data/c.wav").write_text("no sound")
    done = starmesh("states", tmp_path / "data", "-o", tmp_path / "marks.csv")
    assert done.returncode == 1 and "c.wav" in done.stderr
    study.path("data/c.wav").unlink()
    answers, _ = run("propagate", tmp_path / "data", "--labels", tmp_path / "marks.csv")
    counts = pd.crosstab(answers.prediction, np.concatenate(list(study.truths.values())))
    assert len(counts) <= 6 and counts.max(axis=1).sum() > 0.9 * len(answers)


def test_rows_without_a_change_are_one_state_and_no_rows_are_none():
    done = starmesh("states", stdin="x,y\n" + "1.5,2\n" * 500)
    assert done.stdout == "start_row,end_row,label\n0,499,state 1\n" and "no lasting change" in done.stderr
    assert starmesh("states", stdin="x,y\n").stdout == "start_row,end_row,label\n"
