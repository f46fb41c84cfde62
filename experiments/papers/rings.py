"""The TLP paper's concentric rings: Figures 3, 10 and 11, and an animation."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from . import page
from .runner import Array, Problem, stream
from .tlp import METHODS, options

GAP, SIGMA, POINTS_A_RING = 0.3, 0.08, 750


def rings(count: int, in_order: bool) -> Problem:
    """One label a ring, on the x axis. Each later point falls on a ring chosen at random."""
    random, points = np.random.default_rng(0), count * POINTS_A_RING
    angles = np.linspace(0, 2 * np.pi, points) if in_order else random.uniform(0, 2 * np.pi, points)
    angles, truth = np.r_[np.zeros(count), angles], np.r_[np.arange(count), random.integers(count, size=points)]
    return Problem((1 + GAP * truth)[:, None] * np.c_[np.cos(angles), np.sin(angles)], truth, count)


def show(axes: Axes, problem: Problem, classes: Array, title: str, seen: slice = slice(None), window: int = 0) -> None:
    """Draws each point in the colour of the answer it got on arrival, and the last `window` larger."""
    rows, colours, extent = problem.rows[seen], np.array(page.COLOURS), 1.2 + GAP * (problem.labelled - 1)
    sizes = np.where(np.arange(len(rows)) >= len(rows) - window, 45, 7)
    axes.scatter(rows[:, 0], rows[:, 1], sizes, colours[classes[seen]], linewidths=0)
    labels = problem.rows[: problem.labelled]
    axes.scatter(labels[:, 0], labels[:, 1], 170, colours[: len(labels)], marker="*", edgecolors="black")
    title = f"{title}\n{np.mean(classes[seen] == problem.truth[seen]):.0%} right"
    axes.set(title=title, xlim=(-extent, extent), ylim=(-extent, extent), aspect="equal")
    axes.set_axis_off()


def animate(problem: Problem, answers: dict[str, Array]) -> None:
    drawing = page.figure(6.4, 3.4)
    canvas, panels, frames = FigureCanvasAgg(drawing), drawing.subplots(1, 2), []
    for end in np.linspace(20, len(problem.truth), 60).astype(int):
        for axes, (title, classes) in zip(panels, answers.items(), strict=True):
            axes.clear()
            show(axes, problem, classes, title, slice(end), window=40)
        canvas.draw()
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    palette = frames[-1].quantize(24, Image.Quantize.MAXCOVERAGE)
    first, *rest = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    first.save(page.IMAGES / "rings.gif", save_all=True, append_images=rest, duration=[90] * 59 + [2000], loop=0)


def draw(_: Path) -> None:
    two = rings(2, in_order=True)
    answers = [result["classes"] for result in stream(two, [options(method, 40, SIGMA) for method in METHODS])]
    drawing = page.figure(9, 2.4)
    for axes, method, classes in zip(drawing.subplots(1, 5), METHODS, answers, strict=True):
        show(axes, two, classes, method.upper())
    page.save(drawing, "rings-methods")
    animate(two, {"Last 40 points, the rest star-meshed in": answers[0], "Last 40 points alone": answers[1]})

    four, shuffled = rings(4, in_order=True), rings(2, in_order=False)
    drawing = page.figure(9, 2.8)
    first, *others = drawing.subplots(1, 4)
    show(first, four, stream(four, [options("tlp", 100, SIGMA)])[0]["classes"], "Four rings")
    classes = stream(shuffled, [options("tlp", 200, SIGMA)])[0]["classes"]
    for axes, start in zip(others, (0, 500, 1000), strict=True):
        show(axes, shuffled, classes, f"Random order, {start} to {start + 500}", slice(start, start + 500))
    page.save(drawing, "rings-more")
