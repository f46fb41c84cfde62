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


def ecg(folder: Path, labels: int) -> Iterator[Problem]:
    for record in RECORDS:
        pieces, kinds = beats(folder, record)
        length = pieces.shape[1]
        shown = first_of_each(kinds, labels) * length + BEFORE - SHINGLE // 2
        yield Problem.labelling(pieces.reshape(-1, SHINGLE), np.repeat(kinds, length), shown)


def gait(folder: Path, labels: int) -> Iterator[Problem]:
    """Freezing (1) against walking (0)."""
    for run in RUNS:
        table = pd.read_csv(folder / "daphnet" / f"{run}.txt.gz", sep=" ", header=None).to_numpy()
        table = table[table[:, 10] > 0]
        truth = (table[SHINGLE:, 10] == 2).astype(int)
        episodes = np.split(np.arange(len(truth)), np.flatnonzero(np.diff(truth)) + 1)[:2]
        shown = [episode[len(episode) * n // (labels + 1)] for episode in episodes for n in range(1, labels + 1)]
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


def objects(folder: Path, labels: int) -> Iterator[Problem]:
    images, names = caltech(folder)
    rows = compact(pixels(images))
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(len(names))
        truth = np.unique(names, return_inverse=True)[1][order]
        yield Problem.labelling(rows[order], truth, first_of_each(truth, labels))


def cars(folder: Path, labels: int) -> Iterator[Problem]:
    """Frames in which cars cover more than 1% (1) against the others (0)."""
    index = pd.read_csv(folder / "camvid" / "index.csv.gz")
    frames = np.array([Image.open(folder / "camvid" / name).convert("RGB") for name in index["file"]])
    truth = (index["car_fraction"].to_numpy() > 0.01).astype(int)
    problem = Problem.labelling(frames, truth, first_of_each(truth, labels))
    problem.rows = unit_length(problem.rows)
    yield problem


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
