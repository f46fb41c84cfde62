"""Being told which of many streams to look at, and naming its new states, in headless Chromium."""

import re
import time

from brokering import subscribed
from browsing import ANSWERS, assert_accessible, pixel
from playwright.sync_api import expect
from serving import plant, wait_for

KNOWN = plant(100, label="pumping") + plant(100, 1)


def test_among_200_streams_the_one_in_alarm_is_on_top_within_two_seconds_and_after_a_restart(page, serve, broker):
    server = subscribed(serve(*broker.flags, "line/#", "--unknown", "unknown", "--hold", 5))
    for number in range(40):
        broker.publish(f"line/{number}", KNOWN)
    for number in range(160):
        server.create(f"pump {number}", unknown="unknown", hold=5)
        server.send(KNOWN, f"pump {number}")
    wait_for(lambda: [stream["rows"] for stream in server.listed().values()] == [len(KNOWN)] * 200)
    page.goto(server.url + "/#streams/")
    lines = page.locator("#board-streams li")
    expect(lines).to_have_count(200)
    held = lines.get_by_role("link", name="line/27", exact=True)
    held.focus()
    scrolled = page.evaluate("scrollY")

    start = time.monotonic()
    broker.publish("line/27", plant(200, 2, pressure=20))
    expect(lines.first).to_contain_text("line/27Alarm", timeout=2000)
    print(f"on top after {time.monotonic() - start:.2f} s")
    expect(page.locator("#streams a").first).to_contain_text("line/27Alarm since")
    expect(held).to_be_focused()
    assert page.evaluate("scrollY") == scrolled > 0

    server.kill()
    server.start()
    page.goto(server.url)
    expect(lines.first).to_contain_text("line/27Alarm", timeout=2000)
    expect(lines.first.locator("figure").first).to_contain_text("pressurehigher")
    expect(lines.first.locator("figure").first).to_contain_text(re.compile(r"pumping(3\.9|4\.0).*(5\.9|6\.0)"))
    assert server.metric("starmesh_streams_loaded") == 0
    page.get_by_role("button", name="Acknowledge line/27").dblclick()
    expect(lines.first).to_contain_text("line/27Acknowledged")
    server.send(plant(200, 2, flow=-20), "pump 99")
    expect(lines.first).to_contain_text("pump 99Alarm")
    page.get_by_label("Filter the streams").fill("LINE/2")
    expect(lines.get_by_role("link")).to_have_text([f"line/{number}" for number in (27, 2, *range(20, 27), 28, 29)])
    page.set_viewport_size({"width": 390, "height": 800})
    assert_accessible(page)


def test_three_states_that_return_five_times_are_three_questions_and_a_name_relabels_all_five(page, server):
    shifts = [{"pressure": 20}, {"flow": -20}, {"current": 20}]
    server.create(input={"ranges": True}, hold=5, ask=0.001)
    server.send(plant(300, label="pumping") + plant(100, 1))
    page.goto(server.url)
    page.get_by_label("Watch for new states").check()
    wait_for(lambda: server.inspect()["config"].get("unknown"))
    for turn in range(15):
        server.send(plant(200, 2 * turn + 2, **shifts[turn % 3]) + plant(200, 2 * turn + 3))
    questions = page.locator("#states form")
    words = ["pressure higher", "flow lower", "current higher"]
    expect(questions.locator("p strong")).to_have_text([re.compile(f"^{own}") for own in words])
    expect(questions.get_by_role("button", name="Name all 5")).to_have_count(3)
    expect(questions.first.locator("figure").first).to_contain_text(re.compile(r"pumping(3\.9|4\.0).*(5\.9|6\.0)"))
    expect(page.locator("#events button", has_text="current higher")).to_have_count(5)
    stretches = server.call("GET", "/v1/streams/s/new_states")["new_states"][0]["stretches"]
    asked = server.call("GET", "/page/streams/s/status")["asked"]
    assert not any(own["first"] <= question["row"] <= own["last"] for own in stretches for question in asked)

    assert stretches[0]["last"] < server.inspect()["oldest_kept"]
    questions.first.get_by_label("Later stretch").click()
    expect(page.locator("#hint")).to_contain_text("Type its name, for its 5 stretches")
    page.get_by_label("Previous stretch of this state").click()
    expect(questions.first).to_contain_text("5 of 5")
    page.get_by_role("button", name="All", exact=True).click()
    page.keyboard.press("Escape")
    page.mouse.move(0, 0)

    def colours():
        """Of the answers, in the middle of each stretch of the first state and then in one of the second."""
        return [pixel(page, row / 6400, ANSWERS + 2) for row in (500, 1700, 2900, 4100, 5300, 900)]

    questions.first.get_by_label("Name of the new state").fill("blocked")
    page.keyboard.press("Enter")
    named = page.locator("#events button", has_text="blocked")
    expect(questions).to_have_count(2)
    expect(page.locator("#marks button", has_text="blocked")).to_have_count(5)
    wait_for(lambda: len(set((now := colours())[:5])) == 1 and now[0] != now[5] and now[0][0] > 200 > now[0][2])
    page.keyboard.press("Control+z")
    expect(questions).to_have_count(3)
    expect(named).to_have_count(0)
    page.keyboard.press("Control+Shift+z")
    expect(questions).to_have_count(2)
    questions.first.get_by_role("button", name="Dismiss").click()
    page.get_by_role("button", name="Dismiss it").click()
    expect(questions).to_have_count(1)

    server.kill()
    server.start()
    page.reload()
    expect(questions).to_have_count(1)
    expect(named).to_have_count(5)
    assert server.send(plant(200, 99, pressure=20))[-1]["prediction"] == "blocked"
    assert_accessible(page)
