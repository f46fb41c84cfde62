"""Reads the data folder."""

import functools
import tarfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import wfdb
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from .runner import Array, Problem, first_of_each

SHINGLE = 50
# A beat is 0.25 s before its mark and 0.4 s after, at 360 Hz.
BEFORE, AFTER = 90, 144
# The shingle of a beat that is centred on its mark.
MARKED = BEFORE - SHINGLE // 2
RECORDS = (114, 118, 200, 201, 202, 207, 213, 223)
RUNS = ("S01R02", "S02R01", "S02R02", "S03R02", "S07R02")


def unit_length(rows: Array) -> Array:
    rows = rows.reshape(len(rows), -1).astype(np.float32)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    return rows


def shingles(signal: Array) -> Array:
    """The normalised differences between consecutive shingles."""
    return unit_length(sliding_window_view(np.diff(signal, axis=0), SHINGLE, axis=0))


@functools.cache
def beats(folder: Path, record: int) -> tuple[Array, Array]:
    """The shingles of each premature beat, and whether it is atrial (1) or ventricular (0)."""
    path = str(folder / "mitdb" / str(record))
    lead, notes = wfdb.rdrecord(path, channel_names=["MLII"]).p_signal[:, 0], wfdb.rdann(path, "atr")
    marks = zip(notes.sample, notes.symbol, strict=True)
    kept = [(at, kind) for at, kind in marks if kind in ("A", "V") and BEFORE <= at < len(lead) - AFTER]
    pieces = np.array([shingles(lead[at - BEFORE : at + AFTER]) for at, _ in kept])
    return pieces, np.array([kind == "A" for _, kind in kept], int)


def ecg(folder: Path, labels: int, start: int = 0, whole: bool = False, seed: int | None = None) -> Iterator[Problem]:
    """Beats are taken from shingle `start` on. The first of each class are labelled, or with a `seed` any.

    Their labels are at the mark, or on the `whole` beat.
    """
    for record in RECORDS:
        pieces, kinds = beats(folder, record)
        length = pieces.shape[1] - start
        order = np.arange(len(kinds)) if seed is None else np.random.default_rng(seed).permutation(len(kinds))
        places = np.arange(length) if whole else MARKED - start
        shown = order[first_of_each(kinds[order], labels), None] * length + places
        yield Problem.labelling(pieces[:, start:].reshape(-1, SHINGLE), np.repeat(kinds, length), shown.ravel())


