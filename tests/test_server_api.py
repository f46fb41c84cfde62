"""The HTTP API, against the command line's answers."""

import itertools
import json
import random
import subprocess
import sys

import pytest
from serving import label, path_of, sensor, starmesh

ROWS, LABELS = "/v1/streams/s/rows", "/v1/streams/s/labels"
TWO = [{"x": 0, "label": "a"}, {"x": 1, "label": "b"}]


def flags_of(config):
    named = {"--" + name.replace("_", "-"): value for name, value in config.items()}
    return [part for flag, value in named.items() for part in ([flag] if value is True else [flag, value])]


def predictions(answers):
    return [answer["prediction"] for answer in answers]


def send_in_pieces(server, rows, name):
    sizes, rest, answers = random.Random(0), iter(rows), []
    while batch := list(itertools.islice(rest, sizes.choice([1, 2, 7, 100, 300]))):
        answers += server.send(batch, name)
    return answers


def test_answers_equal_the_command_lines(server):
    rows, _ = sensor(2500)
    rows = [{"time": index, "site": "north"} | row for index, row in enumerate(rows)]
    rows[0]["current"], rows[700]["pressure"] = "NaN", None
    methods = server.call("GET", "/openapi.json")["components"]["schemas"]["Config"]["properties"]["method"]["enum"]
    configs = [{"method": method} for method in methods] + [
        {"method": "tlp", "tau": 5, "sigma": 0.5},
        {"window": 64, "hop": 4, "hold": 10},
        {"scale": True},
    ]
    for number, config in enumerate(configs):
        server.create(f"s{number}", **config)
        assert send_in_pieces(server, rows, f"s{number}") == label(rows, *flags_of(config)), config


@pytest.mark.parametrize(
    ("config", "input"),
    [({"window": 32}, {}), ({"hold": 5}, {"max_gap": 5}), ({"window": 32}, {"ranges": True, "max_gap": 100})],
)
def test_gaps_ranges_and_events_equal_the_command_lines_even_after_a_kill(server, tmp_path, config, input):
    rows, truth = sensor(1500)
    jumps = {300: 50, 301: 500, 900: -5000, 1200: 500}
    times = itertools.accumulate(jumps.get(index, 1) for index in range(len(rows)))
    marked = lambda index: {"label": truth[index]} if index % 400 in range(100, 160) else {}
    rows = [{"time": time} | row | marked(index) for index, (time, row) in enumerate(zip(times, rows, strict=True))]
    expected = label(rows, *flags_of(config | input), "--events", tmp_path / "events.jsonl")
    assert expected != label(rows, *flags_of(config), "--max-gap", "inf")

    server.create(input=input, **config)
    replies = [server.call("POST", ROWS, json=rows[:300]), server.call("POST", ROWS, json=rows[300:1000])]
    server.kill()
    server.start()
    replies.append(server.call("POST", ROWS, json=rows[1000:1200]))
    assert server.call("POST", "/v1/streams/s/predict", json=rows[1200])["answers"] == [expected[1200]]
    replies.append(server.call("POST", ROWS, json=rows[1200:]))
    assert [answer for reply in replies for answer in reply["answers"]] == expected

    events = [event for reply in replies for event in reply["events"]]
    # The command line also ends the last event.
    lines = (tmp_path / "events.jsonl").read_text().splitlines()[:-1]
    assert events == [{name: json.loads(line)[name] for name in events[0]} for line in lines]


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("application/json", '\ufeff[{"x": 0.1, "y": 0}, {"x": 0.9, "y": 1}]'),
        ("application/json", '[{"x": 0.1, "y": 0},\n {"y": 1,\r\n "x": 0.9}]'),
        ("application/x-ndjson", '{"x": 0.1, "y": 0}\n\n{"X": "0.9", "y": 1, "label": "NA"}'),
        ("text/csv; charset=utf-8", "\ufeffY;X\r\n0;0,1\r\n\r\n1;0,9\r\n"),
    ],
)
def test_each_way_to_write_rows_gives_the_same_answers(server, kind, body):
    server.create()
    server.send([{"x": 0, "y": 0, "label": 1}, {"x": 1, "y": 1, "label": "2"}, {"x": 0, "y": 0.1, "label": "1.0"}])
    plain = server.call("POST", "/v1/streams/s/predict", json=[{"x": 0.1, "y": 0}, {"x": 0.9, "y": 1}])
    assert predictions(plain["answers"]) == ["1", "2"]
    assert server.call("POST", "/v1/streams/s/predict", data=body.encode(), headers={"content-type": kind}) == plain


