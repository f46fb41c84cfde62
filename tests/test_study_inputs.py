"""How a study's recordings are found and read, and which marks are of which."""

import json

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from studying import Study, frame, of_key

KEYS = ["a", "b 1", "c"]
FILES = [f"data/{key}.wav" for key in KEYS]


@pytest.fixture(scope="module")
def calls(binary, tmp_path_factory):
    """The first recording has no marks, so that marks which lose their file's name are seen to."""
    study = Study(binary, tmp_path_factory.mktemp("calls"))
    for key in KEYS:
        study.sound(key, rounds=1)
    study.mark(*KEYS[1:])
    study.answers = study.propagate("data", "--labels", "marks")
    return study


@pytest.fixture
def study(binary, tmp_path):
    return Study(binary, tmp_path)


@pytest.fixture
def tables(study):
    for key in ["m1", "m2", "m3"]:
        study.table(key)
    study.mark("m1", "m2")
    return study


def check_marks(study, answers):
    given = (answers.basis == "given").groupby(answers.key).mean()
    assert given.to_dict() == {"a": 0, "b 1": 1, "c": 1}
    assert study.accuracy(answers)[KEYS[1:]].tolist() == [1, 1]


def test_a_folder_of_marks(calls):
    check_marks(calls, calls.answers)
    assert calls.accuracy(calls.answers)["a"] > 0.85


def column(spelling):
    return lambda marks: marks.assign(file=marks.file.map(spelling.format)).to_csv(index=False)


def boris(observation, media):
    def text(marks):
        columns = {
            "Observation id": marks.file.map(observation),
            "Media file name": marks.file.map(media),
            "Subject": "No focal subject",
            "Behavior": marks.label,
            "Behavior type": "STATE",
            "Start (s)": marks.start,
            "Stop (s)": marks.end,
        }
        return pd.DataFrame(columns).to_csv(sep="\t", index=False)

    return text


def raven(marks):
    """Its times run on through the files."""
    before = marks.file.map({"b 1": 60, "c": 120})
    columns = {
        "Selection": marks.index + 1,
        "View": "Spectrogram 1",
        "Channel": 1,
        "Begin Time (s)": before + marks.start,
        "End Time (s)": before + marks.end,
        "Begin File": marks.file + ".wav",
        "File Offset (s)": marks.start,
        "Annotation": marks.label,
    }
    return pd.DataFrame(columns).to_csv(sep="\t", index=False)


def label_studio(marks):
    def task(key):
        own = marks[marks.file == key]
        values = [{"start": mark.start, "end": mark.end, "labels": [mark.label]} for mark in own.itertuples()]
        result = [{"type": "labels", "value": value} for value in values]
        upload = f"/data/upload/1/0f3a9c1e-{key.replace(' ', '_')}.wav"
        return {"data": {"audio": upload}, "annotations": [{"result": result}] if result else []}

    return json.dumps([task(key) for key in KEYS])


NAMINGS = {
    "key.csv": column("{}"),
    "name.csv": column("{}.wav"),
    "folder.csv": column("data/{}"),
    "windows.csv": column("D:\\field\\{}.WAV"),
    "observation.tsv": boris(str, lambda _: ""),
    "media.tsv": boris({"b 1": "morning", "c": "evening"}, "C:/field/{}.mp4".format),
    "raven.txt": raven,
    "studio.json": label_studio,
}


@pytest.mark.parametrize("name", NAMINGS)
def test_marks_that_name_their_files(calls, name):
    calls.path(name).write_text(NAMINGS[name](calls.marks(*KEYS[1:])))
    assert_frame_equal(calls.propagate("data", "--labels", name), calls.answers, check_exact=True)


@pytest.mark.parametrize("flags", [[], ["--key-from-name", ".+", "--share-labels"]])
@pytest.mark.parametrize("name", ["name.csv", "observation.tsv", "raven.txt"])
def test_such_marks_make_a_list_of_files_a_study(calls, name, flags):
    calls.path(name).write_text(NAMINGS[name](calls.marks(*KEYS[1:])))
    assert_frame_equal(calls.propagate(*FILES[::-1], "--labels", name, *flags), calls.answers, check_exact=True)


def test_marks_may_lie_beside_their_recordings(calls, study):
    for key in KEYS:
        study.sound(key, rounds=1)
    for key, name in [("b 1", "b 1.txt"), ("c", "c_labels.txt")]:
        study.marks(key).drop(columns="file").to_csv(study.path(f"data/{name}"), sep="\t", header=False, index=False)
    assert_frame_equal(study.propagate("data", "--labels", "data"), calls.answers, check_exact=True)


def test_names_that_fit_no_file_are_listed(tables):
    marks = tables.marks("m1", "m2", "m3").replace({"m2": "mouse2", "m3": "m30"})
    marks.to_csv(tables.path("marks.csv"), index=False)
    for name in ["mouse2", "m30"]:
        tables.path(f"marks/{name}.csv").write_bytes(tables.path("marks/m1.csv").read_bytes())
    for labels in ["marks.csv", "marks"]:
        ran = tables.run("propagate", "data", "--labels", labels, status=1)
        assert (ran.stdout, "mouse2" in ran.stderr, "m30" in ran.stderr) == ("", True, True)


