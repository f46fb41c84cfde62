"""Wagner, Guha, Kasiviswanathan and Mishra 2018: Tables 1 and 3, and Figure 5."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import data, page
from .runner import Array, Problem, first_of_each, squared_distances, stream

METHODS = ("tlp", "swlp", "qlp", "ilp", "lolp")


@dataclass
class Task:
    name: str
    labels: int
    tau: int
    sigma: float
    # Ways to read the paper's protocol. All but the first were tried after seeing the gap to its figures.
    readings: dict[str, Callable[[Path, int], Iterator[Problem]]]


ECG = {
    "marks": data.ecg,
    "whole beats": partial(data.ecg, whole=True),
    "from mark": partial(data.ecg, start=data.MARKED),
}
CAMVID = {"1% car": data.cars, "opening": partial(data.cars, opening=True), "any car": partial(data.cars, share=0)}
TASKS = [
    Task("ECG", 2, 5, 0.1, ECG),
    Task("Daphnet", 6, 100, 0.1, {"ours": data.gait}),
    Task("Caltech", 10, 10, 10.0, {"ten each": data.objects, "opening": partial(data.objects, opening=True)}),
    Task("CamVid", 3, 10, 0.1, CAMVID),
]
# Each task's classes and columns in the paper, and the rows to time.
SHAPES = {
    "ECG": (2, 50, 100_000),
    "Daphnet": (2, 450, 5_000),
    "Caltech": (10, 100 * 200 * 3, 400),
    "CamVid": (2, 720 * 960 * 3, 50),
}
# The paper's accuracy, sensitivity/specificity and milliseconds a point, in the order of METHODS.
PAPER = {
    "ECG": (
        "94.9 69.6 58.9 52.6 70.0",
        "95.1/94.5 64.3/88.0 62.2/55.3 97.0/6.4 67.9/72.0",
        "0.052 0.051 0.071 0.054 0.050",
    ),
    "Daphnet": (
        "75.9 56.3 70.9 44.6 72.0",
        "75.7/68.4 51.5/1 61.9/78.0 88.0/9.6 95.2/48.8",
        "15.8 15.0 104.3 15.4 14.7",
    ),
    "Caltech": (
        "80.9 78.1 78.9 80.6 78.9",
        "49.6/97.6 45.2/97.3 10.8/90.2 50.9/97.5 45.1/97.2",
        "51.4 51.3 110.6 171.6 49.3",
    ),
    "CamVid": (
        "95.9 80.6 54.5 86.9 72.4",
        "96.8/92.2 80.7/78.9 62.1/9.5 82.3/96.0 94.8/28.6",
        "426.4 424.2 877.6 623.6 420.8",
    ),
}


def options(method: str, tau: int, sigma: float) -> dict[str, Any]:
    return {"method": method, "sigma": sigma} | ({} if method == "lolp" else {"tau": tau})


def rates(problem: Problem, classes: Array) -> list[float]:
    """Accuracy, sensitivity and specificity: of class 1 if there are two, or else the mean over classes."""
    truth, classes = problem.truth[problem.labelled :], classes[problem.labelled :]
    positives = [1] if truth.max() == 1 else np.unique(truth)
    sensitivity = np.mean([np.mean(classes[truth == name] == name) for name in positives])
    specificity = np.mean([np.mean(classes[truth != name] != name) for name in positives])
    return [float(np.mean(classes == truth)), float(sensitivity), float(specificity)]


def nearest_label(problem: Problem) -> Array:
    return problem.truth[squared_distances(problem.rows, problem.rows[: problem.labelled]).argmin(axis=1)]


def tables(folder: Path) -> None:
    """Table 1, and Table 3 of sensitivity/specificity. The paper's `51.5/1` is as printed."""
    accuracy: list[list[object]] = []
    classwise = []
    for task in TASKS:
        accuracy.append([f"{task.name}: paper", *PAPER[task.name][0].split(), ""])
        classwise.append([f"{task.name}: paper", *PAPER[task.name][1].split(), ""])
        for reading, load in task.readings.items():
            scores = []
            for problem in load(folder, task.labels):
                results = stream(problem, [options(method, task.tau, task.sigma) for method in METHODS])
                majority = np.full_like(problem.truth, np.bincount(problem.truth[problem.labelled :]).argmax())
                answers = [*(result["classes"] for result in results), majority]
                scores.append([rates(problem, classes) for classes in answers])
            mean = np.mean(scores, axis=0)
            accuracy.append([reading, *mean[:, 0]])
            classwise.append([reading, *(f"{100 * found:.1f}/{100 * spared:.1f}" for _, found, spared in mean)])
    header = ["protocol", *map(str.upper, METHODS), "majority"]
    page.write_table("tlp-accuracy", header, accuracy)
    page.show(header, classwise)


