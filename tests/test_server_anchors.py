"""Marks stay on the data that they were made on, however a file is read or a table of pictures is made."""

import csv
import io
import json
import random
import shutil
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
import serving
from picturing import scene, write_folder, write_network, write_video
from serving import Server, starmesh

DATA = Path(__file__).parent / "data"
HTTP = Server.session()


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def labels(url, column):
    """The marked class for each cell of a column. The rows are those of the download, which has every cell."""
    rows, marks = rows_of(HTTP.get(url + "/downloads/answers").text), HTTP.get(url).json()["marks"]
    return {rows[row][column]: mark["label"] for mark in marks for row in range(mark["first"], mark["last"] + 1)}


def change(url, **fields):
    response = HTTP.patch(url, json=fields)
    assert response.ok, response.text
    return response.json()


def marks(*triples):
    return [{"first": first, "last": last, "label": label} for first, last, label in triples]


def add(server, name, content):
    return (
        f"{server.url}/v1/recordings/" + server.call("POST", "/v1/recordings", files={"file": (name, content)})["name"]
    )


@pytest.mark.parametrize("kind", ["csv", "jsonl", "json", "parquet"])
def test_marks_follow_their_rows_when_the_order_is_turned(server, kind):
    frame = pd.DataFrame({"name": [f"r{row}" for row in range(60)], "x": [row * 7 % 11 for row in range(60)]})
    content = {
        "csv": lambda: frame.to_csv(index=False).replace("\nr5,", "\n\nr5,"),
        "jsonl": lambda: frame.to_json(orient="records", lines=True),
        "json": lambda: frame.to_json(orient="records"),
        "parquet": frame.to_parquet,
    }
    url = add(server, f"a.{kind}", content[kind]())
    change(url, marks=marks((0, 9, "a"), (10, 10, "a"), (30, 34, "b")))
    before = labels(url, "name")
    turned = change(url, input={"newest_first": True})["marks"]
    assert (turned, labels(url, "name")) == (marks((25, 29, "b"), (49, 49, "a"), (50, 59, "a")), before)
    change(url, marks=turned + marks((0, 0, "c")))
    server.kill()
    server.start()
    change(url, input={})
    assert labels(url, "name") == before | {"r59": "c"}


def test_marks_keep_to_their_lines_through_any_run_of_readings(server):
    lines = [f"r{row},{row * 7 % 11}\n" for row in range(40)]
    url, choice = add(server, "a.csv", "".join(["name,x\n", *lines])), random.Random(0)
    change(url, marks=marks((0, 0, "first"), (1, 9, "a"), (30, 39, "b")))
    expected, units = labels(url, "name"), {"units_row": True}
    readings = [{}, units, {"header_line": 1}, {"features": ["absent"]}, {"time_column": "absent"}, {"rate": 5}]
    for _ in range(30):
        reading = choice.choice(readings) | {"newest_first": choice.random() < 0.5}
        document = change(url, input=reading, skip_bad_rows=choice.random() < 0.5)
        if "units_row" in reading:
            # The download has the row of units too.
            first = 1 if reading["newest_first"] else 0
            assert document["marks"] == [marks((0, 8, "a"), (29, 38, "b")), marks((0, 9, "b"), (30, 38, "a"))][first]
            assert change(url, marks=document["marks"])["unplaced"] == 1
        elif "absent" not in str(reading):
            assert (labels(url, "name"), document["unplaced"]) == (expected, 0)
    assert change(url, input={"header_line": 4})["marks"] == marks((0, 6, "a"), (27, 36, "b"))
    change(url, forget_unplaced=True)
    assert change(url, input={})["marks"] == marks((1, 9, "a"), (30, 39, "b"))


