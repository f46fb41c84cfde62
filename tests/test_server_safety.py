"""Who may ask, the limits, and names that must stay text."""

import socket
from contextlib import ExitStack

from serving import label, path_of, starmesh, wait_for

TOKEN = "0123456789abcdef"


def raw_request(server, head):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    connection.sendall(f"{head}\r\nHost: localhost\r\n\r\n".encode())
    return connection


def test_an_address_beyond_loopback_needs_a_token(tmp_path):
    done = starmesh("serve", "--listen", "0.0.0.0:0", "--data", tmp_path / "data")
    assert (done.returncode, "token" in done.stderr, (tmp_path / "data").exists()) == (2, True, False)


def test_the_token_guards_all_data(serve):
    server = serve(env={"STARMESH_TOKEN": TOKEN})
    for path in ["/v1/streams", "/metrics", "/page/streams/s/status", "/v1/streams/s/snapshot", "/v1/streams/s/feed"]:
        for header in [None, "Bearer " + TOKEN[:-1], "Basic " + TOKEN]:
            assert server.request("GET", path, headers={"authorization": header}).status_code == 401
    assert server.request("GET", "/v1/streams", headers={"authorization": f"Bearer {TOKEN}", "host": "proxy.test"}).ok
    assert all(server.request("GET", path).ok for path in ["/", "/healthz", "/openapi.json"])
    assert TOKEN not in server.log_file.read_text()


def test_other_websites_are_kept_out(server):
    for headers in [
        {"origin": "https://other.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"host": "other.test", "origin": "http://other.test"},
        {"host": "localhost.other.test"},
    ]:
        assert server.request("PUT", "/v1/streams/s", headers=headers).status_code == 403
    assert server.call("GET", "/v1/streams", headers={"origin": server.url}) == {"streams": []}
    assert "frame-ancestors 'none'" in server.request("GET", "/").headers["content-security-policy"]


def test_names_stay_text(server):
    names = ["../../outside", 'a"b\\c{d="e"} 1', "<img src=x>", "温度/α", "CON", "a%2Fb"]
    for name in names:
        server.create(name)
        assert server.send([{"x": 0, "label": 'a"\nevent: b'}], name)[0]["prediction"] == 'a"\nevent: b'
        assert server.metric("starmesh_rows_total", stream=name) == 1
    assert [record["stream"] for record in server.logged("created")] == names
    stored = {path.name for path in server.data.parent.rglob("*") if path.is_file()}
    assert stored | {"uptime"} == {
        "log",
        "FORMAT",
        "uptime",
        *(f"{n + 1}.{kind}" for n in range(len(names)) for kind in ["journal", "history", "standing"]),
    }
    assert [server.request("PUT", path_of(name)).status_code for name in ["a\nb", "x" * 257]] == [400, 400]


def test_limits_on_size_and_memory(server, tmp_path):
    with raw_request(server, f"POST /v1/streams/s/rows HTTP/1.1\r\nContent-Length: {(16 << 20) + 1}") as connection:
        assert b" 413 " in connection.recv(100)
    assert server.request("PUT", "/v1/streams/s", json={"config": {"recent": 10_000_000}}).status_code == 413

    server.create("wide")
    assert server.request("POST", "/v1/streams/wide/rows", json=[0] * 4097).status_code == 413
    assert server.request("POST", "/v1/streams/wide/rows", json=[[0] * 4096] * 257).status_code == 413
    server.create("shingles", window=4000, window_features="raw")
    assert server.request("POST", "/v1/streams/shingles/rows", json=[0] * 100).status_code == 413
    assert server.inspect("wide")["width"] is server.inspect("shingles")["width"] is None

    label([{"x": [0] * 100}], "--window", 4000, "--window-features", "raw", "--state", tmp_path / "state")
    assert server.request("PUT", "/v1/streams/s/snapshot", data=(tmp_path / "state").read_bytes()).status_code == 413


def test_overload_is_refused_and_passes(server):
    upload = f"PUT /v1/streams/s/snapshot HTTP/1.1\r\nContent-Length: {(256 << 20) - 1}\r\nExpect: 100-continue"
    with ExitStack() as stalled:
        for _ in range(4):
            # The server asks for the body only once it has admitted the request.
            assert stalled.enter_context(raw_request(server, upload)).recv(100).startswith(b"HTTP/1.1 100")
        refusal = server.request("GET", "/v1/streams")
        assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
        assert server.request("GET", "/healthz").ok
    wait_for(lambda: server.request("GET", "/v1/streams").ok)


def test_a_subscriber_that_does_not_read_holds_nobody_up(server):
    server.create(method="lolp")
    server.send([{"x": side, "label": str(side) * 1000 + "x"} for side in (0, 1)])
    with raw_request(server, "GET /v1/streams/s/feed HTTP/1.1\r\nConnection: close") as stalled:
        wait_for(lambda: server.metric("starmesh_subscribers") == 1)
        for _ in range(20):
            assert len(server.send([{"x": 0.2}] * 500)) == 500
        assert b'"lagged"' in stalled.makefile("rb").read()[-200:]
    wait_for(lambda: server.metric("starmesh_subscribers") == 0)
