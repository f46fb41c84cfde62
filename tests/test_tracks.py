"""Behaviours that can happen at once: each track gets what it would get alone."""

import io
import json
import subprocess
from importlib.resources import files

import numpy as np
import pandas as pd
import pympi
import pytest
import soundfile
from praatio import textgrid

RATE, SECONDS = 20, 120
# Each behaviour raises one column, in bouts that come at a pace of their own.
BOUTS = {
    "rear": [(start, start + 4) for start in range(2, SECONDS - 5, 10)],
    "sniff": [(start, start + 3) for start in range(3, SECONDS - 5, 9)],
}
MARKED = 3


class Mouse:
    def __init__(self, binary, folder):
        self.binary, self.folder = binary, folder
        (folder / "mice").mkdir()
        self.record("m.csv")
        for name, behaviours in {"both": BOUTS, "rear": ["rear"], "sniff": ["sniff"]}.items():
            self.score(f"{name}.csv", behaviours)

    def record(self, name, seed=0):
        rng, time = np.random.default_rng(seed), np.arange(RATE * SECONDS) / RATE
        during = {name: sum((start <= time) & (time <= end) for start, end in own) for name, own in BOUTS.items()}
        noise = rng.normal(0, 0.3, (2, len(time)))
        table = pd.DataFrame(
            {"time": time, "height": 3 * during["rear"] + noise[0], "nose": 3 * during["sniff"] + noise[1]}
        )
        table.round(3).to_csv(self.folder / name, index=False)

    def score(self, name, behaviours):
        lines = [("one", "No focal subject", own, "STATE", *bout) for own in behaviours for bout in BOUTS[own][:MARKED]]
        columns = ["Observation id", "Subject", "Behavior", "Behavior type", "Start (s)", "Stop (s)"]
        pd.DataFrame(lines, columns=columns).sort_values("Start (s)").to_csv(self.folder / name, index=False)

    def run(self, line, status=0):
        done = subprocess.run(
            [self.binary, *line.split()], cwd=self.folder, check=False, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done

    def rows(self, line):
        return pd.read_csv(io.StringIO(self.run(line).stdout))

    def table(self, name):
        return pd.read_csv(self.folder / name)


@pytest.fixture
def mouse(binary, tmp_path):
    return Mouse(binary, tmp_path)


def part(table, track):
    return table[table.track == track].drop(columns="track").reset_index(drop=True)


@pytest.mark.parametrize("command", ["label", "propagate"])
def test_overlapping_behaviours_get_what_they_get_alone(mouse, command):
    line = f"{command} m.csv --background other --labels"
    both = mouse.rows(f"{line} both.csv --events all.csv")
    assert list(both) == ["row", "time", "rear.prediction", "rear.confidence", "sniff.prediction", "sniff.confidence"]
    for name in BOUTS:
        alone = mouse.rows(f"{line} {name}.csv --events alone.csv")
        pd.testing.assert_frame_equal(mouse.rows(f"{line} both.csv --track {name}"), alone)
        for column in ["prediction", "confidence"]:
            pd.testing.assert_series_equal(both[f"{name}.{column}"], alone[column], check_names=False)
        pd.testing.assert_frame_equal(part(mouse.table("all.csv"), name), mouse.table("alone.csv"))
        assert (mouse.table("alone.csv").end.count()) > MARKED


def test_every_bout_is_found_and_summed(mouse):
    mouse.run("propagate m.csv --background other --labels both.csv --no-rows --summary s.csv --report r.html")
    summary = mouse.table("s.csv").query("`class` != 'other'").set_index("track")
    assert summary.bouts.to_dict() == {name: len(bouts) for name, bouts in BOUTS.items()}
    assert all(f"Track “{name}”" in (mouse.folder / "r.html").read_text() for name in BOUTS)


def test_json_names_each_tracks_fields(mouse):
    first = mouse.run("propagate m.csv --background other --labels both.csv --format jsonl").stdout.splitlines()[70]
    answer = json.loads(first)
    assert (answer["rear.prediction"], answer["sniff.prediction"], answer["sniff.basis"]) == ("rear", "sniff", "given")


def test_a_study_has_the_same_tracks_in_every_file(mouse):
    for seed, key in enumerate("abc"):
        mouse.record(f"mice/{key}.csv", seed)
    for folder, scores in {"both": {"a": BOUTS, "b": ["rear"]}, "rear": {"a": ["rear"], "b": ["rear"]}}.items():
        (mouse.folder / folder).mkdir()
        for key, behaviours in scores.items():
            mouse.score(f"{folder}/{key}.csv", behaviours)
    line = "propagate mice --background other --labels"
    both = mouse.rows(f"{line} both --events all.csv --summary budgets.csv")
    alone = mouse.rows(f"{line} rear --events alone.csv --summary budget.csv")
    assert both["rear.prediction"].equals(alone.prediction)
    pd.testing.assert_frame_equal(part(mouse.table("all.csv"), "rear"), mouse.table("alone.csv"))
    pd.testing.assert_frame_equal(part(mouse.table("budgets.csv"), "rear"), mouse.table("budget.csv"))
    assert part(mouse.table("all.csv"), "sniff").groupby("key").size().to_dict() == dict.fromkeys(
        "abc", len(BOUTS["sniff"])
    )


@pytest.mark.parametrize("line", ["label m.csv --state s", "propagate m.csv --state s", "eval m.csv"])
def test_what_holds_one_track_asks_which(mouse, line):
    assert "2 tracks: rear, sniff; pick one with --track" in mouse.run(f"{line} --labels both.csv", status=2).stderr
    assert not (mouse.folder / "s").exists()


@pytest.mark.parametrize(
    ("tool", "name"),
    [
        ("csv", "e.csv"),
        ("bids", "e.tsv"),
        ("boris", "e.tsv"),
        ("boris-project", "e.boris"),
        ("elan", "e.eaf"),
        ("label-studio", "e.json"),
        ("raven", "e.txt"),
        ("textgrid", "e.TextGrid"),
    ],
)
def test_events_are_read_back_in_their_tracks(mouse, tool, name):
    line = "propagate m.csv --background other --labels both.csv --no-rows --events"
    mouse.run(f"{line} plain.csv")
    mouse.run(f"{line} {name} --events-format {tool}")
    marks = pd.DataFrame(json.loads(mouse.run(f"inspect m.csv --labels {name} --json").stdout)["marks"])
    events = mouse.table("plain.csv").sort_values(["track", "start_row"], ignore_index=True)
    events["end_row"] += tool in {"boris-project", "elan", "textgrid"}
    columns = ["track", "class", "start_row", "end_row"]
    pd.testing.assert_frame_equal(marks[columns], events[columns])


@pytest.mark.parametrize("kind", ["long_textgrid", "short_textgrid", "eaf"])
def test_tiers_that_other_programs_wrote(mouse, kind):
    name = "t.eaf" if kind == "eaf" else "t.TextGrid"
    tiers = {f"{own} é": [(*bout, f'"{own}" <ʃ>') for bout in bouts] for own, bouts in BOUTS.items()}
    if kind == "eaf":
        document = pympi.Eaf()
        for tier, intervals in tiers.items():
            document.add_tier(tier)
            for start, end, text in intervals:
                document.add_annotation(tier, 1000 * start, 1000 * end, text)
        document.to_file(str(mouse.folder / name))
    else:
        grid = textgrid.Textgrid()
        for tier, intervals in tiers.items():
            grid.addTier(textgrid.IntervalTier(tier, intervals, 0, SECONDS))
        grid.save(str(mouse.folder / name), kind, includeBlankSpaces=True)
    marks = json.loads(mouse.run(f"inspect m.csv --labels {name} --json").stdout)["marks"]
    found = [(mark["track"], float(mark["start"]), float(mark["end"]), mark["class"]) for mark in marks]
    assert found == [(tier, *interval) for tier, intervals in tiers.items() for interval in intervals]


@pytest.mark.parametrize(
    ("name", "seconds", "classes"),
    [
        ("405_marron1_June_14_2016_69640887.audacity.txt", 25, {"SIL", "call"}),
        ("spinetail.txt", 20, {"SP", "CRER"}),
        ("Recording_1_Segment_02.Table.1.selections.txt", 300, {"EATO"}),
        ("AVO-maea-basic.TextGrid", 3, {"H-", "Sione", "rope"}),
    ],
)
def test_crowsettas_examples_are_read(mouse, name, seconds, classes):
    soundfile.write(mouse.folder / "s.wav", np.random.default_rng(0).uniform(-1, 1, 1000 * seconds), 1000)
    (mouse.folder / name).write_bytes((files("crowsetta") / "examples" / name).read_bytes())
    marks = json.loads(mouse.run(f"inspect s.wav --labels {name} --json").stdout)["marks"]
    assert classes <= {mark["class"] for mark in marks}


def test_inspect_shows_the_columns_and_the_marks(mouse):
    shown = " ".join(mouse.run("inspect m.csv --labels both.csv").stdout.split())
    for fact in ["features 2: height, nose", "20 rows a second", "2,400 rows, or 0:02:00.0", "track sniff"]:
        assert fact in shown
    assert "2.0 to 6.0, 12.0 to 16.0, 22.0 to 26.0 3 243" in shown
    (mouse.folder / "far.csv").write_text("start_time,end_time,label\n2000,6000,rear\n")
    done = mouse.run("inspect m.csv --labels far.csv", status=1)
    assert "height, nose" in done.stdout
    assert "another unit" in done.stderr
