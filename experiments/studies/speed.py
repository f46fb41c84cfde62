"""A season of one-minute sound files. Linux only."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..natural.bouts import bouts
from ..natural.corpus import Recording
from ..natural.scores import Figures
from .folders import stage, write_marks

SECONDS = 60


def minute(recording: Recording, name: str) -> Recording:
    """Cut or repeated to length."""
    rows = np.arange(SECONDS * (recording.rate or 1)) % len(recording.table)
    table = pd.DataFrame({"sound": recording.table.sound.to_numpy()[rows]})
    return replace(recording, name=name, table=table, truth=recording.truth[rows])


def season(binary: Path, family: Sequence[Recording], files: int) -> Figures:
    """The first file is labelled throughout. The others are links to a minute of each recording, by turns."""
    with tempfile.TemporaryDirectory() as name:
        root, minutes = Path(name), [minute(own, str(number)) for number, own in enumerate(family)]
        stage(minutes, root / "study")
        for number in range(len(minutes), files):
            os.link(root / f"study/{number % len(minutes)}.wav", root / f"study/{number}.wav")
        write_marks([(minutes[0], bouts(minutes[0].truth))], root / "marks.csv")
        flags = "--labels marks.csv --no-rows --events out/{key}.txt --events-format raven --summary budget.csv"
        start = time.perf_counter()
        with subprocess.Popen(
            [binary.resolve(), "propagate", "study", *flags.split(), "--report", "study.html", "-q"], cwd=root
        ) as process:
            peak = peak_megabytes(process.pid)
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0 or len(list(root.glob("out/*"))) != files:
            raise RuntimeError("starmesh did not label every file")
    return {
        "seconds": seconds,
        "times real time a core": files * SECONDS / (usage.ru_utime + usage.ru_stime),
        "MB": peak,
    }


def peak_megabytes(process: int) -> float:
    """Waits for its end. Its `rusage` would count this program's memory too, which it had until it started."""
    peak = 0.0
    while "VmHWM:" in (status := Path(f"/proc/{process}/status").read_text(encoding="utf-8")):
        peak = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
        time.sleep(0.01)
    return peak
