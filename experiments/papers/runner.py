"""Hands rows to the library, through this crate's `papers` binary."""

import functools
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Problem:
    """Rows in stream order. The first `labelled` show their class."""

    rows: Array
    truth: Array
    labelled: int

    @classmethod
    def labelling(cls, rows: Array, truth: Array, shown: Array) -> "Problem":
        """Moves the rows numbered in `shown` to the front."""
        order = np.r_[shown, np.setdiff1d(np.arange(len(truth)), shown)]
        return cls(rows[order], truth[order], len(shown))

    def opening(self, count: int) -> "Problem":
        """Labels every row until each class has had `count`."""
        return Problem(self.rows, self.truth, int(first_of_each(self.truth, count).max()) + 1)

    def head(self, rows: int) -> "Problem":
        return Problem(self.rows[:rows], self.truth[:rows], self.labelled)


def first_of_each(truth: Array, count: int) -> Array:
    return np.concatenate([np.flatnonzero(truth == name)[:count] for name in np.unique(truth)])


def squared_distances(a: Array, b: Array) -> Array:
    return np.maximum(np.einsum("ij,ij->i", a, a)[:, None] - 2 * a @ b.T + np.einsum("ij,ij->i", b, b), 0)


@functools.cache
def binaries() -> dict[str, str]:
    """Builds the programs, and says where each is."""
    command = "cargo build --release --workspace --message-format json-render-diagnostics"
    lines = subprocess.run(command.split(), cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return {note["target"]["name"]: note["executable"] for note in map(json.loads, lines) if note.get("executable")}


def run(problem: Problem, task: str, **settings: Any) -> Any:
    labels = problem.truth[: problem.labelled].tolist()
    job = {"columns": problem.rows.shape[1], "labels": labels, "task": {task: settings}}
    with subprocess.Popen([binaries()["papers"]], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(job).encode() + b"\n")
        process.stdin.write(np.ascontiguousarray(problem.rows, "<f4").data)
        process.stdin.close()
        return json.load(process.stdout)


def stream(problem: Problem, models: list[dict[str, Any]], learn: int | None = None) -> list[dict[str, Array]]:
    """Each model's `classes` for every row, and its `seconds`. Rows from `learn` on are predicted, not learnt."""
    results = run(problem, "stream", models=models, learn=learn or len(problem.truth))
    return [{name: np.array(value) for name, value in result.items()} for result in results]
