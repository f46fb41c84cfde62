"""Marking a recording in the page, in headless Chromium."""

import gzip
import re
import shlex

import numpy as np
import pytest
from browsing import (
    ANSWERS,
    MARKS,
    download,
    drag,
    enter,
    first_marks,
    mark,
    pixel,
    place,
    propagate,
    pump_file,
    rows_in_view,
    select,
    settle,
    table,
)
from PIL import Image
from playwright.sync_api import expect
from serving import starmesh, wait_for


def open_file(page, server, path):
    if page.url == "about:blank":
        page.goto(server.url)
    page.locator("#file").set_input_files(path)
    expect(page.locator("#name")).to_have_text(path.name)


@pytest.fixture
def pump(page, server, tmp_path):
    """The pump's true classes, with its file open in the page."""
    truth = pump_file(tmp_path / "pump.csv")
    page.goto(f"{server.url}/#recording/{server.upload(tmp_path / 'pump.csv')}")
    expect(page.locator("#hint")).to_contain_text("Start here")
    return truth


def marks_of(server, name="pump.csv"):
    return [tuple(mark.values()) for mark in server.call("GET", f"/v1/recordings/{name}")["marks"]]


def test_a_mark_of_each_state_labels_the_rest_as_propagate_does(page, server, pump, tmp_path):
    for own in first_marks(pump):
        drag(page, own["first"] / len(pump), own["last"] / len(pump))
        enter(page, own["label"])
        expect(page.locator("#classes")).to_contain_text(own["label"])
    settle(page)
    middles = [(own["first"] + 20) / len(pump) for own in first_marks(pump)]
    wait_for(lambda: len({pixel(page, share, ANSWERS) for share in middles}) == len(middles))

    server.kill()
    expect(page.locator("#offline")).to_contain_text("not answering")
    server.start()
    page.reload()
    settle(page)
    answers, marks, segments = (download(page, title) for title in ["File with answers", "Marks", "Events"])
    expected = propagate(tmp_path / "pump.csv", "--labels", marks, "--events", tmp_path / "events.csv")
    fields = lambda rows: [(row["prediction"], float(row["confidence"]), row["basis"]) for row in rows]
    assert fields(table(answers.read_text())) == fields(expected)
    assert segments.read_text() == (tmp_path / "events.csv").read_text()
    assert np.mean([row["prediction"] == name for row, name in zip(expected, pump, strict=True)]) > 0.9


def test_one_step_starts_a_live_stream(page, server, pump, tmp_path):
    server.call("PATCH", "/v1/recordings/pump.csv", json={"marks": first_marks(pump)})
    settle(page)
    page.get_by_role("button", name="Download", exact=True).click()
    page.get_by_role("button", name="Start", exact=True).click()
    expect(page.locator("#notices")).to_contain_text("Send it rows")
    rows = [{name: float(cell) for name, cell in row.items()} for row in table((tmp_path / "pump.csv").read_text())]
    live = server.send(rows, "pump")
    assert live[0]["row"] == 0
    assert np.mean([answer["prediction"] == name for answer, name in zip(live, pump, strict=True)]) > 0.8


def test_marks_and_classes_can_be_mended_and_every_step_undone(page, server, pump):
    states = [[]]

    def then(*marks):
        near = lambda: [(round(first, -1), round(last, -1), label) for first, last, label in marks_of(server)]
        wait_for(lambda: near() == list(marks))
        states.append(marks_of(server))

    mark(page, 300, 600, "idle")
    then((300, 600, "idle"))
    drag(page, 0.15, 0.25, MARKS)
    then((600, 900, "idle"))
    expect(page.locator("#hint")).to_contain_text("Marked “idle”")
    drag(page, 0.3, 0.4, MARKS)
    then((600, 1200, "idle"))
    expect(page.locator("#hint")).to_contain_text("Marked “idle”")
    page.keyboard.press("Escape")
    mark(page, 800, 1000, "<b>x</b>")
    then((600, 800, "idle"), (800, 1000, "<b>x</b>"), (1000, 1200, "idle"))
    page.locator("#marks button").last.click()
    enter(page, "rest")
    then((600, 800, "idle"), (800, 1000, "<b>x</b>"), (1000, 1200, "rest"))
    page.locator("#marks button").first.click()
    page.keyboard.press("Delete")
    then((800, 1000, "<b>x</b>"), (1000, 1200, "rest"))
    assert page.locator("b").count() == 0

    page.get_by_role("button", name="Edit classes").click()
    page.get_by_label("Name of <b>x</b>").fill("running")
    enter(page)
    then((800, 1000, "running"), (1000, 1200, "rest"))
    page.get_by_label("Name of rest").fill("running")
    enter(page)
    page.get_by_role("button", name="Merge").click()
    then((800, 1000, "running"), (1000, 1200, "running"))
    page.get_by_label("Remove running").click()
    then()
    page.get_by_role("button", name="Done").click()

    for key, wanted in [("Control+z", states[-2::-1]), ("Control+Shift+z", states[1:])]:
        for state in wanted:
            page.keyboard.press(key)
            wait_for(lambda state=state: marks_of(server) == state)