def test_rows_without_names(server):
    server.create()
    server.send([{"value": [0, 0], "label": "a"}, {"value": [1, 1], "label": "b"}])
    assert predictions(server.call("POST", ROWS, json=[0.9, 1])["answers"]) == ["b"]
    assert predictions(server.call("POST", ROWS, json=[[0.1, 0], [1, 0.9]])["answers"]) == ["a", "b"]
    assert server.send([]) == []


def test_input_options_choose_the_columns(server):
    server.create(input={"label_column": "state", "ignore": ["battery"], "unlabelled": ["-1"]})
    rows = [{"x": 0, "battery": 9, "state": "a"}, {"x": 1, "battery": 1, "state": "b"}, {"x": 0.9, "state": -1}]
    assert predictions(server.send(rows)) == ["a", "b", "b"]
    assert server.inspect()["features"] == ["x"]


def test_a_null_in_the_first_row_becomes_a_feature_even_after_a_kill(server):
    server.create()
    server.send([{"x": 1, "y": None}])
    server.kill()
    server.start().send([{"x": 1, "y": 100, "label": "a"}, {"x": 1, "y": 109, "label": "b"}])
    assert predictions(server.send([{"x": 1, "y": 108}, {"x": 1, "y": 101}])) == ["b", "a"]
    assert server.inspect()["features"] == ["x", "y"]


def test_only_the_first_reply_says_which_columns_are_features(server):
    server.create()
    notices = [server.call("POST", ROWS, json={"x": 1, "sequence": n})["notices"] for n in range(2)]
    assert ("x, sequence" in notices[0][0], notices[1]) == (True, [])


def test_each_pair_of_lookalike_classes_gets_one_notice(server):
    server.create()
    requests = [["a", "A"], ["b"], ["B"], ["a", "b"]]
    replies = [server.call("POST", ROWS, json=[{"x": 1, "label": name} for name in names]) for names in requests]
    assert [sum("differ only" in notice for notice in reply["notices"]) for reply in replies] == [1, 0, 1, 0]


def test_a_message_names_the_input_option_that_mends_it(server):
    table = {"data": "x\ty\n1,250\t1\n", "headers": {"content-type": "text/csv"}}
    server.create()
    assert "input.decimal comma" in server.request("POST", ROWS, **table).json()["error"]
    server.create("comma", input={"decimal": "comma", "missing": "error"})
    server.call("POST", "/v1/streams/comma/rows", **table)
    lanes = server.call("GET", "/page/streams/comma/view?start=0&step=1&count=1&channels=0,1")["lanes"]
    assert [lane["low"] for lane in lanes] == [[1.25], [1]]
    assert "input.missing" in server.request("POST", "/v1/streams/comma/rows", json={"x": 1}).json()["error"]
    for field, value in {
        "encoding": "utf-9",
        "separator": "dot",
        "missing": "zero",
        "date_order": "x",
        "max_gap": 0,
    }.items():
        response = server.request("PUT", "/v1/streams/bad", json={"input": {field: value}})
        assert (response.status_code, f"input.{field}" in response.json()["error"]) == (400, True)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('[{"x": 0.5, "label": "new"}, {"z": 1}]', 400, 'item 2: the key "z"'),
        ('[{"x": 0.5}, {"x": 1e308}]', 400, "item 2"),
        ('[{"x": 0.5}, {"x": "inf"}]', 400, "item 2"),
        ('[{"x": 0.5}, {"x": [1, 2]}]', 400, "item 2"),
        ('{"rows": [{"x": 0.5}], "labels": ["a"]}', 400, "labels"),
        ('{"x": 0.5', 400, "JSON"),
        ("", 400, "JSON"),
        ('{"x": NaN}', 400, "send null"),
        ('{"x": 0.5}\n{"x": 0.6}', 400, "application/x-ndjson"),
        ("x\n0.5", 400, "text/csv"),
        pytest.param("[" * 100_000, 400, "JSON", id="deep"),
        pytest.param(json.dumps([{"x": 0, "label": n} for n in range(2000)]), 413, "classes", id="ids"),
        pytest.param(json.dumps([{"x": 0}] * 10_001), 413, "10000", id="long"),
    ],
)
def test_a_refused_batch_changes_nothing(server, body, status, cause):
    server.create()
    server.send(TWO)
    before = server.snapshot()
    response = server.request("POST", ROWS, data=body)
    assert (response.status_code, cause in response.json()["error"]) == (status, True), response.text
    assert server.snapshot() == before