def test_a_name_that_fits_two_files_needs_its_folder(study):
    for key in ["day1/m1", "day2/m1"]:
        study.table(key)
    study.marks("day2/m1").assign(file="m1").to_csv(study.path("vague.csv"), index=False)
    study.path("vague/m1.csv").write_text(study.marks("day2/m1").drop(columns="file").to_csv(index=False))
    for labels in ["vague.csv", "vague"]:
        ran = study.run("propagate", "data", "--labels", labels, status=1)
        assert (ran.stdout, "day1/m1" in ran.stderr, "day2/m1" in ran.stderr) == ("", True, True)

    study.marks("day2/m1").to_csv(study.path("exact.csv"), index=False)
    study.mark("day2/m1", folder="exact")
    for labels in ["exact.csv", "exact"]:
        answers = study.propagate("data", "--labels", labels)
        assert set(answers.key[answers.basis == "given"]) == {"day2/m1"}
        assert study.accuracy(answers).min() > 0.9


def test_marks_of_a_missing_file_do_not_go_to_its_namesake_in_another_folder(study):
    for key in ["day1/m1", "day2/m2"]:
        study.table(key)
    study.marks("day1/m1").assign(file="day2/m1").to_csv(study.path("marks.csv"), index=False)
    assert "day2/m1" in study.run("propagate", "data", "--labels", "marks.csv", status=1).stderr


def test_events_that_were_checked_can_join_the_marks(tables):
    tables.run("propagate", "data", "--labels", "marks", "--no-rows", "--events", "found/{key}.csv")
    tables.path("found/m3.csv").rename(tables.path("marks/m3.csv"))
    answers = tables.propagate("data", "--labels", "marks")
    assert set(answers.key[answers.basis == "given"]) == {"m1", "m2", "m3"}


def test_a_folder_of_marks_may_use_the_keys_that_are_taken_from_names(tables):
    before = tables.propagate("data", "--labels", "marks")
    for path in list(tables.path("data").iterdir()):
        path.rename(path.with_stem(f"{path.stem}DLC_resnet50"))
    after = tables.propagate("data", "--labels", "marks", "--key-from-name", r"^m\d+")
    assert_frame_equal(after, before, check_exact=True)


def test_a_namesake_of_a_result_elsewhere_is_still_a_recording(tables):
    answers = tables.propagate("data", "--labels", "marks", "--state", str(tables.path("models/m3.csv")))
    assert set(answers.key) == {"m1", "m2", "m3"}


def test_marks_that_name_no_file_are_not_put_on_all(tables):
    ran = tables.run("propagate", "data", "--labels", "marks/m1.csv", status=1)
    assert (ran.stdout, "`file`" in ran.stderr) == ("", True)


def test_columns_may_come_in_any_order(tables):
    before = tables.propagate("data", "--labels", "marks")
    tables.table("m2", edit=lambda table: table[["z", "time", "x", "y"]])
    tables.table("m3", edit=lambda table: table[["y", "z", "x", "time"]])
    assert_frame_equal(tables.propagate("data", "--labels", "marks"), before, check_exact=True)


@pytest.mark.parametrize("marked", [["plain"], ["fast", "stereo"]])
def test_sound_may_differ_in_length_rate_channels_and_format(study, marked):
    study.sound("plain")
    study.sound("brief", rounds=1)
    study.sound("fast", rate=22050)
    study.sound("stereo", channels=2)
    study.sound("packed", rounds=3, extension="flac")
    study.mark(*marked)
    answers = study.propagate("data", "--labels", "marks", "--summary", "budget.csv")
    assert study.accuracy(answers).min() > 0.85
    seconds = pd.read_csv(study.path("budget.csv")).groupby("key").seconds.sum().to_dict()
    assert seconds == pytest.approx({key: len(own) / study.rates[key] for key, own in study.truths.items()}, abs=1e-5)


