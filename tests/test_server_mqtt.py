"""MQTT, through a real mosquitto on loopback."""

import getpass
import resource
import subprocess

import pytest
from brokering import subscribed
from serving import free_port, label, sensor, starmesh, wait_for


def test_each_topic_is_a_stream_with_the_command_lines_answers(serve, broker):
    broker.publish("plant/a", {"stale": 1}, retain=True).wait_for_publish()
    server = subscribed(serve(*broker.flags, "#", "--window", 16))
    rows = {"plant/a": sensor(600, 1)[0], "plant/b": sensor(600, 2)[0]}
    for topic, (start, size) in [
        (topic, batch) for batch in [(0, 560), *((n, 1) for n in range(560, 600))] for topic in rows
    ]:
        batch = rows[topic][start : start + size]
        broker.publish(topic, batch if size > 1 else batch[0])
    broker.publish("plant/a", {"vibration": "high"})
    for topic, sent in rows.items():
        replies = broker.take(f"starmesh/answers/{topic}", 41)
        assert [answer for reply in replies for answer in reply["answers"]] == label(sent, "--window", 16)
        events = [event for reply in replies for event in reply["events"]]
        assert broker.take(f"starmesh/events/{topic}", len(events)) == events != []
    assert "vibration" in broker.take("starmesh/errors/plant/a", 1)[0]["error"]
    assert [stream["name"] for stream in server.call("GET", "/v1/streams")["streams"]] == list(rows)


def test_it_reconnects_when_the_broker_comes_back(serve, broker):
    server = subscribed(serve(*broker.flags, "plant/+"))
    broker.stop()
    wait_for(lambda: server.metric("starmesh_mqtt_connected") == 0)
    broker.start()
    subscribed(server, 2)
    broker.publish("plant/a", 21.5)
    assert broker.take("starmesh/answers/plant/a", 1)[0]["answers"][0]["row"] == 0


def test_numbered_messages_are_learned_once_across_kills(serve, broker):
    server, rows = subscribed(serve(*broker.flags, "plant/#")), sensor(1800)[0]
    messages = [{"sequence": start, "rows": rows[start : start + 3]} for start in range(0, len(rows), 3)]
    for start in range(0, len(messages), 200):
        for message in messages[start : start + 200]:
            broker.publish("plant/a", message)
        broker.take("starmesh/answers/plant/a", len(broker.received["starmesh/answers/plant/a"]) + 1)
        server.kill()
        server.start()
    wait_for(lambda: server.inspect("plant/a")["sequences"] == {"": messages[-1]["sequence"]})
    expected = label([*rows, rows[0]])
    assert server.send([rows[0]], "plant/a") == expected[-1:]
    replies = list(broker.received["starmesh/answers/plant/a"])
    assert all(answer == expected[answer["row"]] for reply in replies for answer in reply["answers"])


def streams(server):
    return [stream["name"] for stream in server.call("GET", "/v1/streams")["streams"]]


def settle(broker, topic):
    """Messages are handled in order, so once this one is refused, all before it have been dealt with."""
    errors = f"starmesh/errors/{topic}"
    count = len(broker.received[errors])
    broker.publish(topic, "settle")
    broker.take(errors, count + 1)


def test_a_stop_under_load_repeats_nothing(serve, broker):
    server = subscribed(serve(*broker.flags, "plant/#", "--method", "lolp"))
    for run in range(3):
        for row in range(200):
            broker.publish("plant/a", {"x": row})
        broker.take("starmesh/answers/plant/a", 200 * run + 20)
        server.stop()
        server.start()
    settle(broker, "plant/a")
    assert [reply["answers"][0]["row"] for reply in broker.take("starmesh/answers/plant/a", 600)] == list(range(600))
    assert server.inspect("plant/a")["rows"] == 600


def test_a_reply_past_the_brokers_limit_is_split_and_learned_once(serve, broker):
    broker.restart_with("max_packet_size 4000\n")
    server, rows = subscribed(serve(*broker.flags, "plant/#")), [{"x": 0, "label": "a"}, {"x": 9, "label": "b"}]
    rows += [{"x": row % 3} for row in range(228)]
    for message in [rows[:200], *rows[200:]]:
        broker.publish("plant/a", message)
    # This one's answer is too large by itself.
    broker.publish("plant/b", {"x": 1, "note": "n" * 3940})
    assert "refused a reply" in broker.take("starmesh/errors/plant/b", 1)[0]["error"]
    replies = broker.received["starmesh/answers/plant/a"]
    wait_for(lambda: sum(len(reply["answers"]) for reply in replies) >= len(rows))
    settle(broker, "plant/a")
    assert [answer for reply in replies for answer in reply["answers"]] == label(rows)
    assert (server.inspect("plant/a")["rows"], server.inspect("plant/b")["rows"]) == (len(rows), 1)


