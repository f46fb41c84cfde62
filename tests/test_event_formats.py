"""Events that are written for an annotation tool, as readers other than our own see them."""

import json
import subprocess
from itertools import pairwise

import crowsetta
import numpy as np
import pandas as pd
import pympi
import pytest
import soundfile
from praatio import textgrid

RATE = 8000
ROWS = 4000
STEP = 1 / RATE
NAMES = {
    "audacity": "e.txt",
    "raven": "e.txt",
    "boris": "e.tsv",
    "boris-project": "e.boris",
    "elan": "e.eaf",
    "textgrid": "e.TextGrid",
}
# Every row is marked, so these are the events: a class and its first row. Two are shorter than a millisecond.
BOUTS = [
    ("rest", 0),
    ('say "hi", twice', 800),
    ("<a> & ]]>", 1600),
    ("click", 2000),
    ("=1+1", 2001),
    ("tab\tand\nbreak", 2400),
    ("tick", 3000),
    ("größe 鳥", 3003),
    ("not\uffffxml", 3500),
]


class Song:
    def __init__(self, binary, folder, command):
        self.binary, self.folder, self.command = binary, folder, command
        self.path = folder / "a & b.wav"
        soundfile.write(self.path, np.random.default_rng(0).uniform(-0.5, 0.5, ROWS), RATE)
        marks = pd.DataFrame(BOUTS, columns=["label", "start_row"])
        marks["end_row"] = marks["start_row"].shift(-1, fill_value=ROWS) - 1
        marks.to_csv(folder / "marks.csv", index=False)
        plain = pd.read_csv(self.write("csv", "e.csv")).dropna(subset="end")
        self.events = plain.assign(label=plain["class"].str.removeprefix("'"))
        assert list(zip(self.events["label"], self.events["start_row"], strict=True)) == BOUTS

    def run(self, *args):
        done = subprocess.run([self.binary, *args], cwd=self.folder, check=False, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, tool, name=None, flags=("--labels", "marks.csv")):
        name = name or NAMES[tool]
        self.run(self.command, self.path.name, "--window", "1", *flags, "--events", name, "--events-format", tool)
        return self.folder / name

    def check(self, starts, ends, labels, spelled, *, later=0.0, within=1e-6):
        assert list(starts) == pytest.approx(list(self.events["start"]), abs=within)
        assert list(ends) == pytest.approx(list(self.events["end"] + later), abs=within)
        assert list(labels) == [spelled(label) for label in self.events["label"]]


@pytest.fixture(scope="module", params=["label", "propagate"])
def song(request, binary, tmp_path_factory):
    return Song(binary, tmp_path_factory.mktemp("song"), request.param)


def on_one_line(label):
    return label.replace("\t", " ").replace("\n", " ")


def guarded(label):
    return "'" + label if label.startswith("=") else label


def test_audacity(song):
    track = crowsetta.formats.seq.AudSeq.from_file(song.write("audacity"))
    song.check(track.start_times, track.end_times, track.labels, on_one_line)


def test_raven(song):
    table = crowsetta.formats.bbox.Raven.from_file(song.write("raven")).df
    song.check(table.begin_time_s, table.end_time_s, table.annotation, lambda label: guarded(on_one_line(label)))
    assert list(table["Selection"]) == list(range(1, len(BOUTS) + 1))
    assert table["File Offset (s)"].equals(table.begin_time_s)
    alike = table[["View", "Channel", "low_freq_hz", "high_freq_hz", "Begin Path", "Begin File"]].drop_duplicates()
    assert alike.values.tolist() == [["Spectrogram 1", 1, 0, RATE / 2, str(song.path), song.path.name]]


def test_boris(song):
    table = pd.read_csv(song.write("boris"), sep="\t")
    song.check(table["Start (s)"], table["Stop (s)"], table["Behavior"], guarded)
    assert list(table["Duration (s)"]) == pytest.approx(list(table["Stop (s)"] - table["Start (s)"]))
    alike = table[["Observation id", "Media file name", "Media duration (s)", "Behavior type"]].drop_duplicates()
    assert alike.values.tolist() == [[song.path.name, song.path.name, ROWS / RATE, "STATE"]]


