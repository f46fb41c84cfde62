"""A study through the command: its answers, its saved model and its results."""

import json
import os
import signal
import subprocess
import time

import crowsetta
import numpy as np
import pandas as pd
import pympi
import pytest
import soundfile
from pandas.testing import assert_frame_equal
from praatio import textgrid
from studying import CLASSES, SOUND_RATE, TABLE_RATE, Study, bouts, frame, of_key

KEYS = ["m1", "m2", "m3", "m10"]
STUDY = ["data", "--labels", "marks"]


def made(binary, folder, kind, keys=KEYS, **options):
    """The first two recordings are marked."""
    study = Study(binary, folder)
    for key in keys:
        getattr(study, kind)(key, **options)
    study.mark(*keys[:2])
    return study


@pytest.fixture(scope="module", params=["table", "sound"])
def done(request, binary, tmp_path_factory):
    study = made(binary, tmp_path_factory.mktemp("study"), request.param)
    study.answers = study.propagate(*STUDY, "--threads", "1", "--state", "model")
    study.files = {path.stem: f"data/{path.name}" for path in (study.folder / "data").iterdir()}
    return study


@pytest.fixture
def tables(binary, tmp_path):
    return made(binary, tmp_path, "table")


def test_each_file_is_labelled_in_the_order_of_the_keys(done):
    rows = [(key, row) for key in KEYS for row in range(len(done.truths[key]))]
    assert list(zip(done.answers.key, done.answers.row, strict=True)) == rows
    assert set(done.answers.key[done.answers.basis == "given"]) == {"m1", "m2"}
    assert done.accuracy(done.answers).min() > 0.9


def test_order_and_threads_change_nothing(done):
    files = [done.files[key] for key in reversed(KEYS)]
    assert_frame_equal(done.propagate(*files, "--labels", "marks", "--threads", "3"), done.answers, check_exact=True)


def test_other_unmarked_files_change_nothing(done):
    fewer = done.propagate(done.files["m1"], done.files["m2"], done.files["m10"], "--labels", "marks")
    assert of_key(fewer, "m10").equals(of_key(done.answers, "m10"))


def test_a_saved_model_gives_the_answers_of_the_study(done):
    again, alone = (done.propagate(path, "--from", "model") for path in ["data", done.files["m3"]])
    assert of_key(again, "m10").equals(of_key(done.answers, "m10"))
    assert alone[["prediction", "confidence"]].equals(of_key(done.answers, "m3"))
    assert "key" not in alone
    assert "given" not in set(again.basis)


def test_the_model_of_one_file_is_that_of_a_study_in_which_only_it_is_marked(done):
    done.mark("m1", folder="one")
    done.run("propagate", done.files["m1"], "--labels", "one/m1.csv", "--no-rows", "--state", "one.state")
    saved, study = done.propagate("data", "--from", "one.state"), done.propagate("data", "--labels", "one")
    assert done.accuracy(saved).min() > 0.9
    assert of_key(saved, "m3").equals(of_key(study, "m3"))


def audacity(path):
    track = crowsetta.formats.seq.AudSeq.from_file(path)
    return zip(track.start_times, track.end_times, track.labels, strict=True)


def raven(path):
    table = crowsetta.formats.bbox.Raven.from_file(path).df
    assert set(table["Begin File"]) == {f"{path.stem}.wav"}
    return table[["begin_time_s", "end_time_s", "annotation"]].values


def boris(path):
    table = pd.read_csv(path, sep="\t")
    assert table["Media file name"].str.endswith(f"/{path.stem}.wav").all()
    return table[["Start (s)", "Stop (s)", "Behavior"]].values


def elan(path):
    document = pympi.Eaf(path)
    assert document.media_descriptors[0]["MEDIA_URL"].endswith(f"/{path.stem}.wav")
    return [(start / 1000, end / 1000, name) for start, end, name in document.get_annotation_data_for_tier("events")]


def praat(path):
    return textgrid.openTextgrid(path, includeEmptyIntervals=True, reportingMode="error").getTier("events").entries


@pytest.mark.parametrize(
    "tool, extension, read",
    [
        ("audacity", "txt", audacity),
        ("raven", "txt", raven),
        ("boris", "tsv", boris),
        ("elan", "eaf", elan),
        ("textgrid", "TextGrid", praat),
    ],
)
def test_each_key_has_a_file_of_events(binary, tmp_path, tool, extension, read):
    keys = ["a", "b", "day 2/c"]
    study = made(binary, tmp_path, "sound", keys, rounds=1)
    answers = study.propagate(*STUDY, "--events", f"new/found/{{key}}.{extension}", "--events-format", tool)
    files = [tmp_path / f"new/found/{key}.{extension}" for key in keys]
    assert sorted(path for path in (tmp_path / "new").rglob("*") if path.is_file()) == files
    for key, path in zip(keys, files, strict=True):
        starts, ends, labels = map(list, zip(*read(path), strict=True))
        wanted = bouts(of_key(answers, key).prediction)
        assert labels == list(wanted.label)
        assert starts + ends == pytest.approx([*wanted.start / SOUND_RATE, *wanted.stop / SOUND_RATE], abs=1e-3)


