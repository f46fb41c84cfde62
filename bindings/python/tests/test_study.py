"""Studies, against the command."""

import io
import itertools
import json
import pickle
import shutil
import signal
import wave
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import starmesh
from motors import MARKED, PERIODS, ROWS, assert_as_written, command, motor, tables_of_command, write_study
from starmesh import SnapshotError, StarmeshWarning, StudyModel

# Whether a motor is unlike the others is not tested here. Any other warning is a fault.
pytestmark = pytest.mark.filterwarnings("ignore:unlike the marked files", "error:(?!unlike):starmesh.StarmeshWarning")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_study(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    write_study(root)
    return starmesh.study(root / "motors", labels=root / "marks").model


def assert_same(one, other, keys=PERIODS):
    for name in ["events", "summary"]:
        frames = [getattr(study, name).to_pandas() for study in (one, other)]
        frames = [frame[frame["key"].isin(list(keys))].reset_index(drop=True) for frame in frames]
        assert len(frames[0])
        pd.testing.assert_frame_equal(*frames, check_exact=True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bin": "5s", "background": "rest", "hold": "200ms"},
        {"bin": 500, "window": 8, "features": "x", "solver": "harmonic"},
        {"unknown": "odd"},
    ],
    ids=str,
)
def test_the_tables_are_the_commands(tmp_path, options):
    flags = [f"--{name}={value}" for name, value in options.items()]
    events, summary = tables_of_command(tmp_path, "motors", "--labels", "marks", *flags)
    study = starmesh.study("motors", labels="marks", **options)
    assert_as_written(study.events.to_pandas(), events.fillna({"reasons": ""}))
    assert_as_written(study.summary.to_pandas(), summary)
    assert list(study.files) == ["key", "path", "marked", "distance", "is_unlike", "reason", "error"]
    assert study.files["key"].tolist() == list(PERIODS)
    assert study.files["key"][study.files["marked"]].tolist() == MARKED


def test_the_files_written_are_the_commands():
    def results(folder):
        Path(folder).mkdir()
        return {"events": f"{folder}/{{key}}.txt", "summary": f"{folder}/all.csv", "report": f"{folder}/all.html"}

    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.*")}

    flags = [f"--{name}={path}" for name, path in results("theirs").items()]
    command("propagate", "motors", "--labels=marks", "--no-rows", "--events-format=audacity", *flags)
    starmesh.study("motors", labels="marks", events_format="audacity", **results("ours"))
    assert len(contents("ours")) == len(PERIODS) + 2
    assert contents("ours") == contents("theirs")


