"""`starmesh serve` on loopback, beside `starmesh label` on the same rows and the disk's own sync time.

    python experiments/server_benchmark.py target/release/starmesh

The load comes from this process, on the same cores. Every request has a sequence number.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STREAMS, COLUMNS, BATCH = 100, 50, 100
CONFIGS: dict[str, dict[str, object]] = {"tlp, tau 5": {"method": "tlp", "tau": 5}, "default": {}}


def make_rows(count: int, seed: int) -> list[str]:
    """Two noisy classes that take turns, with two labels each."""
    noise, rows = random.Random(seed), []
    for index in range(count):
        side = index // 25 % 2
        row: dict[str, object] = {f"c{column}": round(noise.gauss(side, 1), 4) for column in range(COLUMNS)}
        rows.append(json.dumps(row | ({"label": "ab"[side]} if index in (0, 25, 50, 75) else {})))
    return rows


class Connection:
    """The least HTTP that will do, so that the load takes little of the cores."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    @classmethod
    async def open(cls, port: int) -> "Connection":
        return cls(*await asyncio.open_connection("127.0.0.1", port))

    async def call(self, method: str, path: str, body: bytes) -> None:
        head = f"{method} /v1/streams/{path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        self.writer.write(head.encode() + body)
        reply = await self.reader.readuntil(b"\r\n\r\n")
        content = await self.reader.readexactly(int(reply.split(b"content-length: ")[1].split(b"\r")[0]))
        if not reply.startswith(b"HTTP/1.1 20"):
            raise RuntimeError(content.decode())


@contextmanager
def server(binary: str, folder: Path) -> Iterator[int]:
    with tempfile.TemporaryDirectory(dir=folder) as data, tempfile.NamedTemporaryFile("w+") as log:
        process = subprocess.Popen([binary, "serve", "--listen", "127.0.0.1:0", "--data", data], stderr=log)
        try:
            while not (line := Path(log.name).read_text()).endswith("\n"):
                time.sleep(0.01)
            yield int(json.loads(line)["url"].rstrip("/").rsplit(":", 1)[1])
        finally:
            process.kill()
            process.wait()


async def load(port: int, config: dict[str, object], streams: list[list[str]]) -> tuple[float, list[float]]:
    """Rows a second with a client for each stream, and then the times of single rows from one client."""
    bodies = [
        [f"[{','.join(rows[at : at + BATCH])}]".encode() for at in range(0, len(rows), BATCH)] for rows in streams
    ]
    clients = [await Connection.open(port) for _ in streams]
    for number, client in enumerate(clients):
        await client.call("PUT", f"s{number}", json.dumps({"config": config}).encode())

    async def send(number: int) -> None:
        for sequence, body in enumerate(bodies[number]):
            await clients[number].call("POST", f"s{number}/rows?sequence={sequence}", body)

    start = time.perf_counter()
    await asyncio.gather(*map(send, range(STREAMS)))
    rate = sum(map(len, streams)) / (time.perf_counter() - start)

    times = []
    for turn in range(20 * STREAMS):
        path, row = f"s{turn % STREAMS}/rows?sequence={10**6 + turn}", streams[turn % STREAMS][-1 - turn // STREAMS]
        times.append(await timed(clients[0], path, row.encode()))
    return rate, times


async def timed(client: Connection, path: str, body: bytes) -> float:
    start = time.perf_counter()
    await client.call("POST", path, body)
    return time.perf_counter() - start


async def beside_large_batches(port: int, rows: list[str]) -> list[float]:
    """The times of single rows to one stream, for as long as 40 others are each busy with 10,000."""
    small, *large = [await Connection.open(port) for _ in range(41)]
    for number in range(41):
        await small.call("PUT", f"s{number}", b"")
    body = f"[{','.join((rows * 10_000)[:10_000])}]".encode()
    batches = asyncio.gather(*(client.call("POST", f"s{number}/rows", body) for number, client in enumerate(large)))
    times = []
    while not batches.done():
        times.append(await timed(small, "s40/rows", rows[len(times) % len(rows)].encode()))
        await asyncio.sleep(0.05)
    await batches
    return times


async def among_small_streams(port: int, count: int) -> list[float]:
    """The times of single rows, one to each of many streams that have had 50 rows of 3 columns."""
    client, noise = await Connection.open(port), random.Random(0)
    rows = [
        {name: noise.gauss(row % 2, 1) for name in "xyz"} | {"label": "ab"[row] if row < 2 else None}
        for row in range(50)
    ]
    for number in range(count):
        await client.call("PUT", f"s{number}", b"")
        await client.call("POST", f"s{number}/rows", json.dumps(rows).encode())
    return [await timed(client, f"s{number}/rows", json.dumps(rows[-1]).encode()) for number in range(count)]


def label_rate(binary: str, path: Path, config: dict[str, object], rows: int) -> float:
    flags = [part for name, value in config.items() for part in (f"--{name}", str(value))]
    start = time.perf_counter()
    command = [binary, "label", str(path), "--key", "stream", "--format", "jsonl", "--quiet", *flags]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return rows / (time.perf_counter() - start)


def sync_times(folder: Path) -> list[float]:
    """Appends about as large as one row's commit."""
    times = []
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        for _ in range(2000):
            start = time.perf_counter()
            file.write(bytes(1500))
            os.fdatasync(file.fileno())
            times.append(time.perf_counter() - start)
    return times


def percentiles(times: list[float]) -> str:
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return f"p50 {1000 * cuts[49]:.2f} ms, p99 {1000 * cuts[98]:.2f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--rows", type=int, default=5000, help="rows in each stream")
    parser.add_argument("--folder", type=Path, default=Path("."), help="a folder on the disk to measure")
    args = parser.parse_args()
    # Each stream has a model of its own, so ten different ones are as much work as a hundred.
    streams = [make_rows(args.rows, seed) for seed in range(10)] * (STREAMS // 10)
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl", dir=args.folder) as file:
        for at in range(0, args.rows, BATCH):
            for number, rows in enumerate(streams):
                file.writelines(f'{{"stream": "s{number}", {row[1:]}\n' for row in rows[at : at + BATCH])
        file.flush()
        os.fsync(file.fileno())
        for title, config in CONFIGS.items():
            peer = label_rate(args.binary, Path(file.name), config, STREAMS * args.rows)
            with server(args.binary, args.folder) as port:
                rate, times = asyncio.run(load(port, config, streams))
            print(f"{title}: label {peer:,.0f} rows/s; serve {rate:,.0f} rows/s, ratio {rate / peer:.2f}")
            print(f"  one row: {percentiles(times)}; the disk's sync: {percentiles(sync_times(args.folder))}")
    with server(args.binary, args.folder) as port:
        times = asyncio.run(beside_large_batches(port, streams[0]))
    print(f"one row beside 40 large batches: {percentiles(times)}, longest {1000 * max(times):.0f} ms")
    with server(args.binary, args.folder) as port:
        print(f"one row among 10,000 small streams: {percentiles(asyncio.run(among_small_streams(port, 10_000)))}")


if __name__ == "__main__":
    main()
