"""The ledger over HTTP."""

import pytest
from serving import label, path_of

S = path_of("s")


def rows(count, start=0):
    """Near 0, 5 and 9 in turn, ten of each."""
    numbers = range(start, start + count)
    return [{"time": f"08:{n // 60:02}:{n % 60:02}", "x": (0, 5, 9)[n // 10 % 3] + n * 7 % 10 / 50} for n in numbers]


def teach(server, first, last, name, **query):
    return server.call("POST", S + "/labels", json={"first": first, "last": last, "label": name}, params=query)


def guesses(server):
    answers = server.call("POST", S + "/predict", json=[{"x": 0.1}, {"x": 5.1}, {"x": 9.1}])["answers"]
    return [answer["prediction"] for answer in answers]


@pytest.fixture
def taught(server):
    server.create()
    server.send(rows(60))
    for first, name in [(30, "slip"), (0, "low"), (10, "mid"), (20, "a/b %")]:
        teach(server, first, first + 9, name)
    return server


def test_labels_are_listed_and_corrected(taught):
    listed = taught.call("GET", S + "/labels")["labels"]
    times = {"first_time": "08:00:10", "last_time": "08:00:19"}
    assert listed[2] == {"id": 3, "first": 10, "last": 19, "label": "mid"} | times
    assert taught.call("DELETE", S + "/labels/1") == {"retracted": 1, "classes": ["low", "mid", "a/b %"]}
    taught.call("PUT", S + "/classes/a%2Fb%20%25", json={"name": 3})
    assert guesses(taught) == ["low", "mid", "3"]
    taught.call("PUT", S + "/classes/3.0", json={"name": "mid"})
    assert guesses(taught) == ["low", "mid", "mid"]
    taught.call("DELETE", S + "/classes/low")
    assert guesses(taught) == ["mid"] * 3
    assert teach(taught, 20, 29, "high")["id"] == 5
    assert [each["id"] for each in taught.call("GET", S + "/labels")["labels"]] == [3, 5]


def test_the_first_of_thousands_of_labels_is_listed_and_taken_back(server):
    server.create()
    server.send([{"x": 9, "label": "slip"}] + [{"x": n % 2 * 5 + n / 1e4, "label": "ab"[n % 2]} for n in range(5000)])
    assert len(server.call("GET", S + "/labels")["labels"]) == 5001
    assert server.call("DELETE", S + "/labels/1") == {"retracted": 1, "classes": ["a", "b"]}
    assert guesses(server) == ["a", "b", "b"]


def test_the_pages_picture_follows_the_classes(taught):
    taught.call("DELETE", S + "/labels/1")
    said = [answer["prediction"] for answer in taught.send(rows(30, 60))]
    taught.call("DELETE", S + "/classes/low")
    view = taught.call("GET", "/page/streams/s/view?start=60&step=1&count=30&channels=")
    assert [view["classes"][index] for index, _ in view["answers"]] == said and {"low", "mid"} <= set(said)


def test_corrections_are_replayed_exactly_once(taught):
    requests = [
        ("DELETE", "/labels/1", None),
        ("PUT", "/classes/low", {"name": "idle"}),
        ("PUT", "/classes/mid", {"name": "low"}),
        ("DELETE", "/classes/idle", None),
    ]

    def send_all():
        return [
            taught.call(method, S + route, json=body, params={"sequence": number})
            for number, (method, route, body) in enumerate(requests)
        ]

    replies, snapshot = send_all(), taught.snapshot()
    for stop in (taught.kill, taught.stop):
        stop()
        taught.start()
        assert (send_all(), taught.snapshot()) == (replies, snapshot)
    assert taught.inspect()["classes"] == ["low", "a/b %"]
    assert taught.request("DELETE", S + "/labels/3?sequence=3").status_code == 409
    teach(taught, 40, 40, "late")
    assert taught.call("GET", S + "/labels")["labels"][-1]["first_time"] == "08:00:40"


def test_a_refused_correction_changes_nothing(taught):
    before = taught.snapshot()
    for method, route, body, status in [
        ("DELETE", "/labels/9", None, 404),
        ("DELETE", "/labels/one", None, 400),
        ("DELETE", "/classes/absent", None, 404),
        ("PUT", "/classes/absent", {"name": "x"}, 404),
        ("PUT", "/classes/low", {"name": " NA"}, 400),
        ("PUT", "/classes/low", {"name": None}, 400),
        ("PUT", "/classes/low", {"name": "x" * 2000}, 400),
        ("GET", "/labels?format=xml", None, 400),
    ]:
        response = taught.request(method, S + route, json=body)
        assert (response.status_code, "error" in response.json()) == (status, True), route
    assert taught.snapshot() == before


@pytest.mark.parametrize("spelling", [-1, -1.0, "-1.00", "-1e0"])
def test_no_spelling_of_an_unlabelled_number_makes_a_class(server, spelling):
    server.create(input={"unlabelled": ["-1"]})
    server.send([{"x": 1, "label": "a"}, {"x": 2}])
    assert server.request("POST", S + "/labels", json={"row": 1, "label": spelling}).status_code == 400
    assert server.request("PUT", S + "/classes/a", json={"name": spelling}).status_code == 400
    assert server.inspect()["classes"] == ["a"]


@pytest.mark.parametrize("by_time", ["true", "false"])
def test_exported_labels_are_read_by_the_command(taught, tmp_path, by_time):
    file = tmp_path / "marks.csv"
    file.write_bytes(taught.request("GET", S + "/labels", params={"format": "csv", "by_time": by_time}).content)
    given = [answer["prediction"] for answer in label(rows(60), "--labels", file) if answer["basis"] == "given"]
    assert given == [name for name in ("low", "mid", "a/b %", "slip") for _ in range(10)]


def test_a_message_names_fields_and_leaves_users_text_alone(server):
    server.create(input={"ignore": ["--features"]})
    error = server.request("POST", S + "/rows", data="x\n1\n", headers={"content-type": "text/csv"}).json()["error"]
    assert 'input.ignore: there is no column "--features"' in error


def test_what_cannot_be_seen_makes_no_class(taught):
    teach(taught, 40, 49, "mid\u0000")
    teach(taught, 50, 59, "\u200bmid")
    (answer,) = taught.call("POST", S + "/predict", json=[{"x": 5.1}])["answers"]
    assert sorted(answer["scores"]) == ["a/b %", "low", "mid", "slip"]
