"""Watching and labelling a live stream in the page, in headless Chromium."""

import random
import re
import signal

from browsing import ANSWERS, drag, enter, mark, pixel, rows_in_view, select
from playwright.sync_api import expect
from serving import plant, sensor, wait_for


def unlabelled_pump(count):
    rows, truth = sensor(count)
    return [row | {"label": None} for row in rows], truth


def labels_of(server):
    listed = server.call("GET", "/v1/streams/s/labels")["labels"]
    return sorted((label["first"], label["last"], label["label"]) for label in listed)


def test_marks_change_later_answers_and_agreement_counts_each_row_once(page, server):
    rows, truth = unlabelled_pump(1000)
    assert (truth[100], truth[500], truth[750]) == ("idle", "pumping", "pumping")
    server.create(window=64, hop=4)
    server.send(rows[:780])
    page.goto(server.url)
    expect(page.locator("#hint")).to_contain_text("Start here")
    drag(page, 100 / 780, 300 / 780)
    enter(page, "idle")
    expect(page.locator("#classes")).to_contain_text("idle")
    mark(page, 480, 700, "pumping")
    server.send(rows[500:700] + rows[100:300])
    expect(page.locator("#now")).to_have_text("idle")
    wait_for(lambda: len({pixel(page, row / 1180, ANSWERS) for row in (50, 950, 1150)}) == 3)

    before = labels_of(server)
    mark(page, 1080, 1179, "pumping")
    expect(page.locator("#accuracy")).to_contain_text(re.compile("^0%of 100 rows in 1 mark"))
    mark(page, 1080, 1179, "idle")
    expect(page.locator("#accuracy")).to_contain_text("100%of 100 rows in 1 mark")
    page.locator("#marks button").last.click()
    page.get_by_label("First row").fill("1100")
    page.get_by_role("button", name="Move the mark here").click()
    wait_for(lambda: labels_of(server) == [*before, (1100, 1179, "idle")])

    page.get_by_role("button", name="Edit classes").click()
    page.get_by_label("Name of idle").fill("at rest")
    enter(page)
    expect(page.locator("#now")).to_have_text("at rest")
    page.get_by_role("button", name="Done").click()
    for _ in range(4):
        page.keyboard.press("Control+z")
    wait_for(lambda: labels_of(server) == before)


def test_a_slip_is_flagged_however_far_from_the_view_and_can_be_taken_back(page, server):
    noise = random.Random(0)
    rows = [{"x": noise.gauss(8 * (row % 2), 1), "y": noise.gauss(0, 1), "label": None} for row in range(4200)]
    for row in range(0, 4000, 15):
        rows[row]["label"] = "ab"[(row + (row == 3900)) % 2]
    server.create()
    server.send(rows)
    page.goto(server.url)
    flagged = page.locator("#marks button", has_text="the other marks do not predict it")
    expect(flagged).to_have_count(1)
    expect(flagged).to_contain_text("row 3,900")
    flagged.click()
    page.keyboard.press("Delete")
    expect(flagged).to_have_count(0)
    assert (3900, 3900, "b") not in labels_of(server)


def test_a_question_shows_its_row_in_context_and_a_double_click_answers_one(page, server):
    server.create(ask=0.02)
    rows = sensor(1500)[0]
    server.send(rows)
    asked = lambda: [question["row"] for question in server.call("GET", "/v1/streams/s/asked")["asked"]]
    before = asked()
    page.goto(server.url)
    expect(page.locator("#looks button")).to_have_count(len(before))
    # The oldest is from before the rows that are open to any label.
    assert before[0] < server.inspect()["oldest_kept"]
    page.locator("#looks button").last.click()
    expect(page.locator("#readout")).to_contain_text(f"pressure {rows[before[0]]['pressure']}")
    page.locator("#classes button").first.dblclick()
    expect(page.locator("#looks button")).to_have_count(len(before) - 1)
    assert asked() == before[1:]