@pytest.mark.parametrize(
    ("before", "after", "is_recorded"),
    [
        ("plant/#", "plant/a/+", True),
        ("plant/a/1", "plant/a/#", True),
        ("+/+/1", "plant/a/+", True),
        ("plant/#", "plant/a/+", False),
    ],
)
def test_an_earlier_subscription_is_dropped(serve, broker, before, after, is_recorded):
    server = subscribed(serve(*broker.flags, before))
    server.stop()
    if not is_recorded:
        (server.data / "mqtt-topics.json").unlink()
    for topic in "plant/b/1", "plant/a/1":
        broker.publish(topic, 1).wait_for_publish()
    server.flags = [*broker.flags, after]
    subscribed(server.start())
    for topic in "plant/b/1", "plant/a/1":
        broker.publish(topic, 2)
    settle(broker, "plant/a/1")
    assert (streams(server), server.inspect("plant/a/1")["rows"]) == (["plant/a/1"], 2)


def test_two_servers_do_not_feed_on_each_other(serve, broker):
    servers = [subscribed(serve(*broker.flags, "#", "--mqtt-prefix", prefix)) for prefix in ("starmesh", "site/b")]
    broker.client.subscribe("site/#", qos=1)
    broker.publish("plant/events/a", [{"x": 0, "label": "a"}, {"x": 9, "label": "b"}])
    for count in 1, 2:
        broker.publish("plant/events/a", "settle")
        for prefix in "starmesh", "site/b":
            broker.take(f"{prefix}/errors/plant/events/a", count)
    for server in servers:
        assert streams(server) == ["plant/events/a"]
        assert server.metric("starmesh_mqtt_messages_total") == 3


def test_no_stream_is_made_until_there_is_a_usable_row(serve, broker):
    server = subscribed(serve(*broker.flags, "zigbee/#"))
    payloads = [b"online", b'"online"', b'{"state":"online"}', b"{}", b"[]", b"null", b'{"x":null}', b"\xff\x00"]
    for payload in payloads:
        broker.client.publish("zigbee/bridge", payload, qos=1)
    errors = broker.take("starmesh/errors/zigbee/bridge", len(payloads))
    assert "in JSON" in str(errors[0]) and "Content-Type" not in str(errors)
    assert streams(server) == []
    broker.publish("zigbee/bridge", {"load": 0.5})
    assert broker.take("starmesh/answers/zigbee/bridge", 1)[0]["answers"][0]["row"] == 0


def test_a_device_may_gain_keys_and_send_nulls(serve, broker):
    server = subscribed(serve(*broker.flags, "zigbee2mqtt/#"))
    update = {"installed_version": 7, "state": "idle"}
    messages = [
        {"linkquality": 90, "power": 0.5, "voltage": None, "state": "OFF", "action": None, "label": "idle"},
        {"linkquality": 90, "power": 800, "voltage": 230, "state": "ON", "battery": 97, "label": "heating"},
        {"linkquality": None, "power": 790, "voltage": 229, "action": "single", "update": update},
        {"linkquality": 90, "power": 0.4, "voltage": None, "battery": None, "update": None},
    ]
    for message in messages:
        broker.publish("zigbee2mqtt/plug", message)
    errors = broker.received["starmesh/errors/zigbee2mqtt/plug"]
    replies = broker.received["starmesh/answers/zigbee2mqtt/plug"]
    wait_for(lambda: len(replies) + len(errors) == len(messages))
    assert errors == []
    assert [reply["answers"][0]["prediction"] for reply in replies] == ["idle", "heating", "heating", "idle"]
    assert "battery" in " ".join(replies[1]["notices"])
    assert {"power", "voltage"} <= set(server.inspect("zigbee2mqtt/plug")["features"])


@pytest.fixture
def secure_broker(broker, tmp_path):
    """Adds a TLS listener with a certificate for localhost, and returns its port."""

    def certify(name, subject, *flags):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        command = ["openssl", "req", "-x509", *key, "-out", f"{name}.pem", "-subj", f"/CN={subject}", *flags]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    certify("ca", "test authority")
    certify("stranger", "another authority")
    extensions = ["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"]
    certify("broker", "localhost", "-CA", "ca.pem", "-CAkey", "ca.key", *extensions)
    port = free_port()
    files = f"certfile {tmp_path}/broker.pem\nkeyfile {tmp_path}/broker.key\n"
    broker.restart_with(f"listener {port} 127.0.0.1\n{files}user {getpass.getuser()}\n")
    return port


@pytest.mark.parametrize("trust", ["given", "system"])
def test_tls(serve, broker, secure_broker, tmp_path, trust):
    flags, ca = ["--mqtt", f"mqtts://localhost:{secure_broker}", "--mqtt-topic", "plant/#"], tmp_path / "ca.pem"
    subscribed(serve(*flags, "--mqtt-ca", ca) if trust == "given" else serve(*flags, env={"SSL_CERT_FILE": str(ca)}))
    rows = sensor(3000)[0]
    broker.publish("plant/a", rows)
    assert broker.take("starmesh/answers/plant/a", 1)[0]["answers"] == label(rows)


