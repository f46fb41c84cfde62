"""The same networks in timm and transformers, for agreement and for speed."""

import os
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from PIL import Image

from .runner import MODELS, Runner

TESTS = Path(__file__).parents[2] / "tests"
#: Every so many of Caltech's images are timed.
STEPS = {"resnet18": 8, "dinov2-small": 12}
CORES = len(os.sched_getaffinity(0))


def load(model: str) -> Callable[[list[Image.Image]], np.ndarray]:
    if model == "resnet18":
        network = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
        network = network.to(memory_format=torch.channels_last)
        prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    else:
        network = transformers.AutoModel.from_pretrained("facebook/dinov2-small").eval()
        processor = transformers.AutoImageProcessor.from_pretrained("facebook/dinov2-small")

    @torch.inference_mode()
    def embed(images: list[Image.Image]) -> np.ndarray:
        if model == "resnet18":
            return network(torch.stack([*map(prepare, images)]).to(memory_format=torch.channels_last)).numpy()
        return network(**processor(images, return_tensors="pt")).pooler_output.numpy()

    return embed


def sample(runner: Runner, step: int) -> list[Path]:
    folder = runner.work / f"every-{step}"
    folder.mkdir(exist_ok=True)
    files = sorted(runner.caltech().glob("*/*.jpg"))[::step]
    return [shutil.copy(file, folder / f"{number}.jpg") for number, file in enumerate(files)]


def ours(runner: Runner, files: list[Path], model: str) -> np.ndarray:
    runner.run("embed", files[0].parent, "--embed", model, "-o", runner.work / "rows.npy")
    return np.load(runner.work / "rows.npy")


def agreement(runner: Runner) -> None:
    """The least cosine: on the same pixels, and where each side decodes the JPEG files itself."""
    jpegs = sample(runner, 80)
    images = [Image.open(file).convert("RGB") for file in jpegs]
    pngs = [runner.work / f"decoded/{number}.png" for number in range(len(images))]
    pngs[0].parent.mkdir(exist_ok=True)
    for image, file in zip(images, pngs, strict=True):
        image.save(file)
    for model in MODELS:
        theirs = load(model)(images).astype(float)
        for files in [pngs, jpegs]:
            rows = ours(runner, files, model).astype(float)
            cosines = (rows * theirs).sum(1) / np.linalg.norm(rows, axis=1) / np.linalg.norm(theirs, axis=1)
            print(model, len(files), files[0].suffix, f"{cosines.min():.7f}", flush=True)


def clocks() -> np.ndarray:
    """Seconds on the wall, and of all cores together, which other work on the machine disturbs less."""
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def speed(runner: Runner) -> None:
    """Ours is the whole command, while PyTorch has its network loaded and warm already."""
    for model, step in STEPS.items():
        files, embed = sample(runner, step), load(model)
        embed([Image.open(files[0]).convert("RGB")])
        for name, threads, batch in [("ours", 0, 0), ("batches of 16", CORES, 16), ("a batch of 4 a core", 1, 4)]:
            start = clocks()
            if name == "ours":
                ours(runner, files, model)
            else:
                in_pytorch(embed, files, threads, batch)
            wall, cpu = len(files) / (clocks() - start)
            print(f"{model}, {len(files)} images, {name}: {wall:.1f} a second, {cpu:.1f} a CPU second", flush=True)


def in_pytorch(embed: Callable[[list[Image.Image]], np.ndarray], files: list[Path], threads: int, batch: int) -> None:
    def work(start: int) -> None:
        torch.set_num_threads(threads)
        embed([Image.open(file).convert("RGB") for file in files[start : start + batch]])

    with ThreadPoolExecutor(CORES // threads) as pool:
        list(pool.map(work, range(0, len(files), batch)))


def record(_: Runner) -> None:
    """Writes the rows that the test with real weights expects."""
    sys.path.append(str(TESTS))
    from picturing import noise_picture

    sizes = [(333, 250), (90, 141)]
    rows = {model: load(model)([noise_picture(*size) for size in sizes]) for model in MODELS}
    np.savez(TESTS / "data/embeddings.npz", sizes=sizes, **rows)
