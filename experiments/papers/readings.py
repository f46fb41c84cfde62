"""Other ways to read the TLP paper's Caltech protocol, and to read a class from a harmonic solution."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from . import data, page
from .runner import Array, Problem, first_of_each, stream
from .tlp import nearest_label, options, rates


def unit_length(rows: Array) -> Array:
    return rows / np.linalg.norm(rows, axis=1)[:, None]


def pixel_readings(images: Array) -> Iterator[tuple[str, Array]]:
    """Each way to scale the pixels, as columns that keep their distances."""
    pixels = data.pixels(images)
    yield "0 to 1", data.compact(pixels)
    yield "unit length", data.compact(100 * unit_length(pixels)) / 100
    yield "each image standardised", data.compact(unit_length(pixels - pixels.mean(axis=1)[:, None]) * 100) / 100


def caltech(folder: Path) -> None:
    images, names = data.caltech(folder)
    truth, table = np.unique(names, return_inverse=True)[1], []
    sigmas = {"0 to 1": (10 / 255, 10.0, 20.0, 30.0), "unit length": (0.1, 10.0), "each image standardised": (0.1, 0.2)}
    for name, rows in pixel_readings(images):
        orders = [np.random.default_rng(seed).permutation(len(truth)) for seed in range(5)]
        drawn = [Problem.labelling(rows[order], truth[order], first_of_each(truth[order], 10)) for order in orders]
        readings = [("drawn", drawn, sigma) for sigma in sigmas[name]]
        if name == "0 to 1":
            first = first_of_each(truth, 10)
            order = np.r_[first, orders[0][~np.isin(orders[0], first)]]
            readings.append(("each folder's first", [Problem(rows[order], truth[order], len(first))], 10.0))
        for labels, problems, sigma in readings:
            scores = [rates(p, stream(p, [options("tlp", 10, sigma)])[0]["classes"]) for p in problems]
            table.append([name, labels, f"{sigma:.2g}", *np.mean(scores, axis=0)])
    header = ["pixels", "labels", "sigma", "accuracy", "sensitivity", "specificity"]
    page.write_table("tlp-caltech", header, table)


def read_outs(folder: Path) -> None:
    table = []
    for name in ("usps", "letter"):
        for method in ("cg", "tlp"):
            scores = []
            for problem in data.pairs(folder, name, 2):
                models = [{"method": method, "read_out": read_out} for read_out in ("harmonic", "mass")]
                answers = [*(result["classes"] for result in stream(problem, models)), nearest_label(problem)]
                scores.append([np.mean(rates(problem, classes)[1:]) for classes in answers])
            table.append([name, f"`{method}`", *np.mean(scores, axis=0)])
    header = ["pairs of", "method", "`harmonic`", "`mass`", "nearest label"]
    page.write_table("read-outs", header, table, "paper-methods.md")