def test_history_scrolls_back_after_a_restart_and_shows_what_is_too_old(page, server):
    server.create(method="tlp", tau=5)
    timed = lambda row: {"time": f"2024-03-01T{row // 3600:02}:{row // 60 % 60:02}:{row % 60:02}+02:00"}
    rows = [timed(row) | {"x": 9 * (row >= 300), "label": {0: "dry", 300: "leak"}.get(row)} for row in range(9000)]
    server.send(rows)
    server.kill()
    server.start()
    page.goto(server.url)
    expect(page.locator("#events button").first).to_contain_text("leaksince 2024-03-01 00:05:00 · from row 300")
    page.keyboard.press("Home")
    wait_for(lambda: rows_in_view(page)[0] < 10)
    select(page, 100, 200)
    expect(page.locator("#hint")).to_contain_text("Too old to label: this stream takes labels from row 8,000 on")
    expect(page.locator("#apply")).to_be_disabled()
    select(page, 7900, 8100)
    expect(page.locator("#hint")).to_contain_text("Only those from 8,000 on")
    enter(page, "leak")
    wait_for(lambda: labels_of(server)[-1] == (8000, 8100, "leak"))

    # Times are typed as in a recording, across a gap and while rows come.
    page.locator("#unit").select_option("Time")
    page.get_by_label("Start time").fill("02:29:50")
    server.send([timed(row) | {"x": 0} for row in range(20_000, 20_100)])
    expect(page.locator("#facts")).to_contain_text("9,100 rows")
    page.get_by_label("End time").fill("05:33:30")
    expect(page.locator("#hint")).to_contain_text("Rows 8,990 to 9,009.")


def test_a_class_of_dots_can_go_and_old_questions_can_be_answered_or_dismissed(page, server):
    server.create(ask=0.05)
    server.send(plant(20, label=".") + plant(20, 1, "..", flow=2) + plant(5500, 2, flow=1))
    page.goto(server.url)
    looks = page.locator("#looks button")
    expect(looks).to_have_count(len(server.call("GET", "/v1/streams/s/asked")["asked"]))
    assert looks.count() > 50
    looks.last.click()
    expect(page.locator("#hint")).to_contain_text(re.compile(r"Perhaps “\.+”, [1-9]\d+% sure"))
    page.get_by_role("button", name="Dismiss all").click()
    page.get_by_role("button", name="Dismiss them").click()
    expect(looks).to_have_count(0)
    page.get_by_role("button", name="Edit classes").click()
    page.get_by_label("Name of .", exact=True).fill("low")
    page.get_by_label("Remove ..").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.locator("#classes")).to_have_text("low")


def test_a_frozen_server_a_remade_stream_and_a_wrong_address_are_said_plainly(page, server):
    server.create()
    server.send([{"x": 0, "label": "old"}] * 3)
    page.goto(server.url + "/#z")
    expect(page.locator("#notices")).to_have_text("There is no stream named “z”.")
    expect(page.locator("#work")).to_be_hidden()
    page.get_by_role("link", name="s 3 rows").click()
    expect(page.locator("#classes")).to_have_text("old")

    server.process.send_signal(signal.SIGSTOP)
    expect(page.locator("#offline")).to_contain_text("The server is not answering. What you see is from")
    server.process.send_signal(signal.SIGCONT)
    expect(page.locator("#offline")).to_be_hidden()

    server.request("DELETE", "/v1/streams/s")
    server.create()
    server.send([{"y": 0, "label": "new"}] * 5)
    expect(page.locator("#notices")).to_contain_text("replaced by another of the same name")
    expect(page.locator("#classes")).to_have_text("new")
    server.request("DELETE", "/v1/streams/s")
    expect(page.locator("#notices")).to_contain_text("has been deleted")
    expect(page.locator("#work")).to_be_hidden()


def test_the_demo_can_be_labelled_by_keyboard_behind_a_token(page, serve):
    server = serve("--demo", env={"STARMESH_TOKEN": "0123456789abcdef"})
    page.goto(server.url + "/#demo%20pump")
    page.get_by_label("Token", exact=True).fill("0123456789abcdef")
    enter(page)
    expect(page.locator("#hint")).to_contain_text("Start here")
    for _ in range(4):
        page.keyboard.press("Shift+ArrowLeft")
    enter(page, "first")
    expect(page.locator("#now")).to_have_text("first")
    page.get_by_role("link", name="demo pump, watched").click()
    expect(page.locator("#states figure").first).to_contain_text("pressure")


def test_the_demo_has_an_event_for_each_change_of_state_and_no_other(page, serve, server):
    demo = serve("--demo")
    config = wait_for(lambda: demo.request("GET", "/v1/streams/demo pump").json().get("config"))
    demo.kill()
    server.create(**config)
    rows, truth = unlabelled_pump(7500)
    server.send(rows[:1500])
    for name in dict.fromkeys(truth):
        first = truth.index(name) + 40
        server.call("POST", "/v1/streams/s/labels", json={"first": first, "last": first + 220, "label": name})
    server.send(rows[1500:])
    page.goto(server.url)
    states = [name for row, name in enumerate(truth[:-100]) if row == 1500 or row > 1500 and name != truth[row - 1]]
    expect(page.locator("#events .clip")).to_have_text(states[::-1])
