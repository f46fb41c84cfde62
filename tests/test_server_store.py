"""What survives kills, full disks and new releases."""

import json
import os
import random
import resource
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
from serving import Server, path_of, sensor, starmesh, wait_for

KILLS = int(os.environ.get("STARMESH_KILLS", "5"))
CONFIGS = {"default": {}, "tlp": {"method": "tlp", "tau": 5}, "window": {"window": 32, "hop": 4}, "held": {"hold": 5}}


def script(rows, seed):
    """An endless run of requests: batches of rows, and now and then a label for the latest."""
    choice, sent = random.Random(seed), 0
    while True:
        size = choice.choice([1, 1, 20, 100, 400])
        yield "/rows", {"rows": [rows[(sent + offset) % len(rows)] for offset in range(size)]}
        sent += size
        if choice.random() < 0.1:
            yield "/labels", {"first": max(0, sent - 40), "last": sent - 1, "label": choice.choice(["idle", "other"])}


def play(server, name, steps, is_done):
    """Sends each request until it is answered. Returns the replies, and how many needed a retry."""
    session, replies, retried = server.session(), [], set()
    for sequence, (route, body) in enumerate(steps):
        if is_done(sequence):
            return replies, len(retried)
        deadline = time.monotonic() + 60
        while len(replies) == sequence:
            try:
                response = session.post(
                    f"{server.url}{path_of(name)}{route}?sequence={sequence}", json=body, timeout=60
                )
                assert response.ok, response.text
                replies.append(response.json())
            except requests.RequestException:
                assert time.monotonic() < deadline
                retried.add(sequence)
                time.sleep(0.02)


@pytest.mark.slow
def test_kills_under_load_lose_nothing_and_repeat_nothing(serve):
    broken, unbroken, done, moments = serve(), serve(), threading.Event(), random.Random(0)
    rows, _ = sensor(3000)
    for name, config in CONFIGS.items():
        broken.create(name, **config)
        unbroken.create(name, **config)
    with ThreadPoolExecutor(len(CONFIGS)) as pool:
        runs = {name: pool.submit(play, broken, name, script(rows, name), lambda _: done.is_set()) for name in CONFIGS}
        try:
            for kill in range(KILLS):
                # Every other kill waits for the streams to load, or on a slow machine all would fall in recovery.
                for name in CONFIGS if kill % 2 else []:
                    broken.inspect(name)
                time.sleep(moments.uniform(0.02, 0.5))
                broken.kill()
                broken.start()
        finally:
            done.set()
    broken.kill()
    broken.start()
    for name, run in runs.items():
        replies, retried = run.result()
        expected, _ = play(unbroken, name, script(rows, name), len(replies).__eq__)
        assert retried > 0
        assert replies == expected
        assert broken.snapshot(name) == unbroken.snapshot(name)
        print(f"{name}: {broken.inspect(name)['rows']} rows in {len(replies)} requests, {retried} retried")


@pytest.mark.slow
def test_the_journal_does_not_grow_with_the_rows(server):
    server.create(method="tlp", tau=5)
    rows, sizes = [row | {"label": None} for row in sensor(2000)[0]], []
    for sequence in range(100):
        server.send(rows, sequence=sequence)
        sizes.append(sum(path.stat().st_size for path in server.data.rglob("*.*") if path.suffix != ".history"))
    assert max(sizes[50:]) < 1.2 * max(sizes[:50])


def test_idle_streams_leave_memory_and_come_back_the_same(serve):
    server, rows = serve("--idle", 1), sensor(600)[0]
    server.create()
    answers = server.send(rows, sequence=1)
    view = "/page/streams/s/view?start=0&step=1&count=600&channels=0"
    before = server.snapshot(), server.call("GET", view)
    wait_for(lambda: server.metric("starmesh_streams_loaded") == 0)
    assert (server.snapshot(), server.call("GET", view)) == before
    assert server.send(rows, sequence=1) == answers


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_gives_an_error_and_corrupts_nothing(serve):
    server, roomy, rows = serve(), serve(), sensor(1500)[0]
    server.create()
    roomy.create()
    assert server.send(rows[:500], sequence=1) == roomy.send(rows[:500])
    size = next(server.data.rglob("*.journal")).stat().st_size
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size + 100, resource.RLIM_INFINITY))
    for _ in range(2):
        response = server.request("POST", "/v1/streams/s/rows?sequence=2", json=rows[500:])
        assert (response.status_code, "full" in response.json()["error"]) == (507, True)
        assert server.snapshot() == roomy.snapshot()
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert server.send(rows[500:], sequence=2) == roomy.send(rows[500:])
    server.kill()
    assert server.start().snapshot() == roomy.snapshot()


def test_a_damaged_stream_is_left_alone_and_the_others_go_on(server):
    server.create("bad")
    server.create("good")
    server.stop()
    journal = server.data / "streams" / "1.journal"
    damaged = journal.read_bytes()[:-1]
    journal.write_bytes(damaged)
    server.start()
    assert "damaged" in server.request("POST", path_of("bad") + "/rows", json={"x": 1}).json()["error"]
    assert journal.read_bytes() == damaged
    assert len(server.send([{"x": 1}], "good")) == 1
    assert server.request("DELETE", path_of("bad")).status_code == 204


