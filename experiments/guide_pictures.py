"""Runs the commands of the guides and of eval.md, prints their figures, and draws their pictures into docs/img.

Usage: python experiments/guide_pictures.py STARMESH DATA_FOLDER [GUIDE ...]
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import wfdb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image
from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parents[1] / "docs"
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"]
ACTIVITIES = ["walking", "upstairs", "downstairs", "sitting", "standing", "lying"]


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


def wearers(folder: Path) -> Figure:
    log = pd.read_csv(folder / "hapt/exp09_user05.csv.gz")
    said = pd.read_csv(folder / "user05-answers.csv").prediction
    names = dict(enumerate(ACTIVITIES, 1))
    colours = dict(zip(ACTIVITIES, COLOURS, strict=True))
    figure = signal_above_classes(pd.Series(log.index / 50), log.acc_x, log.label.map(names), said.map(names), colours)
    figure.axes[1].set_xlabel("seconds")
    return figure


def alarms(folder: Path) -> Figure:
    log, said = pd.read_csv(folder / "later.csv"), pd.read_csv(folder / "answers.csv")
    colours = {"idle": COLOURS[4], "pumping": COLOURS[0], "cavitating": COLOURS[1], "new": COLOURS[5]}
    figure = signal_above_classes(said.row, log.vibration, log.truth, said.prediction, colours)
    figure.axes[1].set_xlabel("row")
    return figure


def signal_above_classes(
    time: pd.Series, values: pd.Series, truth: pd.Series, said: pd.Series, colours: dict[str, str]
) -> Figure:
    figure, (signal, bands) = plt.subplots(2, figsize=(9, 2.9), sharex=True, height_ratios=[2, 1])
    signal.plot(time, values, color="#5d6875", linewidth=0.4)
    signal.set_ylabel(str(values.name))
    for level, classes in [(1.1, truth), (0.1, said)]:
        for name, colour in colours.items():
            bands.fill_between(time, level, level + 0.8, where=classes == name, color=colour, linewidth=0)
    bands.set_yticks([0.5, 1.5], ["answers", "truth"])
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


def score_alarms(folder: Path) -> None:
    """Prints how the pump guide's own marks do, which `eval` cannot say."""
    live, alarms = pd.read_csv(folder / "live.csv"), pd.read_csv(folder / "alarms.csv").dropna(subset="end")
    is_fault, is_called = live.anomaly == 1, live.prediction == "fault"
    faults = is_called[is_fault].groupby(is_fault.ne(is_fault.shift()).cumsum()[is_fault])
    delays = [calls.argmax() for _, calls in faults if calls.any()]
    false = sum(not live.row[is_fault].between(one.start_row, one.end_row).any() for one in alarms.itertuples())
    balanced = (is_called[is_fault].mean() + 1 - is_called[~is_fault].mean()) / 2
    print(f"From the marks: {len(delays)} of {faults.ngroups} caught, {len(alarms)} alarms, {false} false,", end=" ")
    print(f"a delay of {np.mean(delays):.0f} rows, {balanced:.1%} balanced accuracy")


PLOTS: dict[str, Callable[[Path], Figure]] = {"pump": pump, "beats": beats, "wearers": wearers, "alarms": alarms}
#: Each guide's report, and the heading at which its picture ends.
REPORTS = {"eval": ("sensor.html", "Confusion"), "mice": ("mice.html", "follows")}


def main(binary: str, data: str, *names: str) -> None:
    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False, "figure.constrained_layout.use": True})
    environment = os.environ | {"PATH": f"{Path(binary).resolve().parent}{os.pathsep}{os.environ['PATH']}"}
    for name in names or [*PLOTS, *REPORTS]:
        blocks = re.findall(r"^```sh\n(.*?)^```", (DOCS / f"{name}.md").read_text(), re.DOTALL | re.MULTILINE)
        picture = DOCS / "img" / (f"{name}.png" if name in PLOTS else f"{name}-report.png")
        with tempfile.TemporaryDirectory() as folder:
            for data_set in ["skab", "mitdb", "hapt", "natural"]:
                Path(folder, data_set).symlink_to(Path(data, data_set).resolve())
            subprocess.run(["bash", "-ec", "".join(blocks)], cwd=folder, env=environment, check=True)
            if name in PLOTS:
                PLOTS[name](Path(folder)).savefig(picture, dpi=100)
            else:
                screenshot(Path(folder, REPORTS[name][0]), picture, REPORTS[name][1])
            if name == "pump":
                score_alarms(Path(folder))
        Image.open(picture).convert("RGB").quantize(64).save(picture, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