def test_sound_is_labelled_as_by_the_command(tmp_path):
    Path("calls").mkdir()
    rows = np.arange(24_000)
    for seed, name in enumerate("ab"):
        sound = np.random.default_rng(seed).normal(size=len(rows)) * 100 + rows // 4000 % 2 * 9000 * np.sin(rows)
        with wave.open(f"calls/{name}.wav", "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(sound.astype("<i2").tobytes())
    Path("calls/a.txt").write_text("0.5\t1\tcall\n1.5\t2\tcall\n")
    events, summary = tables_of_command(tmp_path, "calls", "--labels=calls", "--background=quiet")
    study = starmesh.study("calls", labels="calls", background="quiet")
    assert_as_written(study.events.to_pandas(), events)
    assert_as_written(study.summary.to_pandas(), summary)


@pytest.mark.parametrize(
    ("times", "kind", "unit"),
    [(None, np.int64, "rows"), (pd.date_range("2024-01-01", periods=ROWS, freq="s"), object, "seconds")],
    ids=["no times", "dates"],
)
def test_events_are_placed_as_the_files_place_their_rows(tmp_path, times, kind, unit):
    Path("own").mkdir()
    for name, labels in [("a", ["rest"] * 100 + ["run"] * 100), ("b", [])]:
        frame = motor(100).assign(time=times).dropna(axis=1).assign(label=pd.Series(labels, dtype=object))
        frame.to_csv(f"own/{name}.csv", index=False)
    events, summary = tables_of_command(tmp_path, "own", "--ranges")
    study = starmesh.study("own", ranges=True)
    assert study.events["start"].dtype == kind and unit in study.summary
    assert_as_written(study.events.to_pandas(), events)
    assert_as_written(study.summary.to_pandas(), summary)


def test_a_state_passes_both_ways(tmp_path, model):
    model.save("ours.state")
    events, summary = tables_of_command(tmp_path, "motors", "--from=ours.state")
    command("propagate", "motors", "--labels=marks", "--no-rows", "--state=theirs.state")
    study = starmesh.study("motors", model=StudyModel.load("theirs.state"))
    assert_as_written(study.events.to_pandas(), events)
    assert_as_written(study.summary.to_pandas(), summary)
    assert_same(study, starmesh.study("motors", labels="marks"), PERIODS.keys() - MARKED)


def test_options_take_the_place_of_a_models_own(tmp_path, model):
    model.save("motors.state")
    events, _ = tables_of_command(tmp_path, "motors", "--from=motors.state", "--hold=3s")
    study = starmesh.study("motors", model=model, hold="3s")
    assert_as_written(study.events.to_pandas(), events)
    assert "hold" not in model.options
    loaded = pickle.loads(pickle.dumps(StudyModel.load("motors.state", hold="3s")))
    assert loaded.options == study.model.options == {"window": "auto", "hold": 150}


def test_a_study_pickles_with_its_model(model):
    study = starmesh.study("motors", model=model)
    copy = pickle.loads(pickle.dumps(study))
    assert not copy.files["marked"].any()
    assert (copy.model.classes, copy.model.features, copy.model.choice) == (["rest", "run"], ["x", "y"], model.choice)
    assert_same(copy, study)
    assert_same(starmesh.study("motors", model=copy.model), study)


def test_order_threads_and_other_files_change_nothing(model):
    assert_same(*(starmesh.study("motors", labels="marks", threads=threads) for threads in (1, 3)))
    keys = ["m10", "m2", "m1"]
    few = starmesh.study([f"motors/{key}.csv" for key in keys], labels="marks")
    assert_same(few, starmesh.study("motors", labels="marks"), keys)

    alone = starmesh.study("motors", model=model, threads=1)
    with ThreadPoolExecutor(4) as pool:
        for study in pool.map(lambda threads: starmesh.study("motors", model=model, threads=threads), [1, 2, 1, 2]):
            assert_same(study, alone)


def test_one_files_rows_get_the_commands_answers(model):
    model.save("motors.state")
    written = pd.read_csv(io.StringIO(command("propagate", "motors/m10.csv", "--from=motors.state")))
    answers = model.label("motors/m10.csv")
    assert answers.prediction.tolist() == written["prediction"].tolist()
    np.testing.assert_allclose(answers.confidence, written["confidence"], atol=1e-3)
    assert np.mean((answers.prediction == "run") == np.arange(ROWS) // PERIODS["m10"] % 2) > 0.9
    assert answers.scores.shape == (ROWS, 2) and answers.events[-1].end == ROWS - 1
    with pytest.raises(ValueError, match="takes one file"):
        model.label("motors")


def test_unreadable_files_cost_no_other_its_answers():
    whole = starmesh.study("motors", labels="marks")
    for number in range(5):
        Path(f"motors/bad{number}.csv").write_text("time,x,y\n0,1,2\n1,2\n")
    with pytest.warns(StarmeshWarning) as caught:
        study = starmesh.study("motors", labels="marks")
    [warning] = [own for own in caught if "bad" in str(own.message)]
    assert str(warning.message).startswith("5 of 9 files could not be labelled:\n  motors/bad0.csv")
    assert warning.filename == __file__
    assert [error is not None for error in study.files["error"]] == [True] * 5 + [False] * 4
    assert study.files.to_polars()["distance"].null_count() == 5
    assert_same(study, whole)


def test_a_notice_does_not_come_for_every_file(model):
    Path("gappy").mkdir()
    for number in range(12):
        motor(100).drop(range(500, 700)).to_csv(f"gappy/{number}.csv", index=False)
    with pytest.warns(StarmeshWarning) as caught:
        starmesh.study("gappy", model=model)
    assert len(caught) <= 5 and any("like those above: 9" in str(own.message) for own in caught)


def test_leaving_out_gives_the_commands_figures():
    written = json.loads(command("eval", "motors", "--labels=marks", "--leave-out", "--json"))
    scores = starmesh.leave_out("motors", labels="marks").to_pandas()
    expected = pd.json_normalize(written["files"], "classes", ["key", "marked"])
    assert_as_written(scores, expected[list(scores)])
    assert scores.groupby("key")["rows_f1"].mean().mean() == pytest.approx(written["rows_f1"])


def test_a_signal_ends_a_study_and_leaves_no_file(model):
    # Another signal may be on its way when the timer stops, and must not interrupt the tests themselves.
    turns = itertools.count()

    def interrupt(*_):
        if any(Path("out").iterdir()) and next(turns) == 0:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise KeyboardInterrupt

    for number in range(200):
        shutil.copy("motors/m1.csv", f"motors/copy{number}.csv")
    Path("out").mkdir()
    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.01, 0.01)
    try:
        with pytest.raises(KeyboardInterrupt):
            starmesh.study("motors", model=model, events="out/{key}.csv", summary="summary.csv", threads=2)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert 0 < len(list(Path("out").iterdir())) < 200
    assert not list(Path().glob("*summary*"))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"paths": "nowhere"}, FileNotFoundError, "nowhere"),
        ({"labels": "nowhere"}, FileNotFoundError, "nowhere"),
        ({"summary": "nowhere/summary.csv"}, FileNotFoundError, "nowhere"),
        ({"paths": []}, ValueError, "needs a folder"),
        ({"paths": "motors/m1.csv", "labels": None}, ValueError, "no recording has a mark"),
        ({"summary": "motors/m1.csv"}, ValueError, "summary would overwrite"),
        ({"events": "marks/{key}.txt"}, ValueError, "events would write into"),
        ({"events": "out.txt", "events_format": "word"}, ValueError, "events_format: expected one of"),
        ({"events_format": "raven"}, ValueError, "needs events"),
        ({"bin": "soon"}, ValueError, "bin must be a time"),
        ({"time_column": "when"}, ValueError, "when"),
        ({"colour": "red"}, ValueError, "colour: there is no such option"),
        ({"tau": 5}, ValueError, "tau"),
        ({"background": "off", "window": 8}, ValueError, 'no row is marked "off"'),
        ({"reviewed": ".."}, ValueError, "reviewed needs background"),
        ({"threads": 0}, ValueError, "threads must be"),
        ({"model": "motors.state"}, TypeError, "StudyModel.load"),
    ],
    ids=str,
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message) as caught:
        starmesh.study(**{"paths": "motors", "labels": "marks"} | arguments)
    assert "--" not in str(caught.value)


