"""Runs the manual's commands, and draws what they give into docs/img. It needs the packages of the tests.

Usage: python experiments/guide_pictures.py STARMESH DATA_FOLDER [PICTURE ...]
"""

import shutil
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import wfdb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image
from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from manual import DOCS, lay_out, run, script

COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]


def pump(folder: Path) -> Figure:
    log = pd.concat([pd.read_csv(folder / f"skab/{n}.csv", sep=";") for n in range(16)], ignore_index=True)
    time = pd.to_datetime(log.datetime)
    figure, (signal, bands) = plt.subplots(2, figsize=(9, 2.9), sharex=True, height_ratios=[2, 1])
    signal.plot(time, log["Volume Flow RateRMS"], color="#5d6875", linewidth=0.4)
    signal.set_ylabel("flow")
    bands.fill_between(time, 2.1, 2.9, where=log.anomaly == 1, color="#9aa3ad", linewidth=0)
    for level, name, colour in [(1.1, "faults.csv", COLOURS[0]), (0.1, "alarms.csv", COLOURS[5])]:
        for span in pd.read_csv(folder / name, parse_dates=["start", "end"]).dropna(subset="end").itertuples():
            bands.fill_between([span.start, span.end], level, level + 0.8, color=colour, linewidth=0)
    bands.set_yticks([0.5, 1.5, 2.5], ["alarms", "marked", "faults"])
    bands.xaxis.set_major_formatter(plt.matplotlib.dates.DateFormatter("%H:%M"))
    return figure


def beats(folder: Path) -> Figure:
    lead = wfdb.rdrecord(str(folder / "mitdb/118")).p_signal[:, 0]
    answers = pd.read_csv(folder / "beats.csv")
    answers = answers[answers["sample"].between(90, len(lead) - 91)]
    figure, panels = plt.subplots(1, 3, figsize=(9, 2.6), sharey=True)
    for panel, colour, (name, rows) in zip(panels, COLOURS, answers.groupby("prediction"), strict=False):
        shapes = lead[rows["sample"].to_numpy()[:, None] + np.arange(-90, 90)]
        shapes -= np.median(shapes, axis=1, keepdims=True)
        seconds = np.arange(-90, 90) / 360
        panel.plot(seconds, shapes[:: len(shapes) // 150 + 1].T, color=colour, linewidth=0.5, alpha=0.3)
        panel.plot(seconds, shapes[(rows.basis == "given").to_numpy()].T, color="black", linewidth=0.8)
        panel.set(title=f"{len(rows):,} beats called {name}", xlabel="seconds")
    panels[0].set_ylabel("mV")
    return figure


def alarms(folder: Path) -> Figure:
    log, said = pd.read_csv(folder / "pump.csv"), pd.read_csv(folder / "answers.csv")
    colours = {"idle": COLOURS[4], "pumping": COLOURS[0], "cavitating": COLOURS[1], "new": COLOURS[5]}
    figure, (signal, bands) = plt.subplots(2, figsize=(9, 3.1), sharex=True, height_ratios=[3, 2])
    signal.plot(said.row, log.vibration, color="#5d6875", linewidth=0.4)
    signal.set_ylabel("vibration")
    marked = said.prediction.where(said.basis == "given")
    for level, classes in [(2.1, log.truth), (1.1, marked), (0.1, said.prediction)]:
        for name, colour in colours.items():
            bands.fill_between(said.row, level, level + 0.8, where=classes == name, color=colour, linewidth=0)
    bands.set_yticks([0.5, 1.5, 2.5], ["answers", "marked", "truth"])
    bands.set_xlabel("row")
    patches = [Patch(color=colour, label=name) for name, colour in colours.items()]
    figure.legend(handles=patches, loc="outside upper center", ncols=len(patches), frameon=False)
    return figure


def screenshot(report: Path, picture: Path, end: str) -> None:
    """The report, as far as the section whose heading has the words `end`."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 900, "height": 600})
        page.goto(report.as_uri())
        height = page.locator("section", has=page.locator("h2", has_text=end)).evaluate("section => section.offsetTop")
        page.screenshot(path=picture, full_page=True, clip={"x": 0, "y": 0, "width": 900, "height": height - 1})


PLOTS = {"pump": pump, "beats": beats, "alarms": alarms}
#: Each picture's page, and the data set of its commands.
PICTURES = {
    "pump": ("alarms", "skab"),
    "beats": ("recordings", "mitdb"),
    "alarms": ("alarms", None),
    "mice-report": ("studies", "mice"),
}


def main(binary: str, data: str, *names: str) -> None:
    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False, "figure.constrained_layout.use": True})
    for name in names or PICTURES:
        (page, data_set), picture = PICTURES[name], DOCS / f"img/{name}.png"
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            if data_set:
                lay_out(folder, Path(data), data_set)
            run(script(page, data_set), Path(binary).resolve(), folder)
            if name in PLOTS:
                PLOTS[name](folder).savefig(picture, dpi=100)
            else:
                screenshot(folder / "mice.html", picture, "follows")
        Image.open(picture).convert("RGB").quantize(64).save(picture, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