def test_a_name_is_taken_as_typed_and_a_near_twin_is_queried(page, server, pump):
    for place_, name in enumerate(["normal", "0", "1", "idle"]):
        mark(page, 100 * place_, 100 * place_ + 50, name)
    for first, typed, choice in [(400, "Idle", "Use “idle”"), (500, "nromal", "Use “normal”"), (600, "IDLE", "apart")]:
        select(page, first, first + 50)
        enter(page, typed)
        page.get_by_role("button", name=choice).click()
        expect(page.locator("#marks")).to_contain_text(f"{first}–")
    select(page, 700, 750)
    page.keyboard.type("n")
    page.keyboard.press("Tab")
    enter(page)
    select(page, 800, 850)
    enter(page, "NA")
    expect(page.locator("#toast")).to_contain_text("means unlabelled")
    expect(page.get_by_label("Class of the selection")).to_have_value("NA")
    assert [label for *_, label in marks_of(server)] == ["normal", "0", "1", "idle", "idle", "normal", "IDLE", "normal"]


def test_a_state_without_a_mark_is_proposed_as_unknown_with_reasons(page, pump):
    mark(page, 60, 300, "idle")
    expect(page.locator("#looks button").first).to_contain_text(re.compile("Unknown.*(vibration|pressure|current)"))
    page.keyboard.press("Space")
    expect(page.locator("#hint")).to_contain_text("Like no class")
    assert pump[int(page.get_by_label("First row").input_value())] != "idle"