def show_draws(header: list[str], names: Sequence[object], own: ArrayLike, draws: ArrayLike) -> None:
    """For each name, its `own` figures and then its worst, mean and best draw. The last line has the means."""
    found = np.column_stack([own, np.min(draws, axis=0), np.mean(draws, axis=0), np.max(draws, axis=0)])
    page.show(header, [[name, *row] for name, row in zip([*names, "mean"], [*found, found.mean(0)], strict=True)])


def gaps(folder: Path) -> None:
    """Where TLP's errors on ECG lie, what the choice of labels does, and how smooth CamVid's classes are."""

    def right(problem: Problem, tau: int = 5) -> Array:
        [result] = stream(problem, [options("tlp", tau, 0.1)])
        return np.array(result["classes"] == problem.truth)[problem.labelled :]

    rows = []
    for record, problem in zip(data.RECORDS, data.ecg(folder, 2), strict=True):
        pieces, kinds = data.beats(folder, record)
        length = pieces.shape[1]
        places = np.delete(np.arange(len(problem.truth)), first_of_each(kinds, 2) * length + data.MARKED) % length
        is_right = right(problem)
        rows.append([is_right[places < data.MARKED].mean(), is_right[places >= data.MARKED].mean()])
    draws = [[right(p).mean() for p in data.ecg(folder, 2, data.MARKED, seed=seed)] for seed in range(10)]
    header = ["record", "before the mark", "from it on", "from mark, ten draws of labels: worst", "mean", "best"]
    show_draws(header, data.RECORDS, rows, draws)

    first, *draws = [[right(p, 100).mean() for p in data.gait(folder, 6, seed)] for seed in [None, *range(10)]]
    show_draws(["run", "first episodes", "ten draws of labels: worst", "mean", "best"], data.RUNS, first, draws)
    print("Daphnet's draws have means of", np.sort(100 * np.mean(draws, axis=1)).round(1))

    print(
        "Caltech's openings have", [problem.labelled for problem in data.objects(folder, 10, opening=True)], "labels."
    )
    for share in (0, 0.01):
        truth = data.with_cars(folder, share)
        repeats = np.mean(truth[1:] == truth[:-1])
        print(f"CamVid over {share:.0%}: {truth.sum()} frames, and {repeats:.1%} have the class of the one before.")


def speed(_: Path) -> None:
    """Milliseconds a point, on random rows of each task's shape, close enough together that no weight underflows."""
    random, rows = np.random.default_rng(0), []
    for task in TASKS:
        classes, columns, count = SHAPES[task.name]
        values = random.random((count, columns), np.float32) * np.float32(task.sigma * np.sqrt(60 / columns))
        problem = Problem(values, np.arange(count) % classes, classes * task.labels)
        # The best of three, since the first model of a process also pays for its fresh memory.
        results = stream(problem, 3 * [options(method, task.tau, task.sigma) for method in METHODS])
        times = 1e3 * np.reshape([result["seconds"] for result in results], (3, -1)).min(axis=0) / count
        ours = [np.format_float_positional(time, 2, fractional=False, trim="-") for time in times]
        rows += [[task.name, "ours", *ours], ["", "paper", *PAPER[task.name][2].split()]]
    page.show(["shape of", "", *map(str.upper, METHODS)], rows)


def labels_and_tau(folder: Path) -> None:
    def balanced(labels: int, taus: list[int]) -> Array:
        models = [options(method, tau, 0.1) for tau in taus for method in ("tlp", "swlp")]
        scores = [[rates(p, result["classes"]) for result in stream(p, models)] for p in data.ecg(folder, labels)]
        return 100 * np.array(scores)[:, :, 1:].mean(axis=(0, 2)).reshape(-1, 2)

    drawing = page.figure(7.5, 2.7)
    left, right = drawing.subplots(1, 2, sharey=True)
    counts, taus = range(1, 8), [1, 2, 5, 10, 20, 50]
    left.plot(counts, np.vstack([balanced(count, [5]) for count in counts]), "o-", label=["TLP", "SWLP"])
    left.set(xlabel="labels a class (tau = 5)", ylabel="balanced accuracy, %")
    left.legend(loc="center right")
    right.semilogx(taus, balanced(2, taus), "o-")
    right.set(xlabel="tau (2 labels a class)", xticks=taus, xticklabels=taus)
    page.save(drawing, "tlp-labels-tau")
