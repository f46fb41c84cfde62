"""The time and peak memory of `starmesh propagate` on a day at 100 Hz of six channels.

    python experiments/day_of_rows.py target/release/starmesh [--rows N] [--dates]

The made-up machine moves between four states, and the first minute of each is marked.
"""

import argparse
import os
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

RATE, STATES, BOUT = 100, 4, 12_000


def write_day(path: Path, rows: int, dates: bool) -> None:
    random = np.random.default_rng(0)
    row = np.arange(rows)
    state = row // BOUT % STATES
    times = np.datetime64("2024-01-31", "ms") + row * (1000 // RATE) if dates else row / RATE
    columns = {"time": times}
    for channel in range(6):
        wave = np.sin(row * 0.05 * (1 + state + channel / 3))
        columns[f"x{channel}"] = wave + random.normal(0, 0.5, rows)
    pl.DataFrame(columns).write_csv(path, float_precision=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--rows", type=int, default=86_400 * RATE)
    parser.add_argument("--dates", action="store_true", help="write times as dates, which take more memory")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        day, marks, events = (Path(folder, name) for name in ("day.csv", "marks.csv", "events.csv"))
        # In a process of its own, since a child's peak memory counts its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_day, day, args.rows, args.dates).result()
        lines = [f"{state * BOUT},{state * BOUT + 60 * RATE},state {state}\n" for state in range(STATES)]
        marks.write_text("start_row,end_row,label\n" + "".join(lines))
        command = [args.binary, "propagate", day, "--labels", marks, "--events", events, "--threads", "1"]
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        assert status == 0
        seconds, bouts = time.perf_counter() - start, len(events.read_text().splitlines()) - 1
    print(f"{args.rows:,} rows: {seconds:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of processor time")
    print(f"peak {usage.ru_maxrss * 1024 / 1e6:.0f} MB; {bouts} events, of {-(-args.rows // BOUT)} true bouts")


if __name__ == "__main__":
    main()
