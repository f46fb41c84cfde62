"""Measures `starmesh propagate`, for docs/benchmarks.md."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import graphlearning
import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from . import page
from .runner import Array, Problem, binaries, first_of_each
from .tlp import nearest_label

SOLVERS = ("spread", "harmonic", "mass", "interpolated", "poisson")


def draws(folder: Path, name: str, seeds: int, ratio: float = 1) -> Iterator[Problem]:
    """Five random labels a class. The classes are thinned until the largest is `ratio` times the smallest."""
    table = pd.read_csv(folder / f"{name}.csv.gz")
    rows, truth = table.drop(columns="label").to_numpy(float), np.unique(table["label"], return_inverse=True)[1]
    for seed in range(seeds):
        random = np.random.default_rng(100 + seed)
        shares = random.permutation(np.geomspace(1, 1 / ratio, truth.max() + 1))
        order = random.permutation(np.flatnonzero(random.random(len(truth)) < shares[truth]))
        yield Problem.labelling(rows[order], truth[order], first_of_each(truth[order], 5))


@contextmanager
def as_csv(problem: Problem) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        with path.open("w") as file:
            print(*(f"x{column}" for column in range(problem.rows.shape[1])), "label", sep=",", file=file)
            pattern = "%.6g," * problem.rows.shape[1]
            for at, row in enumerate(problem.rows):
                print(pattern % tuple(row), problem.truth[at] if at < problem.labelled else "", sep="", file=file)
        yield path


def propagate(path: Path, *flags: str) -> tuple[Array, float, float]:
    """The classes, and the whole command's processor seconds and peak megabytes."""
    command, answers = [binaries()["starmesh"], "propagate", str(path), *flags], path.with_name("answers.csv")
    process = subprocess.Popen([*command, "--quiet", "--output", answers])
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, command)
    return pd.read_csv(answers)["prediction"].to_numpy(), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def accuracy(problem: Problem, classes: Array) -> float:
    return float(np.mean((classes == problem.truth)[problem.labelled :]))


def solvers(folder: Path) -> None:
    rows = []
    for ratio, kind in ((1, "as published"), (25, "25 to 1")):
        for name in ("usps", "optdigits", "pendigits"):
            scores = []
            for problem in draws(folder, name, 3, ratio):
                with as_csv(problem) as path:
                    answers = [propagate(path, "--solver", solver)[0] for solver in SOLVERS]
                scores.append([accuracy(problem, classes) for classes in [*answers, nearest_label(problem)]])
            rows.append([name, kind, *np.mean(scores, axis=0)])
    page.write_table("solvers", ["data", "classes", *SOLVERS, "nearest label"], rows, "benchmarks.md")


def their_poisson(problem: Problem, exact: bool) -> tuple[Array, float]:
    """The classes, and the processor seconds. graphlearning's own search for neighbours is approximate."""
    start = time.process_time()
    # Each row is its own first neighbour.
    found = NearestNeighbors(n_neighbors=11).fit(problem.rows).kneighbors(problem.rows)[::-1] if exact else None
    learner = graphlearning.ssl.poisson(graphlearning.weightmatrix.knn(problem.rows, 10, knn_data=found))
    classes = learner.fit_predict(np.arange(problem.labelled), problem.truth[: problem.labelled])
    return classes, time.process_time() - start


def against_graphlearning(folder: Path) -> None:
    results: dict[str, list[tuple[float, float]]] = {}
    for problem in draws(folder, "usps", 10):
        runs = {
            "graphlearning, Poisson": their_poisson(problem, exact=False),
            "the same, on scikit-learn's exact neighbours": their_poisson(problem, exact=True),
        }
        with as_csv(problem) as path:
            for solver in ("spread", "poisson"):
                runs[f"starmesh, {solver}"] = propagate(path, "--solver", solver, "--threads", "1")[:2]
        for name, (classes, seconds) in runs.items():
            results.setdefault(name, []).append((accuracy(problem, classes), seconds))
    times = {name: np.median([seconds for _, seconds in found]) for name, found in results.items()}
    rows = [
        [name, np.mean(found, axis=0)[0], f"{times[name]:.2f}", f"{times['graphlearning, Poisson'] / times[name]:.1f}"]
        for name, found in results.items()
    ]
    page.write_table("graphlearning", ["", "accuracy", "seconds", "times as fast"], rows, "benchmarks.md")


def scale(_: Path) -> None:
    """Ten overlapping Gaussian clouds that fill all 64 dimensions, so that no part of the search can be skipped."""
    random = np.random.default_rng(0)
    truth = random.integers(10, size=100_000)
    rows = random.normal(0, 0.7, (10, 64))[truth] + random.normal(size=(len(truth), 64))
    problem = Problem.labelling(rows, truth, first_of_each(truth, 5))
    with as_csv(problem) as path:
        classes, seconds, megabytes = propagate(path, "--threads", "1")
    row = [f"{seconds:.1f}", f"{megabytes:.0f}", accuracy(problem, classes)]
    page.show(["seconds", "peak MB", "accuracy"], [row])
