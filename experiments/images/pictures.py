"""The guide's pictures of the page, with made-up images. It needs the packages of the tests."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from .runner import Runner

ROOT = Path(__file__).parents[2]
VARIETY = 7


def pictures(runner: Runner) -> None:
    sys.path.append(str(ROOT / "tests"))
    from browsing import launch, mark, settle
    from picturing import scene, write_folder, write_video
    from test_page_pictures import annotating

    folder = runner.work / "page"
    shutil.rmtree(folder, ignore_errors=True)
    write_folder(folder / "photos", 20, variety=VARIETY)
    truth = ["ball"] * 20 + ["tent"] * 25 + ["box"] * 20 + ["ball"] * 20 + ["tent"] * 15
    write_video(folder / "yard.mkv", [scene(shape, seed, variety=3) for seed, shape in enumerate(truth)], 2)
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 760})
        with annotating(page, 0, folder, "photos", "--embed", "resnet18"):
            settle(page)
            page.locator(".tile").nth(1).click()
            page.wait_for_timeout(6000)
            page.screenshot(path=ROOT / "docs/img/gallery.png")
        with annotating(page, 0, folder, "yard.mkv", "--embed", "resnet18"):
            for first, shape in [(4, "ball"), (26, "tent"), (50, "box")]:
                mark(page, first, first + 8, shape)
            settle(page)
            page.wait_for_timeout(6000)
            page.screenshot(path=ROOT / "docs/img/video.png")