@pytest.mark.parametrize(("host", "ca"), [("localhost", "stranger.pem"), ("127.0.0.1", "ca.pem")])
def test_tls_refuses_another_authority_or_name(serve, secure_broker, tmp_path, host, ca):
    server = serve("--mqtt", f"mqtts://{host}:{secure_broker}", "--mqtt-topic", "#", "--mqtt-ca", tmp_path / ca)
    assert "certificate" in wait_for(lambda: server.logged("no connection to the broker; trying again"))[0]["error"]
    assert not server.logged("subscribed")


@pytest.mark.parametrize(("scheme", "cause"), [("mqtt", "mqtts://"), ("mqtts", "no certificate")])
def test_a_ca_that_cannot_be_used_is_refused(broker, tmp_path, scheme, cause):
    flags = ["--mqtt", f"{scheme}://127.0.0.1:{broker.port}", "--mqtt-topic", "#", "--mqtt-ca", broker.config]
    done = starmesh("serve", "--listen", "127.0.0.1:0", "--data", tmp_path / "data", *flags)
    assert done.returncode == 2 and cause in done.stderr


@pytest.mark.parametrize("has_times", [True, False])
def test_a_time_and_a_new_state_work_over_single_messages(serve, broker, has_times):
    rate = [] if has_times else ["--rate", 10]
    server = subscribed(serve(*broker.flags, "pump", "--hold", "0.5s", "--unknown", "new", *rate))
    for row in range(150):
        values = {"flow": row * 7 % 10 / 10 + 50 * (row >= 120), "label": "normal" if row < 100 else None}
        broker.publish("pump", values | ({"time": row / 10} if has_times else {}))
    alarm = broker.take("starmesh/events/pump", 3)[2]
    assert (alarm["class"], alarm["reasons"][0]["column"], alarm["reasons"][0]["shift"]) == ("new", "flow", "higher")
    assert server.inspect("pump")["config"]["hold"] == 5


def health(server):
    response = server.request("GET", "/healthz")
    return response.status_code, response.text


def test_a_topic_in_any_script_is_a_stream(serve, broker):
    server = subscribed(serve(*broker.flags, "+/temp"))
    topics = ["étage/temp", "温室/temp", "🌡/temp", "/temp", "hall/temp"]
    for row in range(2):
        for topic in topics:
            broker.publish(topic, 21.5)
        for topic in topics:
            assert broker.take(f"starmesh/answers/{topic}", row + 1)[row]["answers"][0]["row"] == row
        assert health(server)[0] == 200
        server.stop()
        subscribed(server.start())


def test_no_message_stops_the_bridge_or_harms_later_replies(serve, broker):
    server = subscribed(serve(*broker.flags, "#"))
    nested = [b"[" * 100_000, b'{"a":' * 100_000 + b"1" + b"}" * 100_000]
    for payload in [
        b"\xff\xfe\x00",
        b"\xef\xbb\xbf",
        b"null",
        b"1e999",
        b'{"\\ud800": 1}',
        b'{"sequence": -1}',
        *nested,
    ]:
        for topic in ["odd", "other/answers/odd"]:
            broker.client.publish(topic, payload, qos=1)
    for topic in [".", "..", "/", " ", "é" * 200, "a" * 65_535, "/" * 199]:
        broker.publish(topic, [[1]] * 20)
    broker.publish("last", [[1]] * 100)
    assert len(broker.take("starmesh/answers/last", 1)[0]["answers"]) == 100
    assert (health(server)[0], len(server.logged("subscribed"))) == (200, 1)


def test_the_health_check_fails_while_the_broker_is_away(serve, broker):
    server = subscribed(serve(*broker.flags, "#"))
    assert health(server)[0] == 200
    broker.stop()
    try:
        wait_for(lambda: health(server)[0] == 503, 10)
        assert "broker" in health(server)[1]
    finally:
        broker.start()
    wait_for(lambda: health(server)[0] == 200)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_messages_wait_out_a_full_disk_and_the_health_check_says_so(serve, broker):
    server = subscribed(serve(*broker.flags, "plant/#"))
    with server.full_disk():
        broker.publish("plant/a", [[1]] * 10)
        wait_for(lambda: health(server)[0] == 503, 10)
        assert "full" in health(server)[1]
    assert len(broker.take("starmesh/answers/plant/a", 1)[0]["answers"]) == 10
    assert (health(server)[0], server.inspect("plant/a")["rows"]) == (200, 10)


def test_a_lost_journal_or_a_damaged_list_of_topics_holds_up_no_other_topic(serve, broker):
    server = serve(*broker.flags, "plant/#")
    server.create("plant/lost")
    server.stop()
    (server.data / "mqtt-topics.json").write_text('["plant/#", "ear')
    subscribed(server.start())
    (server.data / "streams/1.journal").unlink()
    broker.publish("plant/lost", 1)
    assert "1.journal" in broker.take("starmesh/errors/plant/lost", 1)[0]["error"]
    broker.publish("plant/sound", 1)
    broker.take("starmesh/answers/plant/sound", 1)
    assert (server.data / "mqtt-topics.json.1.damaged").read_text() == '["plant/#", "ear'
    assert "mqtt-topics.json" in server.log_file.read_text()
