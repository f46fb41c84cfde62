"""A made-up study of motors that rest and run by turns, and the command's results for it."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd

COMMAND = [os.environ["STARMESH_BIN"]] if "STARMESH_BIN" in os.environ else [sys.executable, "-m", "starmesh"]
# Each one's key, in order, and the rows in each of its bouts.
PERIODS = {"m1": 100, "m2": 150, "m10": 120, "spare/m1x": 200}
MARKED = ["m1", "m2"]
ROWS, RATE = 1200, 50


def motor(period):
    rows = np.arange(ROWS)
    noise = np.random.default_rng(period).normal(size=(2, ROWS)) * 0.1
    x, y = noise + (rows // period % 2) * np.array([3 * np.sin(rows), np.full(ROWS, 2)])
    return pd.DataFrame({"time": rows / RATE, "x": x.round(3), "y": y.round(3)})


def write_study(root):
    """Writes `motors/`, and `marks/` with the first four bouts of the marked ones."""
    (root / "motors" / "spare").mkdir(parents=True)
    (root / "marks").mkdir()
    for key, period in PERIODS.items():
        motor(period).to_csv(root / "motors" / f"{key}.csv", index=False)
    for key in MARKED:
        starts = np.arange(4) * PERIODS[key]
        marks = {"start": starts / RATE, "end": (starts + PERIODS[key] - 1) / RATE, "label": ["rest", "run"] * 2}
        pd.DataFrame(marks).to_csv(root / "marks" / f"{key}.csv", index=False)


def command(*args, status=0):
    run = subprocess.run([*COMMAND, *map(str, args)], capture_output=True, text=True, check=False)
    assert run.returncode == status, run.stderr
    return run.stdout


def tables_of_command(out, *args, status=0):
    """The events and the summary of `propagate`, which writes them in the folder `out`."""
    events, summary = out / "events.csv", out / "summary.csv"
    command("propagate", *args, "--no-rows", "--events", events, "--summary", summary, status=status)
    return pd.read_csv(events), pd.read_csv(summary)


def assert_as_written(found, written):
    """The command rounds to six decimals."""
    assert len(written)
    pd.testing.assert_frame_equal(found, written, check_dtype=False, rtol=0, atol=1e-6)