def gait(folder: Path, labels: int, seed: int | None = None) -> Iterator[Problem]:
    """Freezing (1) against walking (0).

    The labels are evenly spaced through the first episode of each, or with a `seed` drawn from all of each.
    """
    random = np.random.default_rng(seed)
    for run in RUNS:
        table = pd.read_csv(folder / "daphnet" / f"{run}.txt.gz", sep=" ", header=None).to_numpy()
        table = table[table[:, 10] > 0]
        truth = (table[SHINGLE:, 10] == 2).astype(int)
        episodes = np.split(np.arange(len(truth)), np.flatnonzero(np.diff(truth)) + 1)[:2]
        shown = [episode[len(episode) * n // (labels + 1)] for episode in episodes for n in range(1, labels + 1)]
        if seed is not None:
            shown = [row for own in (0, 1) for row in random.choice(np.flatnonzero(truth == own), labels, False)]
        yield Problem.labelling(shingles(table[:, 1:10]), truth, np.array(shown))


@functools.cache
def caltech(folder: Path) -> tuple[Array, Array]:
    """The images, 100 high and 200 wide, and their classes' names."""
    images = {}
    with tarfile.open(folder / "caltech10" / "images.tar.gz") as archive:
        for member in archive:
            if member.name.endswith(".jpg") and (file := archive.extractfile(member)):
                images[member.name] = np.array(Image.open(file).convert("RGB").resize((200, 100)))
    names = sorted(images)
    return np.array([images[name] for name in names]), np.array([Path(name).parent.name.lower() for name in names])


def pixels(images: Array) -> Array:
    return images.reshape(len(images), -1) * np.float32(1 / 255)


def compact(rows: Array) -> Array:
    """The Gram matrix's factor has the same distances in 2,461 columns as the pixels have in 60,000."""
    rows = rows - rows.mean(axis=0)
    return np.linalg.cholesky((rows @ rows.T).astype(float) + 0.1 * np.eye(len(rows)))


@functools.cache
def shuffled_objects(folder: Path) -> list[Problem]:
    images, names = caltech(folder)
    rows, truth = compact(pixels(images)), np.unique(names, return_inverse=True)[1]
    orders = [np.random.default_rng(seed).permutation(len(names)) for seed in range(5)]
    return [Problem(rows[order], truth[order], 0) for order in orders]


def objects(folder: Path, labels: int, opening: bool = False) -> Iterator[Problem]:
    for problem in shuffled_objects(folder):
        shown = first_of_each(problem.truth, labels)
        yield problem.opening(labels) if opening else Problem.labelling(problem.rows, problem.truth, shown)


def with_cars(folder: Path, share: float) -> Array:
    """Whether cars cover more than this share of each frame."""
    return (pd.read_csv(folder / "camvid" / "index.csv.gz")["car_fraction"].to_numpy() > share).astype(int)


@functools.cache
def frames(folder: Path) -> Array:
    """At unit length, since at the paper's sigma every weight between raw frames underflows."""
    names = pd.read_csv(folder / "camvid" / "index.csv.gz")["file"]
    return unit_length(np.array([Image.open(folder / "camvid" / name).convert("RGB") for name in names]))


def cars(folder: Path, labels: int, share: float = 0.01, opening: bool = False) -> Iterator[Problem]:
    problem = Problem(frames(folder), with_cars(folder, share), 0)
    shown = first_of_each(problem.truth, labels)
    yield problem.opening(labels) if opening else Problem.labelling(problem.rows, problem.truth, shown)


def colour_and_edges(image: Array) -> Array:
    """Square roots of two histograms: 64 colours, and 8 edge directions in each cell of a 3 by 3 grid."""
    colours = np.bincount(((image // 64) @ np.array([16, 4, 1])).ravel(), minlength=64)
    down, across = np.gradient(image.mean(axis=2))
    direction = (np.arctan2(down, across) * 8 / np.pi).round().astype(int) % 8
    y, x = np.indices(direction.shape)
    cell = y * 3 // direction.shape[0] * 3 + x * 3 // direction.shape[1]
    edges = np.bincount((cell * 8 + direction).ravel(), np.hypot(down, across).ravel(), minlength=72)
    return np.sqrt(np.r_[colours / colours.sum(), edges / edges.sum()])


@functools.cache
def pairs(folder: Path, name: str, labels: int = 10) -> list[Problem]:
    """Ten problems of two classes and 1,000 shuffled rows, with so many labels a class."""
    random = np.random.default_rng(0)
    if name == "caltech":
        images, truth = caltech(folder)
        kept = np.isin(truth, ["airplanes", "motorbikes"])
        rows, truth = np.array([colour_and_edges(image) for image in images[kept]]), truth[kept]
    else:
        table = pd.read_csv(folder / f"{name}.csv.gz")
        rows, truth = table.drop(columns="label").to_numpy(float), table["label"].to_numpy()
    if name == "usps":
        rows -= rows.mean(axis=0)
        rows = rows @ np.linalg.eigh(rows.T @ rows).eigenvectors[:, -64:]
    classes = np.unique(truth)
    every_pair = [(a, b) for a in classes for b in classes if a < b]
    problems = []
    for pair in random.choice(every_pair, 10, replace=len(every_pair) < 10):
        order = random.permutation(np.flatnonzero(np.isin(truth, pair)))[:1000]
        second = (truth[order] == pair[1]).astype(int)
        problems.append(Problem.labelling(rows[order], second, first_of_each(second, labels)))
    return problems
