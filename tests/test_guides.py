"""The commands of each guide run as written, and do what the guide says."""

import os
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from serving import starmesh

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture
def walk(binary, tmp_path, request):
    """Runs a page's `sh` blocks in an empty folder that has the named data set, and returns the output."""

    def run(page, folder=None):
        if folder:
            (tmp_path / folder).symlink_to((request.getfixturevalue("data") / folder).resolve())
        script = "".join(re.findall(r"^```sh\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE))
        path = {"PATH": f"{binary.parent}{os.pathsep}{os.environ['PATH']}"}
        command = ["bash", "-euo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | path, check=False, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    return run


def balanced_accuracy(output, method):
    """From the first table that `eval` printed."""
    line = next(line for line in output.splitlines() if line.startswith(f"  {method} "))
    return float(re.split(r"\s{3,}", line.strip())[2].split()[0])


def test_eval(walk, tmp_path):
    output = walk("eval.md").stdout
    assert balanced_accuracy(output, "auto") > 2 * balanced_accuracy(output, "majority")
    assert "<svg" in (tmp_path / "sensor.html").read_text()


def test_pump(walk, tmp_path):
    output = walk("pump.md", "skab").stdout
    events = pd.read_csv(tmp_path / "alarms.csv").dropna(subset="end")
    faults = pd.read_csv(tmp_path / "live.csv").query("anomaly == 1").row
    overlaps = [faults.between(event.start_row, event.end_row).any() for event in events.itertuples()]
    assert set(events["class"]) == {"fault"}
    assert sum(overlaps) >= 12 and len(events) <= 16
    assert "13 of 13" in next(line for line in output.split("Events")[1].splitlines() if line.startswith("  auto "))


def test_the_pump_with_flags_chosen_by_hand(data):
    files = [data / f"skab/{number}.csv" for number in range(16)]
    columns = "--label-column", "anomaly", "--ignore", "changepoint,Temperature,Thermocouple"
    flags = "--first", "3367", "--ranges", "--background", "0", "--window", "none", "--scale", "--hold", "20"
    assert balanced_accuracy(starmesh("eval", *files, *columns, *flags, timeout=600).stdout, "auto") >= 85


def test_beats(walk, tmp_path):
    output = walk("beats.md", "mitdb").stdout
    beats = pd.read_csv(tmp_path / "beats.csv")
    assert beats["sample"].is_monotonic_increasing and beats.time.iloc[-1] > 1800
    assert (beats.basis == "given").sum() == 9 and beats.prediction.notna().all()
    later = pd.read_csv(tmp_path / "later.csv")
    assert later.row[0] == len(beats) and (later.prediction == beats.prediction).mean() > 0.9
    assert balanced_accuracy(output, "propagate") > 85


@pytest.mark.long
def test_wearers(walk, tmp_path):
    output = walk("wearers.md", "hapt").stdout
    answers = pd.read_csv(tmp_path / "user05-answers.csv")
    assert set(answers.key) == {"user05"} and "given" not in set(answers.basis)
    assert set(answers.prediction.dropna()) == {1, 2, 3, 4, 5, 6}
    assert balanced_accuracy(output, "auto") > balanced_accuracy(output, "nearest label")


def test_mice(walk, tmp_path):
    output = walk("mice.md", "natural").stdout
    budget = pd.read_csv(tmp_path / "budget.csv")
    shares = budget[budget.bin_start.isna()].set_index(["key", "class"]).share
    for mouse in "adult_7678", "young_7100", "young_8296":
        truth = pd.read_csv(tmp_path / f"natural/mousepose/{mouse}.csv.gz").label.value_counts(normalize=True)
        assert abs(shares[mouse] - truth)[["rearing", "walking"]].max() < 0.1
    assert (tmp_path / "again.tsv").read_text() == (tmp_path / "found/young_8296.tsv").read_text()
    assert float(re.search(r"F1 of rows ([\d.]+)", output)[1]) > 60


def test_alarms(walk, tmp_path):
    walk("alarms.md")
    answers = pd.read_csv(tmp_path / "answers.csv")
    alarms = pd.read_csv(tmp_path / "alarms.csv").dropna(subset="end").query("`class` == 'new'")
    assert len(alarms) == 3 and alarms.reasons.str.startswith("vibration varies more").all()
    assert (answers.prediction == answers.truth.replace("cavitating", "new")).mean() > 0.85
    assert starmesh("labels", "list", tmp_path / "pump.state").stdout.count("cavitating") == 3


def test_the_example_pump_is_labelled_live(label):
    examples = DOCS.parent / "examples"
    answers = label(examples / "recording.csv", "--labels", examples / "marks.csv")[1550:]
    assert (answers.prediction == answers.truth).mean() > 0.93


def test_the_readme_finds_every_syllable_of_its_song(binary, tmp_path):
    root = DOCS.parent
    command = re.search(r"-- (propagate .*?)\n```", (root / "README.md").read_text(), re.DOTALL)[1]
    (tmp_path / "examples").symlink_to(root / "examples")
    subprocess.run([binary, *command.replace("\\", "").split()], cwd=tmp_path, check=True, capture_output=True)
    found = pd.read_csv(tmp_path / "syllables.csv")
    truth = pd.read_csv(root / "examples/song-truth.txt", sep="\t", names=["start", "end", "class"])
    assert list(found["class"]) == list(truth["class"])
    assert (found[["start", "end"]] - truth[["start", "end"]]).abs().max(axis=None) < 0.025