def budgets(answers, rate, width):
    """The summary's lines for all of each recording, and for each bin of `width` rows."""
    for key, own in answers.groupby("key", sort=False):
        classes, runs = own.prediction.to_numpy(), bouts(own.prediction)
        bins = [(first / rate, first, first + width) for first in range(0, len(own), width)]
        for bin_start, first, stop in [(np.nan, 0, len(own)), *bins]:
            for name in CLASSES:
                has = classes[first:stop] == name
                begun = runs[(runs.label == name) & runs.start.between(first, stop - 1)]
                mean, latency = (begun.stop - begun.start).mean() / rate, (begun.start.min() - first) / rate
                yield key, bin_start, name, has.sum() / rate, has.mean(), len(begun), mean, latency


@pytest.mark.parametrize("unit, rate, length", [("seconds", TABLE_RATE, "3.5s"), ("rows", 1, "70")])
def test_the_summary_adds_up_the_answers(tables, unit, rate, length):
    if unit == "rows":
        for key in KEYS:
            tables.table(key, timed=False)
        for key in KEYS[:2]:
            marks = bouts(tables.truths[key]).eval("end_row = stop - 1").rename(columns={"start": "start_row"})
            marks.drop(columns="stop").to_csv(tables.path(f"marks/{key}.csv"), index=False)
    answers = tables.propagate(*STUDY, "--summary", "bins.csv", "--bin", length)
    assert tables.run("propagate", *STUDY, "--summary", "whole.csv", "--no-rows").stdout == ""

    columns = ["key", "bin_start", "class", unit, "share", "bouts", "mean_bout", "latency"]
    wanted = pd.DataFrame(budgets(answers, rate, 70), columns=columns)
    for name, lines in [("bins", wanted), ("whole", wanted[wanted.bin_start.isna()].drop(columns="bin_start"))]:
        found, order = pd.read_csv(tables.path(f"{name}.csv")), list(lines.loc[:, :"class"])
        found, lines = (table.sort_values(order, ignore_index=True) for table in [found, lines])
        assert_frame_equal(found, lines, check_dtype=False, atol=1e-6)


def check_unlike(study, odd):
    ran = study.run("propagate", *STUDY)
    (notice,) = [line for line in ran.stderr.splitlines() if "unlike the marked files" in line]
    confidence = frame(ran.stdout).groupby("key").confidence.mean()
    assert {key for key in confidence.index if key in notice} == odd
    assert confidence[list(odd)].max() < 0.5 < confidence.drop(list(odd)).min()


def test_sound_of_another_kind_is_named_and_doubted(binary, tmp_path):
    study = made(binary, tmp_path, "sound")
    soundfile.write(study.path("data/hiss.wav"), np.random.default_rng(0).uniform(-0.5, 0.5, SOUND_RATE), SOUND_RATE)
    soundfile.write(study.path("data/silence.wav"), np.zeros(SOUND_RATE), SOUND_RATE)
    check_unlike(study, {"hiss", "silence"})


def test_a_dead_sensor_is_named_and_doubted(tables):
    assert "unlike" not in tables.run("propagate", *STUDY, "--no-rows").stderr
    tables.table("flat", edit=lambda table: table.assign(x=0.0, y=5.0, z=-3.0))
    tables.table("stuck", edit=lambda table: table.assign(y=1.0))
    check_unlike(tables, {"flat", "stuck"})


def agreement(truth, said, name):
    """The F1 of rows and of bouts, and the onset error. Bouts match if they share over half of their union."""
    true, found = (
        [set(range(start, stop)) for start, stop, label in bouts(classes).values if label == name]
        for classes in [truth, said]
    )
    errors = [abs(min(a) - min(b)) for a in true for b in found if len(a & b) > len(a | b) / 2]
    rows = 2 * np.sum((truth == name) & (said == name)) / (np.sum(truth == name) + np.sum(said == name))
    return [rows, 2 * len(errors) / (len(true) + len(found)), np.median(errors) / TABLE_RATE]


