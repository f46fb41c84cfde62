"""Naming the states that are found in a recording or a study, in headless Chromium."""

from urllib.parse import quote

from browsing import ANSWERS, place, pump_file, settle
from playwright.sync_api import expect
from serving import annotating
from studying import Study


def name(state, text):
    state.get_by_label("Name of the new state").fill(text)
    state.get_by_label("Name of the new state").press("Enter")


def test_a_found_state_is_looked_at_named_in_one_step_and_undone(page, server, tmp_path):
    truth = pump_file(tmp_path / "pump.csv", 6000)
    page.goto(f"{server.url}/#recording/{server.upload(tmp_path / 'pump.csv')}")
    states = page.locator("#found .state")
    expect(states).to_have_count(3)
    page.mouse.click(*place(page, 0.02, ANSWERS))
    expect(page.get_by_label("First row")).to_have_value("0")

    idle = states.filter(has_text="current lower")
    idle.get_by_label("Later stretch").click()
    expect(idle).to_contain_text("2 of")
    assert truth[int(page.get_by_label("First row").input_value()) + 50] == "idle"
    name(idle, "idle")
    settle(page)
    expect(states).to_have_count(2)
    marks = server.call("GET", "/v1/recordings/pump.csv")["marks"]
    assert len(marks) > 1 and {truth[(mark["first"] + mark["last"]) // 2] for mark in marks} == {"idle"}
    expect(states.first).to_contain_text("nearest to “idle”")

    page.get_by_role("button", name="Undo").click()
    expect(states).to_have_count(3)
    assert server.call("GET", "/v1/recordings/pump.csv")["marks"] == []
    states.first.get_by_role("button", name="Dismiss").click()
    expect(states).to_have_count(2)
    page.reload()
    expect(states).to_have_count(2)


def test_a_state_that_is_named_in_one_file_of_a_study_is_not_offered_in_the_next(page, binary, tmp_path):
    study = Study(binary, tmp_path)
    for key in ("m1", "m2"):
        study.table(key, edit=lambda table: table.loc[table.index.repeat(4)].assign(time=lambda own: range(len(own))))
    with annotating(tmp_path, "data") as url:
        page.goto(f"{url.split('#')[0]}#recording/{quote('data/m1', safe='')}")
        states = page.locator("#found .state")
        expect(states).to_have_count(3)
        name(states.first, "first")
        settle(page)
        page.goto(f"{url.split('#')[0]}#recording/{quote('data/m2', safe='')}")
        expect(page.locator("#found-count")).to_have_text("2")
