"""Found windows, lengths of time, new states and frozen models, over HTTP."""

import numpy as np
from serving import label, path_of

S = path_of("s")


def recording(*levels):
    """Ten rows a second. `flow` has each level for 200 rows, and the first two stretches are marked."""
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, (200 * len(levels), 2)).round(3).tolist()
    return [
        {"time": row / 10, "flow": levels[row // 200] + a, "heat": b, "label": {0: "low", 1: "high"}.get(row // 200)}
        for row, (a, b) in enumerate(noise)
    ]


def test_a_found_window_answers_as_the_command_does(server):
    rows = recording(0, 9, 0)
    assert server.create(input={"ranges": True}, window="auto")["config"]["window"] == "auto"
    assert server.send(rows[:250]) + server.send(rows[250:]) == label(rows, "--ranges")
    assert 1 <= server.inspect()["choice"]["window"] < 200


def test_a_time_becomes_rows_once_single_rows_show_their_rate_even_across_a_kill(server):
    rows, config = recording(0, 9, 0), {"window": "2s", "hold": "1s"}
    assert server.create(**config)["config"]["window"] == "2s"
    for number, row in enumerate(rows[:30]):
        server.send([row], sequence=number)
        if number in (5, 10):
            assert server.request("GET", S + "/snapshot").status_code == 409
            (server.kill if number == 5 else server.stop)()
            server.start()
    assert server.create(**config)["config"].items() >= {"window": 20, "hold": 10}.items()
    assert server.send(rows[30:]) == label(rows, "--window", 20, "--hold", 10)[30:]


def test_a_time_needs_a_rate(server):
    assert server.create("known", input={"rate": 8}, window="2s")["config"]["window"] == 16
    server.create(window="2s")
    assert "give input.rate" in server.request("POST", S + "/rows", json={"x": 1}).json()["error"]
    assert server.request("PUT", S + "2", json={"config": {"hold": "soon"}}).status_code == 400


def test_a_new_state_is_an_event_with_its_reasons(server):
    server.create(input={"ranges": True}, unknown="new", hold=5)
    reply = server.call("POST", S + "/rows", json=recording(0, 9, 0, -20))
    assert {answer["prediction"] for answer in reply["answers"][650:]} == {"new"}
    event = reply["events"][-1]
    assert (event["class"], event["reasons"][0]["column"], event["reasons"][0]["shift"]) == ("new", "flow", "lower")
    assert server.request("POST", S + "/labels", json={"row": 700, "label": "new"}).status_code == 400


def test_a_stream_is_frozen_and_thawed(server):
    def scores():
        return server.call("POST", S + "/predict", json={"flow": 4, "heat": 0})["answers"][0]["scores"]

    server.create()
    server.send(recording(0, 9))
    later = [row | {"label": None} for row in recording(3, 4)]
    server.create(freeze=True)
    server.kill()
    server.start()
    server.send(later[:1])
    before = scores()
    server.send(later)
    assert scores() == before
    server.create(freeze=False)
    server.send(later)
    assert scores() != before


def test_a_found_window_has_missing_values_masked_even_across_a_kill(server):
    rows = [row | {"heat": None} if number % 7 == 3 else row for number, row in enumerate(recording(0, 9, 0))]
    server.create(input={"ranges": True}, window="auto")
    assert "masked" in server.call("POST", f"{S}/rows", json=rows[:250])["notices"][-1]
    server.kill()
    server.start()
    assert server.send(rows[250:]) == label(rows, "--ranges")[250:]
