"""Being told which of many streams to look at, and naming its new states, in headless Chromium."""

import re
import time

from brokering import subscribed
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
    expect(lines.first.locator("figure .stretch").last).to_contain_text(re.compile(r"(5\.9|6\.0)\d ± 0\.[01]"))
    assert server.metric("starmesh_streams_loaded") == 0
    page.get_by_role("button", name="Acknowledge line/27").dblclick()
    expect(lines.first).to_contain_text("line/27Acknowledged")
    server.send(plant(200, 2, flow=-20), "pump 99")
    expect(lines.first).to_contain_text("pump 99Alarm")
    page.get_by_label("Filter the streams").fill("LINE/2")
    expect(lines.get_by_role("link")).to_have_text([f"line/{number}" for number in (27, 2, *range(20, 27), 28, 29)])
