"""Works the page on a made-up song, study of mice and hall of pumps, and saves the pictures in docs/img.

Usage: python experiments/page_pictures.py STARMESH
"""

import io
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from page_speed import annotating
from PIL import Image, ImageDraw
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).parents[1]
GUTTER, HEIGHT, CHECKS = 60, 1010, 24
FPS, FRAMES, ARENA = 20, 2400, (480, 360)
# Each behaviour's pixels a frame, and how far the head sways.
BEHAVIOURS = {"rest": (0.0, 0.0), "walk": (4.0, 0.05), "groom": (0.0, 0.6)}


class Film:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.frames: list[tuple[Image.Image, int]] = []

    def shoot(self, milliseconds: int, name: str = "") -> None:
        self.page.wait_for_timeout(800)
        if name:
            self.page.locator("#toast:empty").wait_for(state="attached")
        main = self.page.locator("main")
        # A shot past the window's end resizes it for a moment, which makes a chart beside a video start again.
        picture = (
            self.page.screenshot(clip=main.bounding_box()) if self.page.is_visible("#video") else main.screenshot()
        )
        shot = Image.open(io.BytesIO(picture)).convert("RGB")
        frame = Image.new("RGB", (shot.width, HEIGHT), shot.getpixel((1, 1)))
        frame.paste(shot)
        frame = frame.quantize(160, Image.Quantize.FASTOCTREE)
        self.frames.append((frame, milliseconds))
        if name:
            frame.save(ROOT / "docs/img" / name, optimize=True)

    def settle(self) -> None:
        self.page.locator("#status", has_text="are up to date").wait_for()

    def save(self, name: str) -> None:
        (first, *rest), times = zip(*self.frames, strict=True)
        first.save(ROOT / "docs/img" / name, save_all=True, append_images=rest, duration=times, loop=0)


def mark_the_song(film: Film, url: str) -> None:
    page, sound = film.page, soundfile.info(ROOT / "examples/song.wav")
    bouts, marks = (
        pd.read_csv(ROOT / f"examples/song-{name}.txt", sep="\t", names=["start", "end", "label"])
        for name in ["truth", "marks"]
    )
    page.goto(url)
    page.get_by_text("Start here").wait_for()
    for key in ["ArrowUp", "ArrowUp", "Home"]:
        page.keyboard.press(key)
    film.shoot(1200)
    box = page.locator("#chart").bounding_box()
    assert box
    for number, (start, end, label) in enumerate(marks.head(4).itertuples(index=False)):
        for seconds, press in [(start, page.mouse.down), (end, page.mouse.up)]:
            page.mouse.move(box["x"] + GUTTER + (box["width"] - GUTTER) * 4 * seconds / sound.duration, box["y"] + 200)
            press()
        page.keyboard.type(label)
        if not number:
            film.shoot(1000)
        page.keyboard.press("Enter")
        page.locator("#events", has_text=label).wait_for()
    page.mouse.move(0, 0)
    film.settle()
    film.shoot(2200)

    truth = np.full(sound.frames, "quiet", object)
    for start, end, label in bouts.itertuples(index=False):
        truth[round(start * sound.samplerate) : round(end * sound.samplerate)] = label
    check(page, url, truth)
    page.locator("#accuracy strong").wait_for()
    page.get_by_role("button", name="Review sweep").click()
    page.mouse.move(0, 0)
    page.locator("#task-title", has_text="to go").wait_for()
    page.keyboard.press("ArrowDown")
    film.shoot(3500, "page.png")


def check(page: Page, url: str, truth: np.ndarray) -> None:
    """Answers the page's random checks with the truth."""
    checks = []
    for number in range(CHECKS):
        drawn = page.request.get(f"{url.replace('#recording', 'page/recordings')}/check?passed={number}").json()
        first = drawn["first"]
        for label, rows in groupby(truth[first : drawn["last"] + 1]):
            last = first + len(list(rows)) - 1
            checks.append({"first": first, "last": last, "label": label, "check": drawn["number"]})
            first = last + 1
    page.request.patch(url.replace("#recording", "v1/recordings"), data={"checks": checks})


def mouse(seed: int, shares: list[float]) -> tuple[pd.DataFrame, np.ndarray]:
    """Three body points in each frame, and its behaviour."""
    random = np.random.default_rng(seed)
    truth = np.repeat(random.choice(list(BEHAVIOURS), FRAMES, p=shares), random.integers(30, 90, FRAMES))[:FRAMES]
    speed, sway = np.array([BEHAVIOURS[name] for name in truth]).T
    lap = seed + np.cumsum(speed) / 120
    neck = complex(*ARENA) / 2 + 150 * np.cos(lap) + 100j * np.sin(lap)
    heading = np.exp(1j * np.angle(-150 * np.sin(lap) + 100j * np.cos(lap)))
    nose = neck + 26 * heading * np.exp(1j * sway * np.sin(1.1 * np.arange(FRAMES)))
    points = {"nose": nose, "neck": neck, "tail": neck - 60 * heading}
    table = pd.DataFrame(
        {f"{name}_{axis}": part(own) for name, own in points.items() for axis, part in [("x", np.real), ("y", np.imag)]}
    )
    return (table + random.normal(0, 0.6, table.shape)).round(1), truth


