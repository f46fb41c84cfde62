"""Many streams, large batches and clients that stall."""

import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from serving import path_of, sensor, wait_for

STREAMS = int(os.environ.get("STARMESH_STREAMS", "1000"))


@pytest.mark.slow
def test_small_streams_all_stay_loaded(server):
    body = json.dumps(sensor(50)[0] + [{"vibration": 0, "pressure": 0, "current": 0, "label": name} for name in "ab"])

    def start(names):
        with server.session() as session:
            for name in names:
                session.put(server.url + path_of(name)).raise_for_status()
                session.post(server.url + path_of(name) + "/rows", data=body).raise_for_status()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(start, [map(str, range(first, STREAMS, 4)) for first in range(4)]))
    assert server.metric("starmesh_streams_loaded") == STREAMS
    # At this size, the limit of 10,000 streams fits the limit of 2 GiB.
    size = psutil.Process(server.process.pid).memory_info().rss / STREAMS
    assert size < 2**31 / 10_000
    print(f"{STREAMS} streams, {size / 1000:.0f} kB each")


def test_a_small_request_goes_ahead_of_large_batches(server):
    """Judged by the order of the replies, which does not depend on the machine's speed."""
    names, table = [f"large{number}" for number in range(40)], "x,y,label\n0,0,a\n9,9,b\n" + "1.5,2.5,\n" * 9998
    for name in [*names, "small"]:
        server.create(name, method="tlp", tau=200, sigma=3)
    connections = [socket.create_connection(("127.0.0.1", server.port)) for _ in names]
    for name, connection in zip(names, connections, strict=True):
        head = f"POST {path_of(name)}/rows HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\n"
        connection.sendall(f"{head}Content-Length: {len(table)}\r\n\r\n{table}".encode())
    for _ in range(5):
        assert len(server.send([{"x": 1}], "small")) == 1
    streams = server.call("GET", "/v1/streams")["streams"]
    assert sum((stream["activity"] or {}).get("rows") == 10_000 for stream in streams) < 8
    for connection in connections:
        connection.close()


def follow_without_reading(server):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect(("127.0.0.1", server.port))
    connection.sendall(b"GET /v1/streams/s/feed HTTP/1.1\r\nHost: localhost\r\n\r\n")
    wait_for(lambda: server.metric("starmesh_subscribers") == 1)
    return connection


def flood(server, batches):
    """Sends batches that each make over 3 MB of news."""
    for _ in range(batches):
        server.send([{"x": 1, "note": "n" * 3000}] * 1000)


@pytest.mark.slow
def test_a_subscriber_that_stops_reading_loses_its_seat_and_its_connection(server):
    server.create(method="lolp", sigma=1)
    with follow_without_reading(server) as connection:
        flood(server, 6)
        assert server.metric("starmesh_subscribers") == 0
        port, process = connection.getsockname()[1], psutil.Process(server.process.pid)
        wait_for(lambda: not any(other.raddr and other.raddr.port == port for other in process.net_connections()))


@pytest.mark.slow
def test_a_subscriber_that_stops_reading_does_not_prevent_a_stop(server):
    server.create(method="lolp", sigma=1)
    with follow_without_reading(server):
        flood(server, 2)
        assert server.stop() == 0
    assert server.logged("stopped")