def test_the_rows_of_several_animals_are_not_pooled_in_one_stream(server):
    server.create()
    rows = [{"track": track, "frame": 0, "nose": {"x": 1, "y": 2}} for track in "ab"]
    response = server.request("POST", ROWS, json=rows)
    assert (response.status_code, "several individuals" in response.json()["error"]) == (400, True), response.text


def test_a_batch_with_one_class_too_many_changes_nothing(server):
    server.create(method="lolp")
    for start in (0, 512):
        server.send([{"x": n, "label": n} for n in range(start, start + 512)])
    before = server.snapshot()
    assert "1024 classes" in server.request("POST", ROWS, json=[{"x": 1}, {"x": 2, "label": "new"}]).json()["error"]
    assert server.snapshot() == before


def test_asked_rows_are_listed_until_they_are_labelled(server):
    server.create(ask=0.02)
    answers = [answer for answer in server.send(sensor(1500)[0]) if answer["ask"]]
    asked = server.call("GET", "/v1/streams/s/asked")["asked"]
    assert [(row["row"], row["prediction"]) for row in asked] == [(row["row"], row["prediction"]) for row in answers]
    server.call("POST", LABELS, json={"row": asked[0]["row"], "label": "idle"})
    assert server.call("GET", "/v1/streams/s/asked")["asked"] == asked[1:]


def test_predict_changes_nothing(server):
    server.create()
    server.send(TWO)
    before = server.snapshot()
    predicted = server.call("POST", "/v1/streams/s/predict", json={"x": 0.8})["answers"]
    assert server.snapshot() == before
    assert predicted == server.send([{"x": 0.8}])


def test_late_labels_steer_later_answers_and_count_as_tests(server):
    server.create(recent=50)
    server.send([{"x": side + step / 100} for side in (0, 5, 0) for step in range(20)])
    assert server.inspect()["oldest_kept"] == 10
    assert server.call("POST", LABELS, json={"row": 15, "label": "low"})["agreed"] is None
    server.call("POST", LABELS, json={"first": 22, "last": 38, "label": "high"})
    assert predictions(server.send([{"x": 0.1}, {"x": 5.1}])) == ["low", "high"]
    assert server.call("POST", LABELS, json={"row": 60, "label": "low"})["agreed"] is True
    assert server.call("POST", LABELS, json={"row": 61, "label": "low"})["agreed"] is False
    server.send([{"x": 0.1}, {"x": 0.05, "label": "low"}])
    assert server.inspect()["agreement"] == {"agreed": 2, "of": 3}
    for body, status in [({"row": 3}, 410), ({"row": 99}, 409), ({"first": 9, "last": 8}, 400), ({}, 400)]:
        assert server.request("POST", LABELS, json=body | {"label": "low"}).status_code == status
    for no_class in ["", "?", "NA", None]:
        assert server.request("POST", LABELS, json={"row": 60, "label": no_class}).status_code == 400


def test_a_retry_gets_the_same_reply_and_is_not_learned_again(server):
    server.create()
    first = server.send(TWO, sequence=1)
    assert server.send(TWO, sequence=1) == first
    assert server.call("POST", ROWS, json={"rows": TWO, "sequence": 1})["answers"] == first
    assert server.request("POST", ROWS + "?sequence=1", json={"x": 3}).status_code == 409
    for sequence in range(1, 300):
        server.send([{"x": 0.5}], sequence=sequence, client="other")
    assert server.send(TWO, sequence=1) == first
    assert server.request("POST", ROWS + "?sequence=1&client=other", json={"x": 0.5}).status_code == 409
    for _ in range(2):
        server.call("POST", LABELS + "?sequence=2", json={"row": 5, "label": "a"})
    stream = server.inspect()
    assert (stream["rows"], stream["labelled_rows"], stream["sequences"]) == (301, 3, {"": 2, "other": 299})


