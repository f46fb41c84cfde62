"""Stored recordings over HTTP and through `starmesh annotate`, and the history of streams."""

import csv
import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wfdb
from PIL import Image
from serving import Server, binary, running, starmesh

MARKS = [{"first": 0, "last": 9, "label": "low"}, {"first": 50, "last": 59, "label": "=high"}]
STEP = np.repeat([0.0, 5.0], 50) + np.random.default_rng(0).normal(0, 0.1, 100)


def add(server, name, content):
    return server.call("POST", "/v1/recordings", files={"file": (name, content)})["name"]


def change(server, name, **fields):
    return server.request("PATCH", f"/v1/recordings/{name}", json=fields)


def download(server, name, kind, **dialect):
    response = server.request("GET", f"/v1/recordings/{name}/downloads/{kind}")
    assert response.ok, response.text
    return list(csv.reader(io.StringIO(response.content.decode(), newline=""), **dialect))


def test_the_download_has_every_cell_as_it_was(server):
    header = ["note", "x", "id", "label", "code", "prediction", "y"]
    rows = [[f"n;{n}\n", f"{x:.3f}0", f"{9007199254741091 + n}", "", "007", " a", "1e0"] for n, x in enumerate(STEP)]
    rows[3][1], rows[4][0], rows[5][3], rows[6][6] = "", "=1+1", "seen", "oops"
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    name = add(server, "odd.csv", text.getvalue().encode("utf-8-sig"))
    assert change(server, name, marks=MARKS, skip_bad_rows=True).ok

    written_header, *written = download(server, name, "answers")
    rows[4][0] = "'=1+1"
    assert (written_header[:7], len(set(written_header))) == (["\ufeffnote", *header[1:]], 10)
    assert [row[:7] for row in written] == rows
    assert [row[7] for row in written[:10] + written[50:60]] == ["low"] * 6 + [""] + ["low"] * 3 + ["'=high"] * 10


def test_each_kind_of_file_gets_the_answers_of_propagate(server, tmp_path):
    frame = pd.DataFrame({"x": STEP, "y": STEP[::-1]})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.assign(time=np.arange(100) + np.repeat([0, 900, 1800], [30, 40, 30])).to_csv(tmp_path / "gaps.csv.gz")
    np.save(tmp_path / "a.npy", frame.to_numpy())
    wfdb.wrsamp("a", 100, ["mV", "mV"], ["x", "y"], frame.to_numpy(), fmt=["16", "16"], write_dir=str(tmp_path))
    for files in [["a.parquet"], ["a.jsonl"], ["gaps.csv.gz"], ["a.npy"], ["a.dat", "a.hea"]]:
        name = server.upload(*(tmp_path / file for file in files))
        assert change(server, name, marks=MARKS).ok
        (tmp_path / "marks.csv").write_bytes(server.request("GET", f"/v1/recordings/{name}/downloads/marks").content)
        expected = csv.reader(
            io.StringIO(starmesh("propagate", tmp_path / name, "--labels", tmp_path / "marks.csv").stdout)
        )
        answers = lambda rows: [(row[-3], float(row[-2]), row[-1]) for row in list(rows)[1:]]
        assert answers(download(server, name, "answers")) == answers(expected), name


def test_the_state_labels_the_next_file(server, tmp_path):
    pd.DataFrame({"x": STEP}).to_csv(tmp_path / "a.csv", index=False)
    assert change(server, server.upload(tmp_path / "a.csv"), marks=MARKS).ok
    (tmp_path / "state").write_bytes(server.request("GET", "/v1/recordings/a.csv/downloads/state").content)
    answers = pd.read_csv(io.StringIO(starmesh("label", tmp_path / "a.csv", "--from", tmp_path / "state").stdout))
    assert list(answers["prediction"][[40, 90]]) == ["low", "'=high"]


def test_the_same_file_is_the_same_recording_and_a_deleted_one_leaves_nothing(server):
    assert [add(server, "a.csv", text) for text in ["x\n1\n", "x\n2\n", "x\n1\n"]] == ["a.csv", "a.csv (2)", "a.csv"]
    for name in ["a.csv", "a.csv (2)"]:
        assert [server.request("DELETE", f"/v1/recordings/{name}").status_code for _ in range(2)] == [204, 404]
    assert list((server.data / "recordings").iterdir()) == []


def test_a_refused_change_changes_nothing(server):
    name = add(server, "a.csv", "x\n" + "1\n" * 100)
    before = change(server, name, marks=MARKS).json()
    one = lambda **fields: {"marks": [MARKS[0] | fields]}
    for fields, status, word in [
        ({"revision": 0, "marks": []}, 409, "elsewhere"),
        ({"marks": [MARKS[0], MARKS[0] | {"first": 9}]}, 400, "row 9"),
        (one(first=10), 400, "backward"),
        (one(last=100), 400, "no row 100"),
        (one(last=2**64 - 1), 400, "no row"),
        (one(label=" ? "), 400, "unlabelled"),
        ({"input": {"separator": "dash"}}, 400, "separator"),
        ({"marks": MARKS * 5001}, 413, "10000"),
    ]:
        response = change(server, name, **fields)
        assert (response.status_code, word in response.json()["error"]) == (status, True), response.text
    assert server.call("GET", f"/v1/recordings/{name}") == before