def write_video(path: Path, points: pd.DataFrame) -> None:
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "gray",
        "-s",
        "{}x{}".format(*ARENA),
        "-r",
        str(FPS),
    ]
    with subprocess.Popen(
        [*command, "-i", "-", "-pix_fmt", "yuv420p", "-g", "20", path], stdin=subprocess.PIPE
    ) as ffmpeg:
        assert ffmpeg.stdin
        for nose, neck, tail in points.to_numpy().reshape(-1, 3, 2):
            pen = ImageDraw.Draw(frame := Image.new("L", ARENA, 205))
            pen.line([*tail, *(1.8 * tail - 0.8 * neck)], 90, 3)
            for start, end, radii in [(tail, neck, [9, 17, 19, 18, 15, 12]), (neck, nose, [12, 11, 8, 5, 3])]:
                for centre, radius in zip(np.linspace(start, end, len(radii)), radii, strict=True):
                    pen.circle(centre, radius, 45)
            ffmpeg.stdin.write(frame.tobytes())


def write_mice(folder: Path) -> None:
    """Eight, of which the first has a video and a few marks, and one a point that the tracker lost."""
    (folder / "mice").mkdir()
    for number in range(8):
        points, truth = mouse(number, [0.3, 0.45, 0.25] if number < 4 else [0.55, 0.2, 0.25])
        points.assign(**{"nose_x": 0} if number == 6 else {}).to_csv(
            folder / f"mice/mouse {number + 1}.csv", index=False
        )
        if not number:
            write_video(folder / "mice/mouse 1.mp4", points)
            edges = np.flatnonzero(np.r_[True, truth[1:] != truth[:-1], True])
            bouts = pd.DataFrame({"start_row": edges[:-1], "end_row": edges[1:] - 1, "label": truth[edges[:-1]]})
            bouts.groupby("label").head(2).assign(file="mouse 1").to_csv(folder / "marks.csv", index=False)


def show_the_mice(film: Film, url: str) -> None:
    page = film.page
    page.goto(url)
    film.settle()
    film.shoot(3000)
    card = page.locator("#study").bounding_box()
    assert card
    page.screenshot(path=ROOT / "docs/img/page-study.png", clip=card)
    page.get_by_role("link", name="mouse 1").click()
    page.get_by_role("button", name="Review groom").click()
    page.mouse.move(0, 0)
    page.locator("#frame", has_text="Frame").wait_for()
    film.shoot(3500)


@contextmanager
def serving(binary: Path, store: Path) -> Iterator[str]:
    command: list[str | Path] = [binary, "serve", "--listen", "127.0.0.1:0", "--data", store]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            yield json.loads(server.stderr.readline())["url"]
        finally:
            server.terminate()


def watch_the_pumps(page: Page, url: str) -> None:
    """Thirty, of which one is in alarm, one has stopped sending, one had an alarm, and one has a state to name."""
    random = np.random.default_rng(0)

    def send(number: int, rows: int, label: str = "", pressure: float = 4, flow: float = 40) -> None:
        values = random.normal([pressure, flow, 0], [0.1, 0.5, 0.2], (rows, 3)).round(3)
        table = pd.DataFrame(values, columns=["pressure", "flow", "vibration"]).assign(label=label).to_csv(index=False)
        page.request.post(f"{url}v1/streams/pump {number}/rows", data=table, headers={"content-type": "text/csv"})

    for number in range(1, 31):
        settings = {"config": {"hold": 8, "unknown": "unknown"}, "input": {"ranges": True}}
        page.request.put(f"{url}v1/streams/pump {number}", data=settings)
        send(number, 600, "pumping")
        send(number, 600)
    for _ in range(6):
        send(23, 10)
        page.wait_for_timeout(1000)
    for number, fault in [(12, {"flow": 34}), (4, {"pressure": 3})]:
        send(number, 400, "", **fault)
        send(number, 400)
    page.request.post(f"{url}v1/streams/pump 12/acknowledge")
    page.goto(f"{url}#streams/")
    page.locator("#board-facts", has_text="1 silent").wait_for()
    send(17, 400, pressure=4.9, flow=36)
    page.locator("#board-streams li", has_text="pump 17").locator("figure").first.wait_for()
    page.wait_for_timeout(800)
    picture = Image.open(io.BytesIO(page.screenshot(clip={"x": 0, "y": 0, "width": 1280, "height": 720})))
    picture.convert("RGB").quantize(160, Image.Quantize.FASTOCTREE).save(ROOT / "docs/img/page-watching.png")


def main() -> None:
    binary = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        film = Film(browser.new_page(viewport={"width": 1280, "height": 860}))
        song = Path(shutil.copy(ROOT / "examples/song.wav", folder))
        with annotating(binary, song, "--background", "quiet") as url:
            mark_the_song(film, url)
        write_mice(folder)
        with annotating(binary, folder / "mice", "--labels", folder / "marks.csv", "--rate", str(FPS)) as url:
            show_the_mice(film, url)
        with serving(binary, folder / "pumps") as url:
            watch_the_pumps(film.page, url)
    film.save("page.gif")


if __name__ == "__main__":
    main()