DAMAGE = {
    "empty": lambda _: b"",
    "not text": lambda _: bytes(range(256)) * 4,
    "a column short": lambda text: b"\n".join(line.rsplit(b",", 1)[0] for line in text.splitlines()),
    "a bad last row": lambda text: text + b"99,1,2,3,4,5\n",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_unreadable_file_is_named_and_costs_no_other_its_results(tables, damage):
    flags = ["propagate", "data", "--labels", "marks", "--summary", "budget.csv", "--events", "found/{key}.csv"]
    rows, budget = tables.run(*flags).stdout, tables.path("budget.csv").read_text()
    tables.path("budget.csv").unlink()
    tables.path("data/m0.csv").write_bytes(DAMAGE[damage](tables.path("data/m3.csv").read_bytes()))
    ran = tables.run(*flags, status=1)
    assert "m0.csv" in ran.stderr
    assert (ran.stdout, tables.path("budget.csv").read_text()) == (rows, budget)
    assert sorted(path.name for path in tables.path("found").iterdir()) == ["m1.csv", "m2.csv", "m3.csv"]


def test_an_unreadable_file_with_marks_teaches_nothing(tables):
    tables.path("data/m1.csv").write_bytes(b"")
    ran = tables.run("propagate", "data", "--labels", "marks", status=1)
    assert "m1.csv" in ran.stderr
    tables.path("data/m1.csv").unlink()
    tables.path("marks/m1.csv").unlink()
    assert of_key(frame(ran.stdout), "m3").equals(of_key(tables.propagate("data", "--labels", "marks"), "m3"))


@pytest.mark.parametrize(("key", "typed"), [("m1", "M1"), ("007", "7"), ("mo\u0308we", "m\u00f6we")])
def test_a_name_may_be_typed_otherwise(study, key, typed):
    for own in [key, "other"]:
        study.table(own)
    study.marks(key).assign(file=typed).to_csv(study.path("marks.csv"), index=False)
    answers = study.propagate("data", "--labels", "marks.csv")
    assert set(answers.key[answers.basis == "given"]) == {key}


def test_any_column_whose_cells_are_all_keys_names_the_files(tables):
    tables.marks("m1", "m2").rename(columns={"file": "mouse"}).to_csv(tables.path("marks.csv"), index=False)
    assert_frame_equal(tables.propagate("data", "--labels", "marks.csv"), tables.propagate("data", "--labels", "marks"))


def test_marks_of_another_day_do_not_pass_for_the_first_unsaid(tables):
    tables.marks("m1").assign(file="m1.day2").to_csv(tables.path("marks.csv"), index=False)
    assert "m1.day2" in tables.run("propagate", "data", "--labels", "marks.csv", status=1).stderr
    tables.path("marks/m1.csv").rename(tables.path("marks/m1.day2.csv"))
    assert "m1.day2.csv: taken for the marks of" in tables.run("propagate", "data", "--labels", "marks").stderr


def test_a_file_of_several_animals_is_not_pooled(tables):
    tables.table("pair", edit=lambda table: table.assign(**{"individual-local-identifier": table.index % 2}))
    assert "several individuals" in tables.run("propagate", "data", "--labels", "marks", status=1).stderr


def test_a_model_that_lacks_a_files_marks_is_not_saved(tables):
    tables.path("data/m1.csv").write_bytes(b"")
    ran = tables.run("propagate", "data", "--labels", "marks", "--state", "model", status=1)
    assert ("not saved" in ran.stderr, tables.path("model").exists()) == (True, False)


def test_a_file_without_a_reading_is_unlike_the_marks(tables):
    tables.table("m3", edit=lambda table: table.assign(x=None, y=None, z=None))
    assert "trusted: m3 (x and 2 more" in tables.run("propagate", "data", "--labels", "marks").stderr


@pytest.mark.parametrize(
    ("words", "status", "told"),
    [
        ("propagate --events found/", 2, "found/{key}.csv"),
        ("propagate --summary {key}.csv", 2, "one file for all keys"),
        ("propagate --summary budget.csv --bin 60", 0, "write 60s"),
        ("label", 2, "starmesh propagate"),
    ],
)
def test_slips_are_named(tables, words, status, told):
    assert told in tables.run(*words.split(), "data", "--labels", "marks", status=status).stderr


def test_a_saved_model_passes_over_the_marks_beside_the_recordings(tables):
    before = tables.propagate("data", "--labels", "marks", "--state", "model")
    tables.path("marks/m1.csv").rename(tables.path("data/m1_labels.csv"))
    assert of_key(tables.propagate("data", "--from", "model"), "m3").equals(of_key(before, "m3"))


def test_marks_from_a_folder_that_the_data_lacks_are_not_taken_unsaid(study):
    study.table("day1/m1")
    study.path("marks/day3/m1.csv").write_text(study.marks("day1/m1").drop(columns="file").to_csv(index=False))
    assert "taken for the marks of data/day1/m1" in study.run("propagate", "data", "--labels", "marks").stderr


def test_a_reviewed_span_needs_its_unit_where_no_mark_shows_it(tables):
    tables.path("marks/m3.csv").write_text("start,end,label\n")
    flags = ["data", "--labels", "marks", "--background", "rest", "--reviewed"]
    assert "such as 2.0" in tables.run("propagate", *flags, "..2", status=1).stderr
    assert (tables.propagate(*flags, "..2.0").query("key == 'm3'").basis == "given").sum() == 41


@pytest.mark.parametrize("maker", ["propagate data --labels marks", "label data/m1.csv --labels marks/m1.csv"])
def test_a_state_keeps_its_rate_when_its_labels_change(tables, maker):
    tables.run(*maker.split(), "--state", "model")
    tables.run("labels", "rename", "model", "walk", "run")
    tables.table("fast", edit=lambda table: table.assign(time=table.time / 100))
    assert "20 rows a second" in tables.run("propagate", "data/fast.csv", "--from", "model", status=1).stderr