def test_one_key_proposes_and_one_accepts(page, server, pump):
    server.call("PATCH", "/v1/recordings/pump.csv", json={"marks": first_marks(pump)})
    expect(page.locator("#marks button")).to_have_count(3)
    page.keyboard.press("Space")
    expect(page.locator("#apply")).to_contain_text("Accept")
    enter(page)
    expect(page.locator("#marks button")).to_have_count(4)
    assert all(pump[(start + end) // 2] == label for start, end, label in marks_of(server))


def test_a_long_file_shows_whole_with_its_spike_and_zooms_to_it(page, server, tmp_path):
    values = np.zeros(100_000)
    values[50_003] = 123.456789
    lines = [f"{1_700_000_000 + row},{value}\n" for row, value in enumerate(values)]
    (tmp_path / "long.csv").write_text("time,x\n" + "".join(lines))
    open_file(page, server, tmp_path / "long.csv")
    expect(page.locator("#facts")).to_contain_text("100,000 rows")
    wait_for(lambda: any(pixel(page, 0.5 + step / 2000, 110)[3] == 255 for step in range(-3, 4)))
    first, last = rows_in_view(page)
    assert (first < 500, last > 99_500) == (True, True)

    select(page, 50_003, 50_003)
    for _ in range(14):
        page.keyboard.press("ArrowUp")
    page.mouse.move(0, 0)
    expect(page.locator("#readout")).to_have_text("Row 50,003 · 2023-11-15 12:06:43 · x 123.456789")
    page.reload()
    expect(page.locator("#work")).to_be_visible()
    wait_for(
        lambda: page.mouse.move(*place(page, 0.4)) or page.locator("#readout").inner_text().startswith("Row 50,00")
    )


def test_the_status_is_true_while_answers_are_renewed(page, server, pump):
    held = []
    page.route("**/summary*", lambda route: held.append(route))
    mark(page, 100, 300, "idle")
    expect(page.locator("#status")).to_have_text("Renewing the answers…")
    held[0].continue_()
    settle(page)


def test_columns_that_look_like_classes_are_doubted_and_any_channel_is_drawn(page, server, tmp_path):
    values = np.random.default_rng(0).normal(size=(600, 10)).round(3)
    lines = [";".join([*map(str, row), f"{place_ // 400}.0"]) for place_, row in enumerate(values)]
    (tmp_path / "log.csv").write_text("\n".join([";".join([*"abcdefghij", "anomaly"]), *lines]))
    open_file(page, server, tmp_path / "log.csv")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("“anomaly” looks like classes")
    expect(dialog.get_by_label("anomaly")).not_to_be_checked()
    for name in "abcdefghij":
        dialog.get_by_label(name, exact=True).evaluate("(box) => box.click()")
    enter(page)
    expect(dialog).to_contain_text("Tick at least one channel")
    for name in "abcdefghij":
        dialog.get_by_label(name, exact=True).evaluate("(box) => box.click()")
    dialog.get_by_role("button", name="Read").click()
    expect(page.locator("#facts")).to_contain_text("10 channels")

    page.get_by_role("button", name="Channels").click()
    dialog.get_by_label("j", exact=True).check()
    page.keyboard.press("Escape")
    select(page, 7, 7)
    page.mouse.move(0, 0)
    expect(page.locator("#readout")).to_contain_text(f"j {values[7, 9]}")

    (tmp_path / "marks.csv").write_text("start_row,end_row,label\n10,90,fine\n450,550,fault\n")
    page.locator("#labels-file").set_input_files(tmp_path / "marks.csv")
    settle(page)
    answers = table(download(page, "File with answers").read_text(), delimiter=";")
    download(page, "Marks").replace(tmp_path / "log-marks.csv")
    command = shlex.split(page.locator("#command").text_content(), comments=True)
    expected = table(starmesh(*(word for word in command[1:] if word != "--no-rows"), cwd=tmp_path).stdout)
    assert [row["prediction"] for row in answers] == [row["prediction"] for row in expected]


def test_files_that_cannot_be_read_say_why_and_offer_a_way_on(page, server, tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "plot.png")
    rows = [f"{row / 7},{row / 3}" for row in range(3000)]
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress("\n".join(["x,y", *rows]).encode())[:-3000])
    (tmp_path / "slip.csv").write_text("\n".join(["x,y", *rows[:1500], "0.5,ERR", *rows[1500:]]))
    for name, cause in [("plot.png", "it is a PNG picture"), ("cut.csv.gz", "cut short"), ("slip.csv", "line 1502")]:
        open_file(page, server, tmp_path / name)
        expect(page.locator("#notices")).to_contain_text(cause)
        expect(page.locator("#notices")).not_to_contain_text(re.compile(r"input\.|--|ncoding|fetch|/"))
        expect(page.get_by_role("button", name="Open another file")).to_be_visible()
    page.get_by_role("button", name="Skip bad rows").click()
    expect(page.locator("#facts")).to_contain_text("3,001 rows")


def test_the_dialog_mends_a_file_that_needs_options_and_its_own_labels_become_marks(page, server, tmp_path):
    rows = ["x\ty\tstate", "bar\tmm\tcode", "1,250\t7\t1", "9,250\t7\t2", "1,300\t7\t0", "9,300\t7\t0"]
    (tmp_path / "comma.tsv").write_text("\n".join(rows))
    open_file(page, server, tmp_path / "comma.tsv")
    page.get_by_role("button", name="Change how it is read").click()
    page.get_by_label("Units row").check()
    page.get_by_label("Decimal mark").select_option("comma")
    page.get_by_label("Label column").fill("state")
    page.get_by_label("Unlabelled").fill("0")
    enter(page)
    expect(page.locator("#facts")).to_contain_text("4 rows · 2 channels")
    expect(page.locator("#marks button")).to_have_text(["1row 0", "2row 1"])
