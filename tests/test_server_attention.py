"""Which streams need a person: the list, acknowledging, the metrics and the guide's alerting rules."""

import json
import re
import subprocess
import time
from pathlib import Path

from brokering import subscribed
from serving import path_of, plant, program, wait_for

GUIDE = Path(__file__).parents[1] / "docs/alarms.md"


def watch(server, *names):
    for name in names:
        server.create(name, unknown="unknown", hold=5)
        server.send(plant(200, label="pumping") + plant(200, 1), name)


def needs(server):
    return [(name, stream["attention"]) for name, stream in server.listed().items()]


def acknowledge(server, name, **body):
    return server.call("POST", path_of(name) + "/acknowledge", json=body)


def test_alarms_head_the_list_until_seen_whether_in_memory_or_after_a_kill(serve):
    server = serve("--idle", 1)
    watch(server, "calm", "over", "seen", "up")
    began = time.time()
    for name in ["over", "seen", "up"]:
        server.send(plant(200, 2, pressure=20), name)
    server.send(plant(200, 3), "over")
    assert acknowledge(server, "seen") == {"alarms": 1, "silence": False}
    assert needs(server) == [("up", "alarm"), ("over", "ended"), ("seen", "acknowledged"), ("calm", None)]
    standings = lambda: {name: stream | {"activity": None} for name, stream in server.listed().items()}
    before = standings()
    alarm = before["up"]["alarm"]
    assert (before["up"]["state"], before["over"]["state"]) == ("unknown", "pumping")
    assert began - 1 < alarm["since"] < time.time() and 400 <= alarm["first"] < 450
    assert (alarm["reasons"][0]["column"], alarm["reasons"][0]["shift"]) == ("pressure", "higher")

    server.kill()
    server.start()
    assert standings() == before
    # A standing that is stale, torn or lost is made again from the journal.
    stale = (server.data / "streams/3.standing").read_bytes()
    acknowledge(server, "seen")
    server.kill()
    (server.data / "streams/3.standing").write_bytes(stale.replace(b"unknown", b"unkn0wn"))
    (server.data / "streams/2.standing").write_bytes(stale)
    (server.data / "streams/4.standing").unlink()
    server.start()
    assert (standings(), server.metric("starmesh_streams_loaded")) == (before, 0)

    # What began after the list was read is not covered.
    server.send(plant(200, 4) + plant(200, 5, flow=-20), "up")
    assert acknowledge(server, "up", rows=before["up"]["rows"])["alarms"] == 1
    server.send(plant(200, 4) + plant(200, 5, pressure=20), "seen")
    wait_for(lambda: server.metric("starmesh_streams_loaded") == 0)
    assert needs(server)[:2] == [("seen", "alarm"), ("up", "alarm")]
    assert server.request("POST", path_of("up") + "/acknowledge", json={"rows": 9999}).status_code == 409


def test_with_a_window_only_an_event_of_half_its_length_is_an_alarm(server):
    server.create(input={"ranges": True}, window=64, unknown="unknown")
    server.send(plant(600, label="pumping") + plant(100, 1))
    rows = iter(plant(200, 2, pressure=20))
    while server.send([next(rows)])[0]["prediction"] != "unknown":
        pass
    began = server.listed()["s"]
    server.send(list(rows))
    assert (began["alarm"], server.listed()["s"]["alarm"]["since"]) == (None, began["since"])


def test_noise_is_no_alarm_and_a_fault_that_turns_into_another_is_a_new_one(server):
    server.create(input={"ranges": True}, unknown="unknown", ask=0.00001)
    server.send(plant(200, label="pumping") + plant(3000, 1))
    assert server.listed()["s"]["alarm"] is None
    server.send(plant(200, 2, pressure=20) + plant(200, 3) + plant(200, 4, pressure=20))
    (row,) = [own["row"] for own in server.call("GET", path_of("s") + "/asked")["asked"] if "new_state" in own]
    acknowledge(server, "s")
    server.send(plant(200, 5, flow=-20))
    alarm = server.listed()["s"]["alarm"]
    assert (needs(server), alarm["reasons"][0]["column"]) == ([("s", "alarm")], "flow")

    # The answer to the question names every stretch of its state.
    server.send(plant(200, 6) + plant(200, 7, pressure=20) + plant(200, 8))
    server.call("POST", path_of("s") + "/labels", json={"row": row, "label": "blocked"})
    assert acknowledge(server, "s")["alarms"] == 1


