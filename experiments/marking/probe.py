"""Asks the library's `query`, through experiments/src/bin/marking-probe.rs."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..natural.bouts import Bout, paint
from ..natural.corpus import Recording

#: A start, and the row after the last.
Span = tuple[int, int]
#: The proposals that are asked for, since the user may have to pass over some.
PROPOSALS = 30


def median_mark(marks: Sequence[Bout]) -> int:
    return sorted(mark.length for mark in marks)[len(marks) // 2]


@dataclass(frozen=True)
class Labelled:
    marks: list[Bout]
    codes: np.ndarray
    proposals: list[Span]


@dataclass(frozen=True)
class Probe:
    process: subprocess.Popen[str]
    folder: Path

    def label(self, recording: Recording, marks: list[Bout]) -> Labelled:
        found = self.ask("label", file=self.file(recording, marks), mark_rows=median_mark(marks), most=PROPOSALS)
        answered = (Bout(start, end, int(code)) for start, end, code in found["bouts"])
        return Labelled(marks, paint(answered, len(recording.truth)), found["proposals"])

    def slips(self, study: Sequence[tuple[Recording, list[Bout]]]) -> set[tuple[int, int]]:
        """Each flagged mark's place in the study, and its start."""
        return {(place, start) for place, start in self.ask("slips", files=[self.file(*marked) for marked in study])}

    def checks(self, labelled: Labelled, count: int, seed: int) -> list[Span]:
        rows, mark_rows = len(labelled.codes), median_mark(labelled.marks)
        return list(self.ask("checks", count=count, seed=seed, rows=rows, mark_rows=mark_rows))

    def interval(self, tallies: Sequence[tuple[int, int]], unmarked: int | None) -> tuple[float, float] | None:
        found = self.ask("accuracy", checks=tallies, unmarked=unmarked)
        return (found[0], found[1]) if found else None

    def file(self, recording: Recording, marks: list[Bout]) -> dict[str, Any]:
        path = self.folder / f"{recording.name}.f32"
        if not path.exists():
            (recording.table.to_numpy(np.float32) / (2**15 if recording.rate else 1)).tofile(path)
        named = [(start, end, str(code)) for start, end, code in sorted(marks)]
        return {"path": str(path), "columns": list(recording.table), "sound_rate": recording.rate, "marks": named}

    def ask(self, question: str, **fields: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({question: fields}, default=int), file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            raise RuntimeError(f"the probe ended with status {self.process.wait()}")
        return json.loads(line)


@contextmanager
def started(binary: Path) -> Iterator[Probe]:
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([binary], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process,
    ):
        yield Probe(process, Path(folder))