def test_a_model_takes_no_marks_and_no_damaged_snapshot(model):
    with pytest.raises(ValueError, match="labels is for learning"):
        starmesh.study("motors", labels="marks", model=model)
    with pytest.raises(SnapshotError):
        StudyModel.from_bytes(model.to_bytes()[:-9])


def test_each_track_is_labelled_as_if_it_were_alone():
    for path in Path("marks").iterdir():
        marks = pd.read_csv(path)
        pd.concat([marks.assign(track="all"), marks[1:].assign(track="later")]).to_csv(path, index=False)
    with pytest.warns(StarmeshWarning, match="2 tracks: all, later"):
        both = starmesh.study("motors", labels="marks")
    for track in ["all", "later"]:
        alone = starmesh.study("motors", labels="marks", track=track)
        for name in ["events", "summary"]:
            part = getattr(both, name).to_pandas().query("track == @track").drop(columns="track")
            pd.testing.assert_frame_equal(part.reset_index(drop=True), getattr(alone, name).to_pandas())
    with pytest.raises(ValueError, match="pick one with track"):
        both.model.to_bytes()
    with pytest.warns(StarmeshWarning, match="2 tracks"), pytest.raises(ValueError, match="pick one with track"):
        starmesh.leave_out("motors", labels="marks")