def test_leaving_out_equals_doing_it_by_hand(binary, tmp_path):
    study, marked = made(binary, tmp_path, "table", noise=6), KEYS[:3]
    study.mark(*marked)
    figures = json.loads(study.run("eval", *STUDY, "--leave-out", "--json").stdout)
    assert [file["key"] for file in figures["files"]] == marked
    assert figures["rows_f1"] < 0.95, "too easy to tell whether a file's own marks were used"
    for file in figures["files"]:
        key = file["key"]
        study.mark(*set(marked) - {key}, folder=f"without-{key}")
        said = of_key(study.propagate("data", "--labels", f"without-{key}"), key).prediction.to_numpy()
        found = {own["class"]: [own["rows_f1"], own["bouts_f1"], own["onset_error"]] for own in file["classes"]}
        assert found == {name: pytest.approx(agreement(study.truths[key], said, name)) for name in CLASSES}


def test_leaving_out_counts_false_alarms_where_there_was_nothing_to_find(binary, tmp_path):
    study = made(binary, tmp_path, "table")
    study.mark(*KEYS[:2])
    study.marks(KEYS[2]).replace({"groom": "rest"}).drop(columns="file").to_csv(
        study.path(f"marks/{KEYS[2]}.csv"), index=False
    )
    figures = json.loads(study.run("eval", *STUDY, "--leave-out", "--json").stdout)
    grooming = pd.json_normalize(figures["files"], "classes").query("`class` == 'groom'")
    assert grooming.true_bouts.iloc[2] == 0 < grooming.found_bouts.iloc[2]
    pooled = next(own for own in figures["classes"] if own["class"] == "groom")
    assert pooled["bouts_f1"] == pytest.approx(
        np.average(grooming.bouts_f1, weights=grooming.true_bouts + grooming.found_bouts)
    )


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "flags",
    [
        "-o data/m3.csv",
        "-o marks/m1.csv",
        "--events data/{key}.csv",
        "--events marks/{key}.csv",
        "--events marks/{key}.txt --events-format audacity",
        "--summary data/../marks/m2.csv",
        "--report data/m3.csv",
        "--report marks/m1.csv",
        "--state data/m3.csv",
        "--summary both.csv --events both.csv",
    ],
)
def test_results_do_not_overwrite_recordings_or_marks(tables, flags):
    before = contents(tables.folder)
    assert flags.split()[0].lstrip("-") in tables.run("propagate", *STUDY, *flags.split(), status=2).stderr
    assert contents(tables.folder) == before


@pytest.mark.parametrize("path", ["data/m3.csv", "marks/m1.csv"])
def test_nor_does_the_report_of_leaving_out(tables, path):
    before = contents(tables.folder)
    tables.run("eval", *STUDY, "--leave-out", "--report", path, status=2)
    assert contents(tables.folder) == before


@pytest.mark.parametrize("events", ["data/found/{key}.csv", "data/found/{key}.tsv --events-format boris"])
def test_results_among_the_recordings_are_not_recordings_of_the_next_run(tables, events):
    flags = f"-o data/rows.csv --summary data/budget.csv --report data/study.html --events {events}".split()
    tables.run("propagate", *STUDY, *flags)
    before = contents(tables.folder)
    tables.run("propagate", *STUDY, *flags)
    assert contents(tables.folder) == before


def writer_of(pipe, process):
    """Waits for the process to open a named pipe."""
    while process.poll() is None:
        try:
            return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            time.sleep(0.01)
    pytest.fail(f"it ended without reading {pipe}")


def test_a_killed_run_leaves_only_whole_results(tables):
    tables.run("propagate", *STUDY, "--no-rows", "--state", "model")
    command = ["propagate", *(f"data/{key}.csv" for key in KEYS), "--from", "model", "--threads", "1"]
    command += ["-o", "out/rows.csv", "--events", "out/{key}.csv", "--summary", "out/budget.csv"]
    command += ["--report", "out/study.html"]
    out, last = tables.path("out/rows.csv").parent, tables.path("data/m10.csv")
    tables.run(*command)
    whole = contents(out)
    out.rename(tables.path("unbroken"))
    out.mkdir()

    # The last recording is a pipe that gives nothing, so the run waits there with the others done.
    last.unlink()
    os.mkfifo(last)
    with subprocess.Popen([tables.binary, *command], cwd=tables.folder) as process:
        pipe = writer_of(last, process)
        process.kill()
    os.close(pipe)
    assert process.returncode == -signal.SIGKILL
    left = contents(out)
    assert any(left.values()), "it was killed before it wrote anything"
    assert [name for name in left if name in whole and left[name] != whole[name]] == []

    last.unlink()
    tables.table("m10")
    tables.run(*command)
    assert whole.items() <= contents(out).items()