def alerts(folder, scrape, expected):
    """Runs the guide's rules on a scrape that stays as it is for ten minutes."""
    (rules,) = re.findall(r"^```yaml\n(.*?)^```", GUIDE.read_text(), re.DOTALL | re.MULTILINE)
    (folder / "rules.yml").write_text(rules)
    samples = [line.rsplit(" ", 1) for line in scrape.splitlines() if line.startswith("starmesh_stream_")]
    series = [{"series": name, "values": f"{value}+0x10"} for name, value in [*samples, ('up{job="starmesh"}', 0)]]
    # A fault that comes every other minute, and is never on for long enough to be an alert by itself.
    fitful = {"alarm": "1 0 " * 5 + "1", "alarm_acknowledged": "0x10", "unacknowledged_alarms": "1 1 2 2 3 3 4 4 5 5 6"}
    series += [{"series": f'starmesh_stream_{name}{{stream="fitful"}}', "values": own} for name, own in fitful.items()]
    expected = [*expected, '{alertname="StreamHadAlarm", stream="fitful"}']
    firing = [{"labels": labels, "value": 1} for labels in expected]
    query = {"expr": 'count by (alertname, stream) (ALERTS{alertstate="firing"})', "eval_time": "10m"}
    test = {"interval": "1m", "input_series": series, "promql_expr_test": [query | {"exp_samples": firing}]}
    (folder / "test.yml").write_text(json.dumps({"rule_files": ["rules.yml"], "tests": [test]}))
    for command in ["check metrics", "check rules rules.yml", "test rules test.yml"]:
        done = subprocess.run(
            [program("promtool"), *command.split()],
            check=False,
            cwd=folder,
            input=scrape,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr


def test_silence_counts_only_the_servers_own_time_and_the_guides_rules_fire(server, tmp_path):
    odd = 'pump "7"\\a'
    watch(server, "broken", "file", odd, "over", "seen", "gone")
    for name in [odd, "over", "seen", "gone"]:
        server.send(plant(200, 2, pressure=20), name)
    server.send(plant(200, 3), "over")
    acknowledge(server, "seen")
    for _ in range(6):
        server.send(plant(1000), "file")
    for name in ["mute", "known"]:
        server.create(name)
    for _ in range(6):
        for name in ["mute", "known"]:
            server.send(plant(1) * 2, name)
        time.sleep(0.15)
    # There is no silence yet to acknowledge.
    assert acknowledge(server, "mute") == {"alarms": 0, "silence": False}
    silent = lambda: {name for name, stream in server.listed().items() if stream["silence"]}
    server.kill()
    (server.data / "streams/1.journal").write_bytes((server.data / "streams/1.journal").read_bytes()[:99])
    time.sleep(5)
    server.start()
    assert silent() == set()
    wait_for(lambda: silent() == {"mute", "known"})
    assert acknowledge(server, "known")["silence"]
    server.request("DELETE", path_of("gone"))
    server.kill()
    server.start()

    scrape = server.request("GET", "/metrics").text
    assert "gone" not in scrape and server.metric("starmesh_streams_loaded") == 0
    assert server.metric("starmesh_stream_state", stream="over", state="pumping") == 1
    firing = {"StreamInAlarm": odd, "StreamHadAlarm": "over", "StreamSilent": "mute", "StreamDamaged": "broken"}
    expected = [f'{{alertname="{alert}", stream={json.dumps(name)}}}' for alert, name in firing.items()]
    alerts(tmp_path, scrape, [*expected, '{alertname="StarmeshDown"}'])
    server.send([dict.fromkeys(plant(1)[0])], "mute")
    assert silent() == {"mute", "known"}
    server.send(plant(1), "mute")
    assert silent() == {"known"}


def test_old_questions_keep_their_answers_and_can_be_dismissed(server):
    server.create(ask=0.05)
    answers = server.send(plant(20, label="low") + plant(20, 1, "high", flow=2) + plant(9000, 2, flow=1))
    asked = lambda: server.call("GET", "/page/streams/s/status")["asked"]
    before = asked()
    assert len(before) > 100 and before[0]["row"] < 1000
    assert [own["prediction"] for own in before] == [answers[own["row"]]["prediction"] for own in before]
    assert needs(server) == [("s", "questions")]
    assert server.call("POST", path_of("s") + "/asked/dismiss", json={"rows": before[-1]["row"]}) == {
        "asked": len(before) - 1
    }
    server.kill()
    server.start()
    assert (server.listed()["s"]["questions"]["asked"], asked()) == (1, before[-1:])


def test_no_change_to_the_classes_hides_the_history(server):
    def shown():
        view = server.call("GET", "/page/streams/s/view?start=0&step=1&count=30&channels=")
        events = [event["label"] for event in server.call("GET", "/page/streams/s/review")["events"]]
        names = [view["classes"][view["answers"][row][0]] for row in (5, 15, 25)]
        assert events[::-1] == names
        return names

    label = lambda row, name: server.call("POST", path_of("s") + "/labels", json={"row": row, "label": name})
    server.create()
    server.send([{"x": row // 10 * 9, "label": {0: "a", 10: ".", 20: ".."}.get(row)} for row in range(30)])
    label(0, "b")
    assert shown() == ["b", ".", ".."]
    label(0, ".")
    assert shown() == [".", ".", ".."]
    taught = label(0, "a")
    assert shown() == ["a", ".", ".."]
    server.call("DELETE", path_of("s") + f"/labels/{taught['id']}")
    server.call("PUT", path_of("s") + "/classes?class=.", json={"name": "c"})
    assert server.call("DELETE", path_of("s") + "/classes?class=..&sequence=1&client=..")["classes"] == ["c"]
    server.kill()
    server.start()
    assert shown() == ["a", "c", ".."]


def test_naming_is_numbered_fed_and_journalled_and_ends_the_alarm(server):
    watch(server, "s")
    server.send(plant(200, 2, pressure=20) + plant(200, 3) + plant(200, 4, pressure=20))
    (state,) = server.call("GET", path_of("s") + "/new_states")["new_states"]
    assert (state["count"], state["nearest"]) == (2, "pumping") and abs(
        state["stretches"][0]["since"] - time.time()
    ) < 60
    feed = server.session().get(server.url + path_of("s") + "/feed", stream=True, timeout=30)
    route = path_of("s") + f"/new_states/{state['id']}"
    assert server.request("POST", route, json={"label": "unknown"}).status_code == 400
    reply = server.call("POST", route + "?sequence=1", json={"label": "blocked"})
    assert [label["first"] for label in reply["labels"]] == [own["first"] for own in state["stretches"]]
    assert next(json.loads(line[6:]) for line in feed.iter_lines(1) if line.startswith(b"data")) == reply
    server.kill()
    server.start()
    assert (needs(server), server.listed()["s"]["state"]) == ([("s", None)], "blocked")
    assert server.call("POST", route + "?sequence=1", json={"label": "blocked"}) == reply
    assert [server.request(method, route, json={"label": "x"}).status_code for method in ["POST", "DELETE"]] == [
        404
    ] * 2


def test_a_reason_is_still_drawn_once_its_rows_have_left_the_history(server):
    wide = lambda rows: [row | {"spare": [0] * 500} for row in rows]
    server.create(method="tlp", tau=5, unknown="unknown", hold=5)
    server.send(wide(plant(200, label="pumping") + plant(200, 1) + plant(200, 2, pressure=40)))
    for seed in range(9):
        server.send(wide(plant(1000, seed + 3)))
    assert server.call("GET", "/page/streams/s/status")["oldest"] > 600
    sketch = server.call("GET", "/page/streams/s/sketch")["sketches"][0]
    assert [round(sketch[side]["mean"]) for side in ["known", "stretch"]] == [4, 8]


def test_unknown_is_switched_by_put_and_for_earlier_topics_by_the_flag(serve, broker):
    server = subscribed(serve(*broker.flags, "plant/#", "--hold", 5))
    broker.publish("plant/a", plant(200, label="pumping") + plant(200, 1))
    broker.take("starmesh/answers/plant/a", 1)
    server.stop()
    server.flags += ("--unknown", "odd")
    subscribed(server.start())
    broker.publish("plant/a", plant(200, 2, pressure=20))
    wait_for(lambda: needs(server) == [("plant/a", "alarm")])
    assert server.create("plant/a")["config"]["unknown"] == "odd"
    assert server.request("PUT", path_of("plant/a"), json={"config": {"unknown": "pumping"}}).status_code == 409
    assert not server.create("plant/a", unknown=None)["config"].get("unknown")
    broker.publish("plant/a", plant(200, 3, pressure=20))
    assert broker.take("starmesh/answers/plant/a", 3)[2]["answers"][-1]["prediction"] == "pumping"
    server.kill()
    server.start()
    assert needs(server) == [("plant/a", "ended")]
    events = server.call("GET", "/page/streams/plant%2Fa/review")["events"]
    assert [event["label"] for event in events] == ["pumping", "odd", "pumping"]
