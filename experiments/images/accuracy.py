"""The TLP paper's images and video, as pixels and as embeddings."""

import io
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from .runner import MODELS, Runner

SHUFFLES, DRAWS = 5, 10
MARKS_A_CLASS, MARK_FRAMES = 3, 5
COMMANDS = {"label": "label", "propagate": "propagate", "nearest label": "label --method lolp --sigma 1e-30"}
WINDOWED = {command: command for command in ["label --window auto", "propagate --window auto"]}


def caltech(runner: Runner) -> None:
    """Two labels a class. In the folder's order each class comes in one run; in a shuffle they are mixed."""
    folder = runner.caltech()
    files = sorted(path.relative_to(runner.work) for path in folder.glob("*/*.jpg"))
    for model in [*MODELS, "pixels"]:
        if model == "pixels":
            source, table = (
                folder,
                pd.DataFrame({"file": map(str, files), "label": [file.parent.name for file in files]}),
            )
        else:
            table = pd.read_parquet(source := runner.embedded(folder, model))
        print(model, "in order", runner.evaluate(source, "--per-class", 2), flush=True)
        scores, shuffled = [], runner.work / "shuffled.parquet"
        for seed in range(SHUFFLES):
            table.sample(frac=1, random_state=seed).to_parquet(shuffled, index=False)
            scores.append(runner.evaluate(shuffled, "--per-class", 2, "--seeds", 1, "--seed", seed))
        print(model, "shuffled", pd.DataFrame(scores).mean().round(1).to_dict(), flush=True)


def camvid_video(runner: Runner) -> tuple[Path, pd.Series]:
    """The frames as they are, one a second, and each one's class."""
    index, video = pd.read_csv(runner.data / "camvid/index.csv.gz"), runner.work / "camvid.mkv"
    if not video.exists():
        frames = b"".join((runner.data / "camvid" / file).read_bytes() for file in index.file)
        source = ["-f", "image2pipe", "-c:v", "mjpeg", "-r", "1", "-i", "-"]
        subprocess.run(["ffmpeg", "-v", "error", *source, "-c", "copy", video], input=frames, check=True)
    return video, (index.car_fraction > 0.01).map({True: "car", False: "none"}).rename("label")


def draw_marks(truth: pd.Series, seed: int) -> pd.DataFrame:
    """A few short ranges of each class, at random, and apart."""
    random, free, marks = np.random.default_rng(seed), truth.to_numpy(dtype=object, copy=True), []
    for label in ["car", "none"] * MARKS_A_CLASS:
        start = random.choice(np.flatnonzero(np.convolve(free == label, np.ones(MARK_FRAMES), "valid") == MARK_FRAMES))
        free[max(0, start - 1) : start + MARK_FRAMES + 1] = ""
        marks.append((start, start + MARK_FRAMES - 1, label))
    return pd.DataFrame(marks, columns=["start_time", "end_time", "label"])


def from_marks(runner: Runner, source: Path, truth: pd.Series, commands: dict[str, str]) -> Iterator[dict[str, float]]:
    """Every method is scored on the unmarked frames that follow a mark of each class."""
    for seed in range(DRAWS):
        marks, scores = draw_marks(truth, seed), {}
        marks.to_csv(runner.work / "marks.csv", index=False)
        is_scored = pd.Series(truth.index > marks.groupby("label").end_time.min().max())
        for mark in marks.itertuples():
            is_scored.loc[mark.start_time : mark.end_time] = False
        for name, command in commands.items():
            answers = pd.read_csv(
                io.StringIO(runner.run(*command.split(), source, "--labels", runner.work / "marks.csv"))
            )
            scores[name] = 100 * (answers.prediction == truth)[is_scored].groupby(truth).mean().mean()
        yield scores


def camvid(runner: Runner) -> None:
    video, truth = camvid_video(runner)
    truth.to_csv(runner.work / "truth.csv", index=False)
    sources = {}
    for model in MODELS:
        sources[model] = runner.embedded(video, model)
        sources[f"{model} --patches"] = runner.embedded(video, model, "--patches")
    # Scaled once, and not in each run.
    sources["pixels"] = runner.work / "camvid-small.mkv"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-y", "-i", video, "-s", "64x64", "-c:v", "ffv1", sources["pixels"]], check=True
    )
    for name, source in sources.items():
        shown = ["--labels", runner.work / "truth.csv", "--share", "5%", "--seeds", DRAWS]
        print(name, "5%", runner.evaluate(source, *shown), flush=True)
        commands = COMMANDS | WINDOWED if name == "resnet18 --patches" else COMMANDS
        scores = pd.DataFrame(from_marks(runner, source, truth, commands))
        print(name, "marks", scores.mean().round(1).to_dict(), flush=True)