def test_a_recording_reaches_no_file_but_its_own(server, tmp_path):
    for name in ["../a.csv", "..", "a\\b", "a" * 241]:
        assert server.request("POST", "/v1/recordings", files={"file": (name, "x\n1\n")}).status_code == 400
    Image.new("RGB", (2, 2)).save(tmp_path / "private.png")
    (tmp_path / "private.dat").write_bytes(bytes(200))
    for name, text in [
        ("list.csv", f"file\n{tmp_path}/private.png\n"),
        ("r.hea", f"r 1 100\n{tmp_path}/private.dat 16\n"),
    ]:
        assert "problem" in server.call("GET", f"/page/recordings/{add(server, name, text)}/outline")


def test_recordings_are_behind_the_token_and_the_origin_check(serve, server):
    guarded = serve(env={"STARMESH_TOKEN": "0123456789abcdef"})
    paths = ["/v1/recordings", "/v1/recordings/a", "/v1/recordings/a/downloads/marks", "/page/recordings/a/outline"]
    assert {guarded.request("GET", path).status_code for path in [*paths, "/page/streams/s/status"]} == {401}
    form = {"files": {"file": ("a.csv", "x\n1\n")}}
    assert guarded.request("POST", "/v1/recordings", **form).status_code == 401
    assert (
        server.request("POST", "/v1/recordings", headers={"origin": "http://other.example"}, **form).status_code == 403
    )


@pytest.mark.parametrize("step", [1, 8, 64, 512])
def test_a_view_has_the_extremes_of_each_bucket(server, step):
    values = np.random.default_rng(step).normal(1.7e9, 1, 2048)
    cells = ["bad" if row in (5, 700) else str(value) for row, value in enumerate(values)]
    name = add(server, "a.csv", "\n".join(["x", *cells]))
    assert change(server, name, skip_bad_rows=True).ok
    values[[5, 700]] = np.nan
    scope = {"start": 0, "step": step, "count": 2048 // step, "channels": "0"}
    [lane] = server.call("GET", f"/page/recordings/{name}/view", params=scope)["lanes"]
    for end, extreme in [("low", np.fmin), ("high", np.fmax)]:
        np.testing.assert_array_equal(np.array(lane[end], float), extreme.reduce(values.reshape(-1, step), axis=1))


def test_annotate_prints_the_address_and_finds_the_marks_again(tmp_path):
    pd.DataFrame({"x": STEP}).to_csv(tmp_path / "a walk.csv", index=False)
    (tmp_path / "marks.csv").write_text("start_row,end_row,label\n0,9,low\n")
    for flags in [["--labels", "marks.csv"], []]:
        command = [binary(), "annotate", "a walk.csv", "--listen", "127.0.0.1:0", *flags]
        with running(*command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
            url = process.stderr.readline().split()[1]
            assert url.endswith("/#recording/a%20walk.csv")
            assert Server.session().get(url.replace("#recording", "v1/recordings")).json()["marks"] == MARKS[:1]
    done = starmesh("annotate", "absent.csv", cwd=tmp_path)
    assert (done.returncode, "absent.csv" in done.stderr) == (1, True)


def test_a_stored_recording_and_history_open_whole(server):
    server.create()
    server.send([{"x": 7, "label": "a"}, {"x": 8, "label": "b"}])
    server.kill()
    shutil.copytree(Path(__file__).parent / "data/page-1", server.data, dirs_exist_ok=True)
    server.start()
    assert server.call("GET", "/v1/recordings/a.csv")["marks"] == MARKS
    assert [row[-3] for row in download(server, "a.csv", "answers")[5::50]] == ["low", "'=high"]
    view = server.call("GET", "/page/streams/s/view?start=0&step=1&count=2&channels=0")
    assert (view["lanes"][0]["low"], view["seconds"], view["answers"]) == ([0.5, 4], [10, 11], [[0, 100], [1, 100]])


def test_a_history_keeps_the_newest_rows_within_its_budget(server):
    server.create(method="tlp", tau=2)
    for start in range(0, 1280, 256):
        server.send([[row] * 4096 for row in range(start, start + 256)])
    assert next(server.data.rglob("*.history")).stat().st_size <= 32 << 20
    oldest = server.call("GET", "/page/streams/s/status")["oldest"]
    [lane] = server.call("GET", "/page/streams/s/view?start=0&step=1&count=1280&channels=4095")["lanes"]
    assert (oldest, lane["low"]) == (257, [None] * oldest + list(range(oldest, 1280)))


def test_the_rows_in_view_get_their_new_answers_before_the_rest(server):
    rows = np.arange(150_000)
    values = np.sin(rows) * np.where(rows // 24 % 2, 2, 0.2)
    name = add(server, "long.csv", "x\n" + "\n".join(f"{value:.3f}" for value in values))
    change(server, name, marks=[{"first": 0, "last": 23, "label": "rest"}, {"first": 24, "last": 47, "label": "run"}])
    ask = lambda route: server.call("GET", f"/page/recordings/{name}/{route}")
    shown = lambda first: ask(f"view?start={first}&step=1&count=500&channels=")["tracks"][""]

    ask("preview?first=80000&end=81000")
    early = shown(80_000)
    assert all(early["answers"]) and not any(shown(140_000)["answers"])
    ask("summary")
    assert shown(80_000) == early and all(shown(140_000)["answers"])