@pytest.mark.parametrize("is_by_time", [True, False])
def test_marks_keep_their_times_as_a_long_table_is_made_wide_and_back(server, is_by_time):
    cells = [(time, name) for time in range(30) for name in "pq"]
    cells.sort(key=lambda cell: cell if is_by_time else cell[::-1])
    text = "".join(f"2024-01-01 00:00:{time:02},{name},{time * 7 % 11}\n" for time, name in cells)
    url = add(server, "a.csv", "time,sensor,value\n" + text)
    wide = change(url, marks=marks((5, 9, "a"), (20, 21, "b")))["marks"]
    expected = labels(url, "time")
    pooled = change(url, input={"series": "none"})["marks"]
    assert (labels(url, "time"), sum(mark["last"] + 1 - mark["first"] for mark in pooled)) == (expected, 14)
    change(url, marks=pooled + marks((59, 59, "c")))
    assert change(url, input={})["marks"] == wide + marks((29, 29, "c"))
    assert labels(url, "time") == expected | {"2024-01-01 00:00:29": "c"}


@contextmanager
def annotating(folder, *args):
    """The recording's address in the API."""
    with serving.annotating(folder, *args) as url:
        yield url.replace("#recording", "v1/recordings")


def label_images(url, wanted):
    names = [row["file"] for row in rows_of(HTTP.get(url + "/downloads/answers").text)]
    change(url, marks=marks(*((names.index(name), names.index(name), label) for name, label in wanted.items())))


def test_labels_follow_their_photographs_as_the_folder_changes(tmp_path):
    photos = write_folder(tmp_path / "photos", 4, labelled=0) / "unlabelled"
    shutil.copy(photos / "box1.png", photos / "twin.png")
    with annotating(tmp_path, photos) as url:
        label_images(url, {"ball0.png": "ball", "twin.png": "box", "tent2.png": "tent", "ball3.png": "ball"})

    scene("box", 99).save(photos / "added.png")
    (photos / "ball0.png").rename(photos / "renamed.png")
    (photos / "tent2.png").rename(tmp_path / "away.png")
    (photos / "box4.png").rename(photos / "tent2.png")
    (photos / "0-gone.png").symlink_to(tmp_path / "nowhere.png")
    expected = {"renamed.png": "ball", "twin.png": "box", "ball3.png": "ball"}
    with annotating(tmp_path, photos) as url:
        assert (labels(url, "file"), HTTP.get(url).json()["unplaced"]) == (expected, 1)
        label_images(url, expected := expected | {"added.png": "box"})
        change(url, renamed=["tent", "hut"])

    (tmp_path / "away.png").rename(photos / "back.png")
    expected["back.png"] = "hut"
    with annotating(tmp_path, photos, "--embed", write_network(tmp_path / "net")) as url:
        assert (labels(url, "file"), HTTP.get(url).json()["unplaced"]) == (expected, 0)
        assert len(HTTP.get(url.rsplit("/", 1)[0]).json()["recordings"]) == 1
    with annotating(tmp_path, photos.rename(tmp_path / "moved")) as url:
        assert labels(url, "file") == expected


def test_another_folder_of_the_same_name_and_a_damaged_table_change_no_label(tmp_path):
    for folder, each in [("a", 2), ("b", 3)]:
        write_folder(tmp_path / folder / "photos", each, labelled=0)
    with annotating(tmp_path, "a/photos") as url:
        label_images(url, expected := {"unlabelled/ball0.png": "ball"})
    for table in (tmp_path / "starmesh-data").rglob("photos.parquet"):
        table.write_bytes(table.read_bytes()[:-100])
    with annotating(tmp_path, "b/photos") as url:
        assert HTTP.get(url).json()["marks"] == []
    with annotating(tmp_path, "a/photos") as url:
        assert labels(url, "file") == expected


def test_a_label_for_a_missing_photograph_blocks_no_other(tmp_path):
    write_folder(tmp_path / "photos", 2, labelled=0)
    (tmp_path / "labels.csv").write_text("file,label\nball0.png,ball\ngone.png,ball\nbox1.png,box\n")
    with annotating(tmp_path, "photos", "--labels", "labels.csv") as url:
        assert labels(url, "file") == {"unlabelled/ball0.png": "ball", "unlabelled/box1.png": "box"}
    for command in ["label", "propagate"]:
        done = starmesh(command, "photos", "--labels", "labels.csv", cwd=tmp_path)
        assert (done.returncode, done.stdout.count("given"), "line 3" in done.stderr) == (0, 2, True)
    (tmp_path / "labels.csv").write_text("file,label\ngone.png,ball\n")
    assert starmesh("label", "photos", "--labels", "labels.csv", cwd=tmp_path).returncode == 1