def test_creating_listing_and_deleting(server):
    put = lambda config: server.request("PUT", "/v1/streams/s", json={"config": config})
    assert [put({"window": n}).status_code for n in (8, 8, 9, 0)] == [201, 200, 409, 400]
    assert "widow" in put({"widow": 8}).json()["error"]
    assert [stream["name"] for stream in server.call("GET", "/v1/streams")["streams"]] == ["s"]
    assert [server.request("DELETE", "/v1/streams/s").status_code for _ in range(2)] == [204, 404]
    assert list((server.data / "streams").iterdir()) == []
    assert "error" in server.request("GET", "/nowhere").json()


def test_snapshots_go_both_ways_with_the_command_line(server, tmp_path):
    rows, _ = sensor(2400)
    whole, state = label(rows, "--window", 32), tmp_path / "state"
    label(rows[:800], "--window", 32, "--state", state)
    assert server.request("PUT", "/v1/streams/s/snapshot", data=state.read_bytes()).status_code == 201
    assert server.send(rows[800:1600]) == whole[800:1600]
    saved = server.snapshot()
    state.write_bytes(saved)
    assert label(rows[1600:], "--state", state, "--events", tmp_path / "events.jsonl") == whole[1600:]
    ended = json.loads((tmp_path / "events.jsonl").read_text().splitlines()[0])
    assert len(set(predictions(whole[ended["start_row"] : ended["end_row"] + 1]))) == 1

    server.send(rows[:50])
    flipped = saved[:99] + bytes([saved[99] ^ 1]) + saved[100:]
    for bad, cause in [(saved[:-9], "truncated"), (flipped, "damaged"), (b"a,b\n", "not a starmesh")]:
        assert cause in server.request("PUT", "/v1/streams/s/snapshot", data=bad).json()["error"]
    assert server.request("PUT", "/v1/streams/s/snapshot", data=saved).status_code == 200
    server.kill()
    assert server.start().send(rows[1600:]) == whole[1600:]


def test_the_feed_has_answers_events_and_labels_until_shutdown(server):
    server.create()
    feed = server.session().get(server.url + path_of("s") + "/feed", stream=True, timeout=30)
    reply = server.call("POST", ROWS, json=TWO)
    taught = server.call("POST", LABELS, json={"row": 0, "label": "a"})
    assert server.stop() == 0
    blocks = [block.split("\n") for block in feed.text.split("\n\n") if block.startswith("event")]
    assert [(kind[7:], json.loads(data[6:])) for kind, data in blocks] == [
        *(("answer", answer) for answer in reply["answers"]),
        *(("event", event) for event in reply["events"]),
        ("label", taught),
        ("end", {"reason": "shutdown"}),
    ]
    assert [(e["class"], e["start_row"], e["end_row"]) for e in reply["events"]] == [
        ("a", 0, None),
        ("a", 0, 0),
        ("b", 1, None),
    ]


def test_model_flags_without_mqtt_are_refused(tmp_path):
    done = starmesh("serve", "--listen", "127.0.0.1:0", "--data", tmp_path, "--window", 8)
    assert (done.returncode, "--mqtt" in done.stderr) == (2, True)


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(server, tmp_path):
    server.create("pump")
    server.send([{"flow": 0, "label": "idle"}, {"flow": 4, "label": "running"}], "pump")
    checks = "not_a_server_error,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", server.url + "/openapi.json", "--checks", checks]
    # The feed never ends, and the other routes need their stream to stay.
    command += ["--exclude-operation-id", "follow", "--exclude-operation-id", "deleteStream"]
    command += ["--phases", "examples,coverage,fuzzing", "--max-examples", "25", "--seed", "1"]
    command += ["--suppress-health-check", "all", "--request-timeout", "60"]
    done = subprocess.run(command, check=False, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr
    assert server.metric("starmesh_http_requests_total") > 200


def test_drift_brings_one_notice_and_stays_in_the_status(server):
    noise = random.Random(0)
    rows = [
        {
            "x": noise.gauss(row / 150 + 5 * (row % 2), 1),
            "y": noise.gauss(0, 1),
            "label": "ab"[row % 2] if row < 40 else None,
        }
        for row in range(3000)
    ]
    server.create()
    replies = [server.call("POST", ROWS, json={"rows": rows[at : at + 100]}) for at in range(0, 3000, 100)]
    notices = [notice for reply in replies[1:] for notice in reply["notices"]]
    assert len(notices) == 1 and "moving" in notices[0]
    assert server.inspect()["warnings"] == notices
