"""Runs the binary that STARMESH_BIN names, for the server's tests."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import requests


def binary():
    return Path(os.environ.get("STARMESH_BIN", Path(__file__).parents[1] / "target/debug/starmesh")).resolve()


def program(*names):
    paths = [shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin") for name in names]
    assert any(paths), f"{names[0]} is not installed"
    return next(filter(None, paths))


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def annotating(folder, *args, port=0):
    """Runs `starmesh annotate` in a folder, and gives the address of its page."""
    command = [binary(), "annotate", *args, "--listen", f"127.0.0.1:{port}"]
    with running(*command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        said = []
        while not (line := process.stderr.readline()).startswith("Open "):
            assert line, said
            said.append(line)
        yield line.split()[1]


def starmesh(*args, stdin=None, timeout=60, **options):
    return subprocess.run(
        [binary(), *map(str, args)],
        input=stdin,
        check=False,
        capture_output=True,
        text=True,
        timeout=timeout,
        **options,
    )


def label(rows, *flags):
    """What the command line answers."""
    done = starmesh("label", "--format", "jsonl", *flags, stdin="".join(json.dumps(row) + "\n" for row in rows))
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def sensor(count, seed=0):
    """The made-up pump's rows, a few of them labelled, and each one's true class."""
    header, *lines = starmesh("generate", "sensor", "--truth", "--rows", count, "--seed", seed).stdout.splitlines()
    table = [dict(zip(header.split(","), line.split(","), strict=True)) for line in lines]
    features = ["vibration", "pressure", "current"]
    rows = [{name: float(row[name]) for name in features} | {"label": row["label"] or None} for row in table]
    return rows, [row["truth"] for row in table]


def plant(count, seed=0, label=None, **shifts):
    """Rows of a steady pump, with some columns moved by so many of their deviations."""
    noise, columns = random.Random(seed), {"flow": (40, 0.5), "pressure": (4, 0.1), "current": (12, 0.2)}
    value = lambda name, mean, deviation: round(noise.gauss(mean + deviation * shifts.get(name, 0), deviation), 3)
    return [{name: value(name, *own) for name, own in columns.items()} | {"label": label} for _ in range(count)]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return outcome


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def path_of(name):
    return "/v1/streams/" + quote(name, safe="")


class Server:
    def __init__(self, folder, *flags, env=None):
        folder.mkdir(exist_ok=True)
        self.data, self.log_file, self.flags, self.env = folder / "data", folder / "log", flags, env or {}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = self.session()

    @staticmethod
    def session():
        session = requests.Session()
        session.trust_env = False
        return session

    def start(self):
        command = [binary(), "serve", "--listen", f"127.0.0.1:{self.port}", "--data", self.data, *map(str, self.flags)]
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log, env=os.environ | self.env)
        wait_for(lambda: self.logged("listening") or self.process.poll() is not None)
        assert self.process.poll() is None, self.log_file.read_text()
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.http.close()
        return self.process.wait(30)

    def kill(self):
        self.stop(signal.SIGKILL)

    @contextmanager
    def full_disk(self):
        """No file of the server's can be given a byte, its log included. This needs Linux."""
        import resource

        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        try:
            yield
        finally:
            resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)

    def logged(self, message):
        lines = self.log_file.read_text().split("\n")[:-1]
        records = [json.loads(line) for line in lines if line.startswith("{")]
        return [record for record in records if record["message"] == message]

    def request(self, method, path, **options):
        return self.http.request(method, self.url + path, timeout=60, **options)

    def call(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.ok, response.text
        return response.json()

    def create(self, name="s", input=None, **config):
        return self.call("PUT", path_of(name), json={"config": config, "input": input or {}})

    def send(self, rows, name="s", **query):
        return self.call("POST", path_of(name) + "/rows", json={"rows": rows}, params=query)["answers"]

    def upload(self, *paths):
        """Stores the files as one recording, and returns its name."""
        return self.call("POST", "/v1/recordings", files=[("file", (path.name, path.read_bytes())) for path in paths])[
            "name"
        ]

    def inspect(self, name="s"):
        return self.call("GET", path_of(name))

    def listed(self):
        """The attention list, by name."""
        return {stream["name"]: stream for stream in self.call("GET", "/v1/streams")["streams"]}

    def snapshot(self, name="s"):
        response = self.request("GET", path_of(name) + "/snapshot")
        assert response.ok, response.text
        return response.content

    def metric(self, name, **labels):
        from prometheus_client.parser import text_string_to_metric_families

        families = text_string_to_metric_families(self.request("GET", "/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return sum(
            sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()
        )