def times(url):
    return {round(10 * float(time)): label for time, label in labels(url, "time").items()}


def test_marks_keep_their_times_at_any_rate_of_frames(tmp_path):
    frames = [scene("ball" if number < 30 else "box", number, (32, 24)) for number in range(60)]
    write_video(tmp_path / "yard.mkv", frames, 10)
    with annotating(tmp_path, "yard.mkv") as url:
        change(url, marks=marks((3, 17, "ball"), (32, 44, "box")))
        (tmp_path / "marks.csv").write_bytes(HTTP.get(url + "/downloads/marks").content)
        expected = times(url)
        change(url, marks=marks((3, 17, "ball"), (21, 22, "blink"), (32, 44, "box")))
    thinned = {tenths: label for tenths, label in expected.items() if tenths % 5 == 0}
    with annotating(tmp_path, "yard.mkv", "--fps", 2, "--labels", "marks.csv", "--data", "other") as url:
        assert times(url) == thinned
    with annotating(tmp_path, "yard.mkv", "--fps", 2) as url:
        assert (times(url), HTTP.get(url).json()["unplaced"]) == (thinned, 1)
        change(url, marks=HTTP.get(url).json()["marks"] + marks((10, 11, "box")))
    with annotating(tmp_path, "yard.mkv") as url:
        assert times(url) == expected | {21: "blink", 22: "blink"} | dict.fromkeys(range(50, 56), "box")
    write_video(tmp_path / "other.mkv", frames[:1] + frames[:0:-1], 10).replace(tmp_path / "yard.mkv")
    with annotating(tmp_path, "yard.mkv") as url:
        assert HTTP.get(url).json()["marks"] == []


def test_the_first_releases_marks_follow_their_rows(server):
    server.kill()
    shutil.copytree(DATA / "page-1", server.data, dirs_exist_ok=True)
    server.start()
    turned = change(f"{server.url}/v1/recordings/a.csv", input={"newest_first": True})["marks"]
    assert turned == marks((40, 49, "=high"), (90, 99, "low"))


def test_marks_are_placed_again_if_a_release_counted_other_rows(server):
    url = add(server, "a.csv", "name,x\n" + "".join(f"r{row},{row * 7 % 11}\n" for row in range(40)))
    change(url, marks=marks((10, 19, "a")))
    server.stop()
    path = server.data / "recordings/1/document.json"
    document = json.loads(path.read_text()) | {"rows": 38, "marks": marks((8, 17, "a"))}
    del document["checksum"]
    path.write_text(json.dumps(document))
    server.start()
    assert labels(url, "name") == {f"r{row}": "a" for row in range(10, 20)}


@pytest.mark.parametrize("fixture", ["page-2", "page-3"])
def test_stored_marks_stay_on_their_data(tmp_path, fixture):
    """Each fixture is a store, and what its marks were made on. `page-2` has no anchors. Never regenerate them."""
    shutil.copytree(DATA / fixture, tmp_path, dirs_exist_ok=True)
    expected = json.loads((tmp_path / "expected.json").read_text())
    with annotating(tmp_path) as page:
        for name in ["blanks.csv", "turned.csv"]:
            url = f"{page}v1/recordings/{name}"
            for reading in [None, {"newest_first": True}, {}]:
                assert reading is None or change(url, input=reading)
                assert {cell: label for cell, label in labels(url, "name").items() if cell} == expected[name]
    (tmp_path / "photos/ball0.png").rename(tmp_path / "photos/renamed.png")
    with annotating(tmp_path, "photos") as url:
        assert labels(url, "file") == {"renamed.png": "ball", "box1.png": "box"}
    with annotating(tmp_path, "yard.mkv") as url:
        assert times(url) == dict.fromkeys(range(2, 7), "ball")