def test_boris_project(song):
    project = json.loads(song.write("boris-project").read_text(encoding="ascii"))
    ethogram = [(behavior["code"], behavior["type"]) for behavior in project["behaviors_conf"].values()]
    assert ethogram == [(on_one_line(label), "State event") for label, _ in BOUTS]
    assert list(project["observations"]) == [song.path.name]
    observation = project["observations"][song.path.name]
    assert (observation["type"], observation["file"]["1"]) == ("MEDIA", [str(song.path)])
    assert observation["media_info"]["length"] == {str(song.path): pytest.approx(ROWS / RATE)}
    assert observation["events"] == sorted(observation["events"])
    begun, states = {}, []
    for time, _subject, code, _modifiers, _comment in observation["events"]:
        if code in begun:
            states.append((begun.pop(code), time, code))
        else:
            begun[code] = time
    assert not begun
    assert all(start < stop for start, stop, _ in states)
    song.check(*zip(*sorted(states), strict=True), on_one_line, later=STEP, within=1e-3)


@pytest.mark.parametrize("tool, spelled", [("raven", on_one_line), ("boris", str)])
def test_tables_are_read_back_onto_the_same_samples(song, tool, spelled):
    events = pd.read_csv(song.write("csv", "back.csv", ("--labels", song.write(tool)))).dropna(subset="end")
    song.check(events["start"], events["end"], events["class"], lambda label: guarded(spelled(label)))


def test_elan(song):
    document = pympi.Eaf(song.write("elan"))
    assert document.media_descriptors == [{"MEDIA_URL": f"file://{song.path}", "MIME_TYPE": "audio/x-wav"}]
    assert list(document.get_tier_names()) == ["events", "events 2"]
    long, short = map(document.get_annotation_data_for_tier, document.get_tier_names())
    assert short == [(250, 251, "click"), (375, 376, "tick")]
    assert all(before[1] == after[0] for before, after in pairwise(long))
    starts, ends, labels = zip(*sorted(long + short), strict=True)
    seconds = np.array([starts, ends]) / 1000
    song.check(*seconds, labels, lambda label: label.replace("\uffff", "\ufffd"), later=STEP, within=1e-3)


def test_textgrid(song):
    path = song.write("praat", "e.TextGrid")
    grid = textgrid.openTextgrid(path, includeEmptyIntervals=True, reportingMode="error")
    assert (grid.tierNames, grid.minTimestamp, grid.maxTimestamp) == (("events",), 0, ROWS / RATE)
    song.check(*zip(*grid.getTier("events").entries, strict=True), on_one_line, later=STEP)
    # crowsetta leaves quotes doubled.
    intervals = [(each.xmin, each.xmax, each.text) for each in crowsetta.formats.seq.TextGrid.from_file(path)[0]]
    song.check(*zip(*intervals, strict=True), lambda label: on_one_line(label).replace('"', '""'), later=STEP)


def test_a_recording_without_events_gives_valid_files(binary, tmp_path):
    song = Song(binary, tmp_path, "label")
    files = {tool: song.write(tool, f"{tool}.txt", flags=()) for tool in NAMES}
    assert files["audacity"].read_text() == ""
    for tool, column in [("raven", "Begin Time (s)"), ("boris", "Start (s)")]:
        assert pd.read_csv(files[tool], sep="\t")[column].empty
    assert json.loads(files["boris-project"].read_text())["observations"][song.path.name]["events"] == []
    assert pympi.Eaf(files["elan"]).get_annotation_data_for_tier("events") == []
    grid = textgrid.openTextgrid(files["textgrid"], includeEmptyIntervals=True, reportingMode="error")
    assert list(map(tuple, grid.getTier("events").entries)) == [(0, ROWS / RATE, "")]


def test_exported_marks_have_gaps_between_them(binary, tmp_path):
    song = Song(binary, tmp_path, "label")
    (tmp_path / "few.csv").write_text("start_row,end_row,label\n800,1599,a\n2400,3199,b\n")
    song.run("label", song.path, "--window", "1", "--labels", "few.csv", "--state", "state")
    for tool in ["elan", "textgrid"]:
        (tmp_path / tool).write_bytes(song.run("labels", "export", "state", "--format", tool))
    assert pympi.Eaf(tmp_path / "elan").get_annotation_data_for_tier("events") == [(100, 200, "a"), (300, 400, "b")]
    tier = textgrid.openTextgrid(tmp_path / "textgrid", includeEmptyIntervals=True).getTier("events")
    assert list(map(tuple, tier.entries)) == [(0, 0.1, ""), (0.1, 0.2, "a"), (0.2, 0.3, ""), (0.3, 0.4, "b")]
