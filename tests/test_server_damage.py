"""One damaged file of the store costs nothing else, is named, and is kept. A full disk refuses, and loses nothing."""

import json
import random
import resource
import shutil

import pytest
from serving import path_of

MARKS = [{"first": 0, "last": 9, "label": "low"}, {"first": 50, "last": 59, "label": "high"}]
TABLE = ("x\n" + "".join(f"{5 * (row >= 50) + row % 7 / 100}\n" for row in range(100))).encode()
HARMS = {
    "cut": lambda sound: sound[: len(sound) // 2],
    "zeroed": lambda sound: bytes(len(sound)),
    "noise": lambda sound: random.Random(0).randbytes(len(sound)),
    "flipped": lambda sound: sound[:2] + bytes([sound[2] ^ 1]) + sound[3:],
}


def add(server, name, content=TABLE):
    return server.request("POST", "/v1/recordings", files={"file": (name, content)})


def get(server, route):
    return server.request("GET", "/v1/recordings/" + route)


def listed(server):
    return {line["name"]: line.get("damage") for line in server.call("GET", "/v1/recordings")["recordings"]}


@pytest.fixture
def stocked(server):
    for name in ["a.csv", "b.csv"]:
        add(server, name)
        server.call("PATCH", f"/v1/recordings/{name}", json={"marks": MARKS})
        server.create(name)
        server.send([{"x": 0, "label": "low"}, {"x": 5, "label": "high"}], name)
    return server


@pytest.mark.parametrize("harm", HARMS)
def test_each_file_of_the_store_can_be_damaged_alone(stocked, harm):
    server, answers = stocked, get(stocked, "a.csv/downloads/answers").content
    server.stop()
    sound = shutil.copytree(server.data, server.data.with_name("sound"))
    own = {"recordings/1/document.json", "recordings/1/files/a.csv", "streams/1.journal", "streams/1.history"}
    for file in sorted(own | {"FORMAT"}):
        shutil.copytree(sound, server.data, dirs_exist_ok=True)
        damaged = HARMS[harm]((sound / file).read_bytes())
        (server.data / file).write_bytes(damaged)
        server.start()
        replies = [get(server, "a.csv/downloads/answers"), server.request("GET", path_of("a.csv"))]
        assert [reply.ok for reply in replies] == ["recordings" not in file, "journal" not in file], file
        assert replies[0].content == answers or replies[0].status_code == 500
        assert get(server, "b.csv/downloads/answers").content == answers
        assert server.send([{"x": 5}], "b.csv")[0]["prediction"] == "high"
        server.stop()
        # A history is a ring that is not synced, so one that ends early only has a gap.
        if (file, harm) != ("streams/1.history", "cut"):
            assert file.split("/")[-1] in server.log_file.read_text(), file
        kept = (server.data / file).parent.glob(file.split("/")[-1] + "*")
        assert damaged in [path.read_bytes() for path in kept], file


@pytest.mark.parametrize("harm", ["digit", "empty", "absent", "folder", "newer", "overlap"])
def test_a_damaged_document_is_listed_and_can_be_restored_or_deleted(stocked, harm):
    server, path = stocked, stocked.data / "recordings/1/document.json"
    server.stop()
    sound = path.read_text()
    unchecked = {name: value for name, value in json.loads(sound).items() if name != "checksum"}
    path.unlink()
    if harm == "folder":
        path.mkdir()
    elif harm != "absent":
        texts = {
            "digit": sound.replace('"first":50', '"first":40'),
            "newer": json.dumps(unchecked | {"tracks": []}),
            "overlap": json.dumps(unchecked | {"marks": MARKS * 2}),
        }
        path.write_text(texts.get(harm, ""))
    server.start()
    assert str(path) in listed(server)["a.csv"] and listed(server)["b.csv"] is None
    assert server.request("PATCH", "/v1/recordings/a.csv", json={"marks": []}).status_code == 500
    assert add(server, "a.csv").json()["name"] == "a.csv (2)"
    if harm == "digit":
        server.stop()
        path.write_text(sound)
        assert get(server.start(), "a.csv").json()["marks"] == MARKS
    assert server.request("DELETE", "/v1/recordings/a.csv").status_code == 204
    assert list(listed(server)) == ["a.csv (2)", "b.csv"]


def test_two_documents_with_one_name_are_both_served(stocked):
    stocked.stop()
    shutil.copytree(stocked.data / "recordings/1", stocked.data / "recordings/7")
    assert list(listed(stocked.start())) == ["a.csv", "a.csv (2)", "b.csv"]


@pytest.mark.parametrize("is_in_memory", [True, False])
@pytest.mark.parametrize("damaged", [TABLE[:-40], TABLE.replace(b"5.0", b"0.0"), TABLE + b"1\n", None], ids=range(4))
def test_a_damaged_recording_is_refused_until_it_is_added_again(stocked, damaged, is_in_memory):
    server, path = stocked, stocked.data / "recordings/1/files/a.csv"
    answers = get(server, "a.csv/downloads/answers").content
    shutil.rmtree(path.parent) if damaged is None else path.write_bytes(damaged)
    if not is_in_memory:
        server.stop()
        server.start()
    for kind in ["answers", "segments", "state"]:
        response = get(server, f"a.csv/downloads/{kind}")
        assert (response.status_code, "damaged" in response.text) == (500, True)
    assert "a.csv" in listed(server)["a.csv"]
    assert get(server, "a.csv/downloads/marks").text.endswith("50,59,high\n")
    assert add(server, "a.csv").json()["marks"] == MARKS
    assert (listed(server)["a.csv"], get(server, "a.csv/downloads/answers").content) == (None, answers)
    assert damaged is None or path.with_name("a.csv.1.damaged").read_bytes() == damaged


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_every_route_that_writes_gets_507_on_a_full_disk_and_changes_nothing(stocked):
    server, stream = stocked, path_of("a.csv")
    add(server, "long.csv", TABLE + TABLE[2:] * 50)
    server.call("PATCH", "/v1/recordings/long.csv", json={"marks": MARKS})
    server.create("empty")
    writes = [
        ("PUT", path_of("new"), {}),
        ("PUT", stream, {"json": {"config": {"freeze": True}}}),
        ("PUT", stream + "/snapshot", {"data": server.snapshot("empty")}),
        ("PUT", path_of("new") + "/snapshot", {"data": server.snapshot("a.csv")}),
        ("POST", stream + "/rows", {"json": {"x": 1}}),
        ("POST", stream + "/labels", {"json": {"row": 0, "label": "other"}}),
        ("DELETE", f"{stream}/labels/{server.call('GET', stream + '/labels')['labels'][0]['id']}", {}),
        ("PUT", stream + "/classes/low", {"json": {"name": "lower"}}),
        ("DELETE", stream + "/classes/low", {}),
        ("POST", "/v1/recordings", {"files": {"file": ("c.csv", TABLE * 50_000)}}),
        ("PATCH", "/v1/recordings/a.csv", {"json": {"marks": []}}),
        ("PATCH", "/v1/recordings/a.csv", {"json": {"input": {"newest_first": True}}}),
        ("POST", "/page/recordings/a.csv/labels?file=marks.csv", {"data": "row,label\n1,a\n"}),
        ("POST", "/page/recordings/a.csv/stream", {"json": {"name": "new"}}),
        *(("GET", f"/v1/recordings/long.csv/downloads/{kind}", {}) for kind in ["answers", "segments", "state"]),
    ]
    routes = ["/v1/recordings", "/v1/recordings/a.csv", "/v1/recordings/a.csv/downloads/marks", stream + "/snapshot"]
    routes.append("/page/streams/a.csv/view?start=0&step=1&count=2&channels=0")
    look = lambda: [server.request("GET", route).content for route in routes]
    before = look()
    with server.full_disk():
        statuses = {
            (method, route): server.request(method, route, **body).status_code for method, route, body in writes
        }
        assert statuses == dict.fromkeys(statuses, 507)
        assert look() == before
        assert server.request("DELETE", path_of("b.csv")).status_code == 204
    server.kill()
    server.start()
    assert look() == before
    assert [stream["name"] for stream in server.call("GET", "/v1/streams")["streams"]] == ["a.csv", "empty"]
