"""What a hurried hand does to the page, and what a real folder of photographs does, in both browsers."""

import pytest
from browsing import enter, pump_file, settle
from picturing import scene
from playwright.sync_api import expect
from test_page_pictures import annotating, group

CLASSES = ["alarm", "idle", "leak", "run"]
TOKEN = "0123456789abcdef"


@pytest.fixture
def page(any_page, server, tmp_path):
    """A recording with a mark of each class."""
    pump_file(tmp_path / "pump.csv", 500)
    name = server.upload(tmp_path / "pump.csv")
    marks = [{"first": 100 * place, "last": 100 * place + 50, "label": own} for place, own in enumerate(CLASSES)]
    server.call("PATCH", f"/v1/recordings/{name}", json={"marks": marks})
    any_page.goto(f"{server.url}/#recording/{name}")
    return any_page


def press(page, title):
    page.get_by_role("button", name=title, exact=True).click()


def expect_classes(page, *names):
    expect(page.locator("#classes button")).to_have_text(list(names))


def test_what_is_typed_in_a_dialog_counts_however_it_is_left(page):
    press(page, "Edit classes")
    page.get_by_label("Name of alarm").fill("warning")
    press(page, "Done")
    expect_classes(page, "idle", "leak", "run", "warning")

    # The first name is saved while the second, which takes its place, is half typed.
    press(page, "Edit classes")
    page.get_by_label("Name of idle").fill("still")
    page.get_by_label("Name of leak").fill("id")
    expect_classes(page, "leak", "run", "still", "warning")
    page.keyboard.type("le")
    page.keyboard.press("Escape")
    expect_classes(page, "idle", "run", "still", "warning")

    press(page, "Reading")
    page.get_by_label("Time column").fill("current")
    page.keyboard.press("Escape")
    press(page, "Reading")
    expect(page.get_by_label("Time column")).to_have_value("current")
    press(page, "Cancel")
    press(page, "Reading")
    expect(page.get_by_label("Time column")).to_have_value("")


def test_a_double_click_or_a_held_key_acts_once(page, server):
    press(page, "Edit classes")
    remove = page.get_by_label("Remove alarm")
    if page.context.browser.browser_type.name == "firefox":
        # It counts clicks by the clock, so on a busy machine the second cannot wait for the list to change.
        remove.dblclick()
    else:
        # The dialog shrinks about its middle, which brings the next Remove under the lower edge of this one.
        remove.click(position={"x": 30, "y": 28})
        expect(remove).to_have_count(0)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    expect_classes(page, "idle", "leak", "run")
    page.get_by_label("Remove idle").focus()
    page.keyboard.down("Enter")
    expect_classes(page, "leak", "run")
    page.get_by_label("Remove leak").focus()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")

    page.get_by_label("Name of leak").fill("run")
    page.keyboard.down("Enter")
    question = page.get_by_role("dialog", name="Merge the two?")
    expect(question).to_be_visible()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    press(page, "Cancel")
    expect(page.get_by_label("Name of leak")).to_have_value("leak")
    press(page, "Done")
    page.locator("#undo").dblclick()
    expect_classes(page, *CLASSES)
    assert server.call("GET", "/v1/recordings/pump.csv")["revision"] == 5


def test_photographs_are_told_of_chosen_enlarged_and_labelled(any_page, tmp_path, monkeypatch):
    page, photos = any_page, tmp_path / "photos"
    names = ["ball/a.png", "2024-05-01/b.jpg", "DCIM/100CANON/c.tif", *(f"unlabelled/{own}.png" for own in "defg")]
    for number, name in enumerate(names):
        (photos / name).parent.mkdir(parents=True, exist_ok=True)
        scene("box" if number else "ball", number, (1600, 1200) if name.endswith("jpg") else (320, 240)).save(
            photos / name
        )
    (photos / "torn.jpg").write_bytes((photos / names[1]).read_bytes()[:900])
    monkeypatch.setenv("STARMESH_TOKEN", TOKEN)
    with annotating(page, 0, tmp_path, "photos"):
        page.get_by_label("Token", exact=True).fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator("#notices")).to_contain_text("Skipped 1 picture that cannot be read: torn.jpg")
        expect(page.locator("#notices")).to_contain_text("“100CANON”, “2024-05-01”, “ball”.")
        press(page, "Choose the classes")
        page.get_by_role("checkbox", name="ball").check()
        press(page, "Label their images")
        settle(page)
        expect(page.locator("#gallery-classes button")).to_have_text(["ball"])
        expect(page.locator("#notices")).not_to_contain_text("100CANON")

        viewer, image = page.locator("#viewer-dialog"), page.locator("#viewer-image")
        page.get_by_title("b.jpg").dblclick()
        expect(image).to_have_js_property("naturalWidth", 1600)
        assert image.bounding_box()["width"] < 1280
        press(page, "Full size")
        expect(image).to_have_js_property("width", 1600)
        enter(page, "box")
        expect(viewer).to_contain_text("labelled “box”")
        page.keyboard.press("ArrowLeft")
        expect(viewer).not_to_contain_text("b.jpg")
        page.keyboard.press("ArrowRight")
        expect(viewer).to_contain_text("b.jpg")
        page.keyboard.press("Escape")
        expect(group(page, "box").get_by_title("b.jpg")).to_have_attribute("aria-pressed", "false")

        page.get_by_title("c.tif").press("Enter")
        expect(image).to_have_js_property("naturalWidth", 320)
        page.keyboard.press("Escape")
        (photos / "ball/a.png").unlink()
        page.get_by_title("a.png").click()
        press(page, "Enlarge")
        expect(viewer).to_contain_text("only a thumbnail")
        expect(image).to_have_js_property("naturalWidth", 160)
