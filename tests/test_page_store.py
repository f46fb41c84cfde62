"""The page as a file's reading changes, and as the store is damaged, in headless Chromium."""

from browsing import enter, mark, pump_file, select, settle
from playwright.sync_api import expect


def read_with(page, **settings):
    page.get_by_role("button", name="Reading").or_(page.get_by_role("button", name="Change how it is read")).click()
    page.locator("#reading-more").evaluate("(more) => more.open = true")
    for name, value in settings.items():
        field = page.locator(f"#reading-form [name={name}]")
        field.set_checked(value) if isinstance(value, bool) else field.fill(value)
    page.locator("#reading-apply").click()


def test_marks_move_with_their_rows_and_nothing_else_acts_on_the_old_ones(new_page, server, tmp_path):
    pump_file(tmp_path / "pump.csv", 1000)
    page, other, address = new_page(), new_page(), f"{server.url}/#recording/{server.upload(tmp_path / 'pump.csv')}"
    page.goto(address)
    select(page, 0, 0)
    enter(page, "start")
    expect(page.locator("#marks")).to_contain_text("start")
    mark(page, 100, 199, "idle")
    read_with(page, rate="10")
    expect(page.locator("#facts")).to_contain_text("10 Hz")
    expect(page.locator("#undo")).to_be_enabled()
    other.goto(address)
    select(other, 500, 599)

    read_with(page, newest_first=True)
    for tab in page, other:
        expect(tab.locator("#marks")).to_contain_text("idle1:20.0–1:30.0")
    expect(page.locator("#undo")).to_be_disabled()
    expect(other.locator("#hint")).not_to_contain_text("Type its class")

    # A slip makes the file unreadable, and the page is loaded again before it is put right.
    read_with(page, time_column="absent", newest_first=False)
    expect(page.locator("#reading-note")).to_contain_text("cannot be read")
    page.reload()
    read_with(page, time_column="", header_line="2")
    expect(page.locator("#marks")).to_contain_text("idle0:09.9–0:19.9")
    expect(page.locator("#notices")).to_contain_text("1 mark is kept aside")
    page.get_by_role("button", name="Forget").click()
    page.keyboard.press("Escape")
    read_with(page, header_line="")
    expect(page.locator("#marks")).to_contain_text("idle0:10.0–0:20.0")
    expect(page.locator("#marks")).to_contain_text("start")
    expect(page.locator("#notices")).not_to_contain_text("aside")


def test_damage_is_shown_and_a_file_is_mended_by_opening_it_again(page, server, tmp_path):
    for name in ["a.csv", "b.csv"]:
        pump_file(tmp_path / name, 1000)
        marks = [{"first": 100, "last": 199, "label": "idle"}]
        server.call("PATCH", f"/v1/recordings/{server.upload(tmp_path / name)}", json={"marks": marks})
    server.stop()
    for file in ["1/files/a.csv", "2/document.json"]:
        (server.data / "recordings" / file).write_text("x\n1\n")
    page.goto(server.start().url + "/#recording/a.csv")
    expect(page.locator("#notices")).to_contain_text('copy of "a.csv" is damaged')
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open it again").click()
    chooser.value.set_files(tmp_path / "a.csv")
    expect(page.locator("#marks")).to_contain_text("idle100–199")
    settle(page)

    page.locator("#recordings a", has_text="b.csvdamaged").click()
    expect(page.locator("#notices")).to_contain_text("document.json is damaged")
    page.locator("#delete").click()
    page.get_by_role("button", name="Delete the recording").click()
    expect(page.locator("#recordings a")).to_have_count(1)
