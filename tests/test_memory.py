"""Memory does not grow with a stream's length, and grows gently with its keys."""

import json
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from serving import starmesh

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# What a release build's code takes in memory. It stands in for the tested build's, which is 34 in the dev profile.
CODE_MEGABYTES = 14
TLP = ["--method", "tlp", "--tau", "5"]


def peak_megabytes(binary, flags, blocks):
    """Pipes each block of lines in, and yields its answers and the peak memory so far."""
    process = subprocess.Popen([binary, "label", "-q", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with process, ThreadPoolExecutor(1) as feeder:
        for block in blocks:
            feeder.submit(process.stdin.write, block)
            feeder.submit(process.stdin.flush)
            answers = [process.stdout.readline().decode() for _ in range(block.count(b"\n"))]
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak, code = (int(status.split(name)[1].split()[0]) * 1024 / 1e6 for name in ["VmHWM:", "RssFile:"])
            yield answers, peak - code + CODE_MEGABYTES
    assert process.returncode == 0


def lines(firsts, values, labels):
    template = "%s," + "%.3f," * values.shape[1] + "%s\n"
    return "".join(template % (a, *row, b) for a, row, b in zip(firsts, values.tolist(), labels, strict=True)).encode()


def header(first, width):
    return ",".join([first, *(f"x{column}" for column in range(width)), "label\n"]).encode()


@pytest.mark.slow
def test_a_long_unbalanced_stream(binary):
    random = np.random.default_rng(0)
    is_rare = random.random(100_000) < 1 / 51
    truth = np.where(is_rare, "rare", "common")
    values = random.normal(size=(len(truth), 15)) + 2 * is_rare[:, None]
    block = lines(truth, values, np.where(random.random(len(truth)) < 0.02, truth, ""))
    runs = list(peak_megabytes(binary, TLP, [header("truth", 15) + block] + [block] * 6))
    # The ledger lists the 10,000 labels that come meanwhile, in about 3 MB.
    assert runs[-1][1] < runs[1][1] + 6
    rare = [answer for answer in runs[-1][0] if answer.split(",")[1] == "rare"]
    assert np.mean([answer.split(",")[2] == "rare" for answer in rare]) > 0.8


@pytest.mark.slow
def test_ten_thousand_interleaved_keys_fit_in_200_mb(binary, tmp_path):
    values, keys = np.random.default_rng(0).normal(size=(10_000, 50)), range(10_000)
    blocks = [lines(keys, np.roll(values, turn, 0), [label] * len(keys)) for turn, label in enumerate(["a", "b", ""])]
    flags = [*TLP, "--key", "sensor", "--state", tmp_path / "state", "--save-every", "0.5"]
    *_, (answers, megabytes) = peak_megabytes(
        binary, flags, [header("sensor", 50) + blocks[0], *blocks[1:2], *blocks[2:] * 10]
    )
    assert megabytes < 200 and answers[-1].startswith("119999,9999,")
    assert json.loads(starmesh("inspect", tmp_path / "state", "--json").stdout)["rows"] == 120_000


def run_within(binary, gigabytes, *args, text):
    def set_limit():
        resource.setrlimit(resource.RLIMIT_AS, (int(gigabytes * 2**30),) * 2)

    command = [binary, *map(str, args), "-q", "--threads", "2"]
    return subprocess.run(command, input=text, preexec_fn=set_limit, check=False, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["label", "propagate"])
def test_one_key_too_many_is_refused_before_memory_runs_out(binary, tmp_path, command):
    text = "unit,x,label\n0,0,a\n" + "".join(f"{key},1,\n" for key in range(1, 1_000_001))
    done = run_within(binary, 2, command, "--key", "unit", "--state", tmp_path / "state", text=text)
    assert done.returncode == 1 and "keys" in done.stderr, done.stderr
    assert (tmp_path / "state").exists() == (command == "label")


def test_shared_labels_take_no_more_room_a_key_as_keys_are_added(binary, tmp_path):
    def bytes_a_key(keys):
        text = "unit,x,label\n" + "".join(f"{key},{key % 2 * 9},{'ab'[key % 2]}\n" for key in range(keys))
        state = tmp_path / str(keys)
        done = run_within(binary, 2, "label", "--key", "unit", "--share-labels", "--state", state, text=text)
        assert done.returncode == 0, done.stderr
        return state.stat().st_size / keys

    # If every key kept every label, this would triple.
    assert bytes_a_key(3000) < 1.5 * bytes_a_key(1000)
