"""Marks the made-up pump in the page, and saves docs/img/page.png and the animation docs/img/page.gif.

Usage: python experiments/page_pictures.py STARMESH
"""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from page_speed import annotating
from PIL import Image
from playwright.sync_api import Page, sync_playwright

IMAGES = Path(__file__).parents[1] / "docs/img"
ROWS, GUTTER = 5000, 60


def film(page: Page, truth: list[str]) -> list[tuple[Image.Image, int]]:
    """Each frame, with its milliseconds."""
    frames = []

    def shoot(milliseconds: int) -> None:
        page.wait_for_timeout(min(milliseconds, 600))
        frames.append((Image.open(io.BytesIO(page.screenshot(clip=card))).convert("RGB"), milliseconds))

    page.get_by_text("Start here").wait_for()
    card, box = page.locator("#work > .card").bounding_box(), page.locator("#chart").bounding_box()
    assert card and box
    shoot(900)
    for name in dict.fromkeys(truth):
        for step, row in enumerate(range(truth.index(name) + 40, truth.index(name) + 281, 120)):
            page.mouse.move(box["x"] + GUTTER + (box["width"] - GUTTER) * row / ROWS, box["y"] + 150)
            if step:
                shoot(200)
            else:
                page.mouse.down()
        page.mouse.up()
        page.keyboard.type(name)
        shoot(600)
        page.keyboard.press("Enter")
        page.mouse.move(0, 0)
        page.locator("#events", has_text=name).wait_for()
        page.locator("#looks button").first.wait_for()
        shoot(1500)
    return [*frames[:-1], (frames[-1][0], 3500)]


def main() -> None:
    binary = Path(sys.argv[1])
    rows = subprocess.check_output([binary, "generate", "sensor", "--truth", "--rows", str(ROWS)])
    table = pd.read_csv(io.BytesIO(rows))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = Path(folder, "pump.csv")
        table[["vibration", "pressure", "current"]].assign(time=table.index / 10).to_csv(file, index=False)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1280, "height": 820})
        with annotating(binary, file) as url:
            page.goto(url)
            frames = film(page, list(table["truth"]))
            page.locator("#toast:empty").wait_for(state="attached")
            still = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    still.quantize(128, Image.Quantize.FASTOCTREE).save(IMAGES / "page.png", optimize=True)
    palette = frames[-1][0].quantize(96, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame, _ in frames)
    first.save(IMAGES / "page.gif", save_all=True, append_images=rest, duration=[time for _, time in frames], loop=0)


if __name__ == "__main__":
    main()
