"""Made-up pictures, videos and networks."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

SHAPES = ["ball", "box", "tent"]
COLOURS = {"ball": (215, 60, 50), "box": (40, 90, 210), "tent": (35, 45, 40)}


def scene(shape: str, seed: int, size: tuple[int, int] = (128, 96)) -> Image.Image:
    """A shape of about its usual colour, somewhere on a field under a sky."""
    random = np.random.default_rng(seed)
    width, height = size

    def about(colour: tuple[int, int, int], spread: int) -> tuple[int, ...]:
        return tuple(np.clip(colour + random.integers(-spread, spread + 1, 3), 0, 255).tolist())

    image = Image.new("RGB", size, about((175, 205, 235), 3))
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, height * 0.6, width, height), about((95, 150, 85), 3))
    x, y, reach = (
        width * (0.5 + random.uniform(-0.02, 0.02)),
        height * 0.55,
        height * (0.33 - random.uniform(0, 0.03)),
    )
    box, colour = (x - reach, y - reach, x + reach, y + reach), about(COLOURS[shape], 15)
    if shape == "tent":
        pen.polygon([(x, y - reach), (x + reach, y + reach), (x - reach, y + reach)], colour)
    else:
        (pen.ellipse if shape == "ball" else pen.rectangle)(box, colour)
    return image


def write_folder(folder: Path, each: int, labelled: int = 2) -> Path:
    """The first few of each shape are in its subfolder. Every name starts with the shape."""
    for number, shape in enumerate(SHAPES * each):
        path = folder / (shape if number < labelled * len(SHAPES) else "unlabelled") / f"{shape}{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        scene(shape, number).save(path)
    return folder


def write_video(path: Path, frames: list[Image.Image], rate: int, *flags: str) -> Path:
    """Without `flags`, no pixel is changed."""
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "{}x{}".format(*frames[0].size), "-r", str(rate), "-i", "-"]
    command = ["ffmpeg", "-v", "error", *source, *(flags or ["-c:v", "ffv1"]), f"file:{path}"]
    subprocess.run(command, input=b"".join(frame.tobytes() for frame in frames), check=True)
    return path


def noise_picture(width: int, height: int) -> Image.Image:
    """Detail at every scale, from whole numbers alone, so that it is the same everywhere."""
    y, x, colour = np.meshgrid(np.arange(height), np.arange(width), np.arange(3), indexing="ij")
    values = (x * x // (7 + colour) + y * (3 + colour) + (x // 23) * (y // 17) * 31 + (x ^ y)) % 256
    return Image.fromarray(values.astype(np.uint8))


def write_network(folder: Path, seed: int = 0, **changes: np.ndarray) -> Path:
    """A tiny ResNet with random weights, as timm would save it."""
    random, tensors = np.random.default_rng(seed), {}

    def convolution(filters: str, norm: str, inputs: int, size: int) -> None:
        tensors[f"{filters}.weight"] = random.normal(0, (inputs * size**2) ** -0.5, (16, inputs, size, size))
        for part, value in {"weight": 1, "bias": 0.1, "running_mean": 0, "running_var": 1}.items():
            tensors[f"{norm}.{part}"] = np.full(16, value)

    convolution("conv1", "bn1", 3, 7)
    for block in (f"layer{stage}.0" for stage in range(1, 5)):
        convolution(f"{block}.conv1", f"{block}.bn1", 16, 3)
        convolution(f"{block}.conv2", f"{block}.bn2", 16, 3)
        convolution(f"{block}.downsample.0", f"{block}.downsample.1", 16, 1)
    header: dict[str, Any] = {}
    data = b""
    for name, values in (tensors | changes).items():
        start, data = len(data), data + values.astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)
    preparation = {"input_size": [3, 96, 96], "interpolation": "bicubic", "crop_pct": 1}
    config = {"architecture": "resnet18", "pretrained_cfg": preparation | {"mean": [0.5] * 3, "std": [0.25] * 3}}
    (folder / "config.json").write_text(json.dumps(config))
    return folder
