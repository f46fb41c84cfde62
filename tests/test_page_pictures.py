"""Images and video in the page, in a real browser."""

from contextlib import contextmanager
from pathlib import Path

import serving
from browsing import download, enter, place, propagate, settle, table
from picturing import SHAPES, scene, write_folder, write_network, write_video
from playwright.sync_api import expect
from serving import free_port


@contextmanager
def annotating(page, port, folder, *args):
    with serving.annotating(folder, *args, port=port) as url:
        page.goto(url)
        yield


def group(page, name):
    return page.locator("#groups section", has=page.locator("h2").get_by_text(name, exact=True))


def test_a_folder_is_labelled_and_corrected_in_a_grid(page, tmp_path):
    write_folder(tmp_path / "photos", 8, labelled=0)
    flags = ["photos", "--embed", write_network(tmp_path / "net")]
    with annotating(page, port := free_port(), tmp_path, *flags):
        for number, shape in enumerate(SHAPES):
            for name in (f"{shape}{number}.png", f"{shape}{number + 3}.png"):
                page.get_by_title(name).click()
            enter(page, shape)
            expect(group(page, shape)).to_contain_text("2 labelled")
            settle(page)
        for shape in SHAPES:
            expect(group(page, shape).get_by_title(f"/{shape}")).to_have_count(8)
        sureness = [int(text.split("%")[0]) for text in group(page, "box").get_by_text("% sure").all_inner_texts()]
        assert sureness == sorted(sureness) and len(sureness) == 6
        assert page.locator(".tile img").first.evaluate("image => image.naturalWidth") == 128

        page.get_by_title("box7.png").click()
        page.locator("#gallery-classes").get_by_text("tent").click()
        expect(group(page, "tent").get_by_title("box7.png")).to_contain_text("labelled")
        page.get_by_title("box7.png").click()
        page.keyboard.press("Delete")
        expect(group(page, "box").get_by_title("box7.png")).to_contain_text("sure")
        page.keyboard.press("Control+z")
        expect(group(page, "tent")).to_contain_text("3 labelled")
        settle(page)

        answers = table(download(page, "File with answers").read_text())
        assert list(answers[0]) == ["file", "label", "prediction", "confidence", "basis"]
        same = propagate(tmp_path / "photos", *flags[1:], "--labels", download(page, "Marks"))
        assert [(row["file"], row["prediction"]) for row in answers] == [
            (row["file"], row["prediction"]) for row in same
        ]

    [kept] = Path(tmp_path / "starmesh-data/pictures").glob("*/photos.parquet")
    made = kept.stat().st_mtime_ns
    page.goto("about:blank")
    with annotating(page, port, tmp_path, *flags):
        expect(group(page, "tent")).to_contain_text("3 labelled")
    assert kept.stat().st_mtime_ns == made


def test_labels_outlast_changes_to_the_folder_in_a_page_that_stays_open(page, tmp_path):
    photos = write_folder(tmp_path / "photos", 4, labelled=0)
    with annotating(page, port := free_port(), tmp_path, "photos"):
        for name, shape in [("ball0", "ball"), ("ball3", "ball"), ("box1", "box")]:
            page.get_by_title(f"{name}.png").click()
            enter(page, shape)
            expect(group(page, shape).get_by_title(f"{name}.png")).to_contain_text("labelled")
        labels = download(page, "Marks").read_bytes()
    (photos / "unlabelled/ball0.png").rename(photos / "unlabelled/zebra.png")
    (photos / "unlabelled/ball3.png").rename(tmp_path / "away.png")
    (photos / "tent").mkdir()
    scene("tent", 99).save(photos / "tent/added.png")

    with annotating(page, port, tmp_path, "photos"):
        expect(group(page, "ball").get_by_title("zebra.png")).to_contain_text("labelled")
        expect(page.locator("#notices")).to_contain_text("1 label is kept aside")
        for title in ["Choose the classes", "Tick all", "Label their images"]:
            page.get_by_role("button", name=title).click()
        expect(group(page, "tent").get_by_title("added.png")).to_contain_text("labelled")
        page.locator("#labels-file").set_input_files({"name": "old.csv", "mimeType": "text/csv", "buffer": labels})
        expect(page.locator("#notices")).to_contain_text("its image is not there (2 of 3 labels)")
        page.get_by_role("button", name="Edit classes").click()
        page.get_by_role("dialog").get_by_role("textbox").first.fill("sphere")
        page.keyboard.press("Enter")
        expect(group(page, "sphere")).to_contain_text("1 labelled")
    (tmp_path / "away.png").rename(photos / "unlabelled/ball3.png")
    with annotating(page, port, tmp_path, "photos"):
        expect(group(page, "sphere")).to_contain_text("2 labelled")
        expect(page.locator("#recordings a")).to_have_count(1)


def test_a_video_is_marked_under_a_strip_of_its_frames(page, tmp_path):
    truth = ["ball"] * 40 + ["box"] * 40 + ["ball"] * 40
    write_video(tmp_path / "yard.mkv", [scene(shape, number) for number, shape in enumerate(truth)], 10)
    with annotating(page, 0, tmp_path, "yard.mkv", "--embed", write_network(tmp_path / "net"), "--fps", 5):
        expect(page.locator("#facts")).to_have_text("60 frames · 12 s · 5 Hz")
        expect(page.locator("#notices li")).to_have_count(0)
        frames = page.locator("#strip button")
        for first, shape in [(0, "ball"), (3, "box")]:
            frames.nth(first).click()
            frames.nth(first + 1).click(modifiers=["Shift"])
            enter(page, shape)
            expect(page.locator("#marks")).to_contain_text(shape)
        settle(page)
        answers = table(download(page, "File with answers").read_text())
        assert sum(row["prediction"] == shape for row, shape in zip(answers, truth[::2], strict=True)) >= 56
        page.mouse.move(*place(page, 30.5 / 60))
        pointed = page.locator("#strip [aria-current=true]")
        expect(pointed).to_have_accessible_name("The frame of row 30")
        expect(pointed.locator("img")).to_have_js_property("naturalWidth", 128)