def test_a_lost_end_is_kept_and_reported(server):
    server.create()
    journal, ends = server.data / "streams" / "1.journal", []
    for _ in range(5):
        server.send([{"x": 1}] * 50)
        ends.append(journal.stat().st_size)
    server.kill()
    lost = bytes(ends[4] - ends[1])
    journal.write_bytes(journal.read_bytes()[: ends[1]] + lost)
    server.start()
    for is_first in True, False:
        stream = server.inspect()
        assert (stream["rows"], stream["journal_cuts"]) == (100, [{"file": "1.1.cut", "bytes": len(lost)}])
        assert server.metric("starmesh_journal_cut_bytes", stream="s") == len(lost)
        assert ("1.1.cut" in server.log_file.read_text()) == is_first
        server.stop()
        server.start()
    assert journal.with_name("1.1.cut").read_bytes() == lost
    server.request("DELETE", path_of("s"))
    assert not list(journal.parent.iterdir())


@pytest.mark.parametrize("harm", ["header", "name", "empty", "twin"])
def test_a_journal_without_a_name_of_its_own_stops_no_other(server, harm):
    server.create("bad")
    server.create("good")
    server.stop()
    journal = server.data / "streams" / "1.journal"
    sound = journal.read_bytes()
    twin = journal.with_name("2.journal").read_bytes()
    damaged = {"header": b"\xff" + sound[1:], "name": sound.replace(b"bad", b"sad", 1), "empty": b"", "twin": twin}[
        harm
    ]
    journal.write_bytes(damaged)
    server.start()
    assert len(server.send([{"x": 1}], "good")) == 1
    assert [stream["name"] for stream in server.call("GET", "/v1/streams")["streams"]] == ["1.journal", "good"]
    assert str(journal) in server.request("GET", path_of("1.journal")).json()["error"]
    assert len(server.logged("out of service")) == 1 and journal.read_bytes() == damaged
    server.stop()
    journal.write_bytes(sound)
    assert server.start().inspect("bad")["rows"] == 0


def test_a_store_in_use_or_from_a_newer_release_is_refused(server):
    second = lambda: starmesh("serve", "--listen", "127.0.0.1:0", "--data", server.data)
    assert "another server" in second().stderr
    server.stop()
    (server.data / "FORMAT").write_text("starmesh store 3\n")
    assert "upgrade" in second().stderr


def test_the_first_releases_store_opens_whole(tmp_path):
    """The fixture was left by a kill, with every kind of record in its base and after it. Never regenerate it."""
    fixture, server = Path(__file__).parent / "data" / "store-1", Server(tmp_path)
    shutil.copytree(fixture, server.data)
    expected = json.loads((fixture / "expected.json").read_text())
    server.start()
    try:
        assert (server.data / "FORMAT").read_text() == "starmesh store 2\n"
        assert server.listed()["plant/pump"]["rows"] == expected["stream"]["rows"]
        stream = server.inspect("plant/pump")
        assert {name: stream[name] for name in expected["stream"]} == expected["stream"]
        for retry in expected["retries"]:
            assert server.call("POST", path_of("plant/pump") + retry["route"], json=retry["body"]) == retry["reply"]
        assert server.inspect("plant/pump") == stream
        [lane] = server.call("GET", "/page/streams/plant%2Fpump/view?start=5&step=1&count=1&channels=0")["lanes"]
        assert lane["low"] == [pytest.approx(20.2)]
        answers = server.send([{"x": x, "battery": 1} for x in (0.1, 5.1, 9.1, 20.1)], "plant/pump")
        assert [answer["prediction"] for answer in answers] == stream["classes"]
    finally:
        server.kill()


def test_a_store_with_times_and_corrections_opens_whole(tmp_path):
    """The fixture was left by a kill, with each kind of record that store-1 lacks. Never regenerate it."""
    fixture, server = Path(__file__).parent / "data" / "store-2", Server(tmp_path)
    shutil.copytree(fixture, server.data)
    expected = json.loads((fixture / "expected.json").read_text())
    server.start()
    try:
        pump = path_of("pump")
        assert server.call("GET", pump + "/labels") == expected["labels"]
        assert server.call("DELETE", pump + "/classes/burst?sequence=3") == expected["removal"]
        assert server.inspect("pump")["classes"] == ["idle", "running"]
        server.call("POST", pump + "/labels", json={"row": 1, "label": "idle"})
        assert server.call("GET", pump + "/labels")["labels"][-1]["first_time"] == "08:00:01"
        server.send([{"time": 2 * row, "x": row} for row in range(4, 20)], "waiting")
        waiting = server.inspect("waiting")
        assert (waiting["config"]["hold"], waiting["rows"], waiting["classes"]) == (5, 20, ["idle"])
    finally:
        server.kill()


def test_a_store_with_alarms_and_new_states_opens_whole(tmp_path):
    """The fixture was left by a kill, with each kind of record that the first two lack. Never regenerate it."""
    fixture, server = Path(__file__).parent / "data" / "store-3", Server(tmp_path)
    shutil.copytree(fixture, server.data)
    expected = json.loads((fixture / "expected.json").read_text())
    server.start()
    try:
        listed = server.listed()
        assert {name: listed["pump"][name] for name in expected} == expected
        assert (listed["named"]["rows"], listed["named"]["damage"]) == (550, None)
    finally:
        server.kill()
