"""Background, review, checks, proposals, flags and typed ends, in both browsers."""

import re
import shlex

import numpy as np
import pytest
from browsing import SIGNAL, download, enter, mark, next_check, place, select, settle, table
from playwright.sync_api import expect
from serving import starmesh, wait_for
from studying import bouts

RATE, LENGTH = 50, 30
URL = "/v1/recordings/calls.csv"


class Calls:
    """Two kinds of brief call in a quiet background, with a store and a page."""

    def __init__(self, page, server, folder):
        rng = np.random.default_rng(0)
        kinds = [kind for call in ["high", "low"] * 12 for kind in ["quiet", call]] + ["quiet"]
        self.truth = np.repeat(kinds, [rng.integers(60, 120) if kind == "quiet" else LENGTH for kind in kinds])
        levels = np.select([self.truth == "high", self.truth == "low"], [3, -3]) + rng.normal(0, 0.5, len(self.truth))
        (folder / "calls.csv").write_text("x\n" + "".join(f"{level:.3f}\n" for level in levels))
        self.page, self.server, self.folder = page, server, folder
        self.bouts = [
            {"first": int(start), "last": int(stop) - 1, "label": str(label)}
            for start, stop, label in bouts(self.truth).itertuples(index=False)
        ]
        self.calls = [bout for bout in self.bouts if bout["label"] != "quiet"]
        server.upload(folder / "calls.csv")

    def open(self, **change):
        self.server.call("PATCH", URL, json=change)
        self.page.goto(f"{self.server.url}/#recording/calls.csv")
        expect(self.page.locator("#work")).to_be_visible()
        if change.get("marks"):
            settle(self.page)

    def stored(self, field="marks"):
        return self.server.call("GET", URL)[field]

    def answers(self):
        rows = table(self.server.request("GET", f"{URL}/downloads/answers").text)
        return np.array([row["prediction"] for row in rows])

    def selection(self):
        read = "['first', 'last'].map((end) => document.getElementById(end).value)"
        return tuple(map(int, wait_for(lambda: all(ends := self.page.evaluate(read)) and ends)))


@pytest.fixture
def calls(any_page, server, tmp_path):
    return Calls(any_page, server, tmp_path)


def test_with_a_background_only_events_are_marked_and_a_stretch_is_declared_reviewed(calls):
    page = calls.page
    calls.open(marks=calls.calls[:4])
    assert "quiet" not in calls.answers()
    expect(page.locator("#accuracy")).not_to_contain_text("%")
    page.get_by_role("button", name="Name a background").click()
    enter(page, "quiet")
    expect(page.locator("#events")).to_contain_text("quiet")
    assert np.mean(calls.answers() == calls.truth) > 0.9

    fifth = calls.calls[4]
    select(page, 0, fifth["last"] + 20)
    enter(page, "quiet")
    expect(page.get_by_role("dialog")).to_contain_text("4 marks of other classes")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.get_by_role("button", name="Reviewed").click()
    expect(page.get_by_role("dialog")).to_contain_text("found, and not marked")
    page.get_by_role("button", name="Accept them").click()
    expect(page.locator("#toast")).to_contain_text("reviewed")
    marks = calls.stored()
    assert [own["first"] for own in marks] == [0, *(own["last"] + 1 for own in marks[:-1])]
    assert [own["label"] for own in marks] == [bout["label"] for bout in calls.bouts[:11]]

    page.reload()
    settle(page)
    expect(page.locator("#background")).to_have_text("Background: quiet")
    results = {name: download(page, name.title()).read_text() for name in ["events", "summary", "marks"]}
    (calls.folder / "calls-marks.csv").write_text(results.pop("marks"))
    command = shlex.split(page.locator("#command").text_content(), comments=True)
    assert starmesh(*command[1:], cwd=calls.folder).returncode == 0
    assert results == {name: (calls.folder / f"calls-{name}.csv").read_text() for name in results}


def test_a_review_settles_each_bout_with_one_key_and_outlasts_a_reload(calls):
    page, before = calls.page, calls.calls[:4]
    calls.open(marks=before, background="quiet")
    found = table(calls.server.request("GET", f"{URL}/downloads/segments").text)
    unmarked = [row for row in found if row["class"] == "high" and int(row["start_row"]) > before[-1]["last"]]
    least_sure = min(unmarked, key=lambda row: float(row["confidence"]))
    page.get_by_role("button", name="Review high").click()
    expect(page.locator("#task-title")).to_contain_text(f"{len(unmarked)} to go")
    assert calls.selection() == (int(least_sure["start_row"]), int(least_sure["end_row"]))

    def press(*keys):
        shown = calls.selection()
        for key in keys:
            page.keyboard.press(key)
        wait_for(lambda: abs(calls.selection()[0] - shown[0]) > LENGTH)
        return shown

    def label_at(rows):
        return wait_for(lambda: [own["label"] for own in calls.stored() if (own["first"], own["last"]) == rows])

    assert label_at(press("Enter")) == ["high"]
    assert label_at(press("Delete")) == ["quiet"]
    relabelled = press("2")
    assert label_at(relabelled) == ["low"]
    page.keyboard.press("Control+z")
    wait_for(lambda: calls.selection() == relabelled)
    assert len(calls.stored()) == 6
    first, last = press("]", "}", "}", "Enter")
    step = round((last + 1 - first) / 20 + 1e-9)
    assert label_at((first + step, last + 2 * step)) == ["high"]
    press("Space")
    assert len(calls.stored()) == 7

    page.reload()
    expect(page.locator("#task-title")).to_contain_text("to go")
    page.keyboard.press("Escape")
    expect(page.locator("#task")).to_be_hidden()


def test_checks_give_the_only_figure_and_teach_nothing(calls):
    page = calls.page
    calls.open(marks=calls.calls[:4], background="quiet")
    answers = calls.answers()
    expect(page.locator("#accuracy")).to_contain_text("No figure yet")
    page.get_by_role("button", name="Check random stretches").click()
    seen = []
    for number in range(8):
        next_check(page, seen)
        # The user finds half of the stretches wholly wrong.
        if number % 2:
            enter(page, "wind")
            expect(page.locator("#toast")).to_contain_text("Corrected")
        page.keyboard.press("Enter")
        wait_for(lambda number=number: len({own["check"] for own in calls.stored("checks")}) == number + 1)
        if number == 3:
            expect(page.locator("#accuracy")).to_contain_text("4 checks so far")
            page.reload()

    said = np.full(len(answers), "", object)
    for own in calls.stored("checks"):
        said[own["first"] : own["last"] + 1] = own["label"]
    for own in calls.stored():
        said[own["first"] : own["last"] + 1] = ""
    expect(page.locator("#accuracy")).to_contain_text(
        f"It was {np.mean((said == answers)[said != '']):.0%} in 8 checks"
    )
    expect(page.locator("#accuracy")).to_contain_text(re.compile(r"\d+ to \d+%.*Go on marking"))
    page.get_by_label("Goal").select_option("60%")
    expect(page.locator("#accuracy")).to_contain_text("Check more")
    assert (calls.answers() == answers).all()

    next_check(page, seen)
    page.keyboard.press("Control+z")
    expect(page.locator("#task-title")).to_have_text(seen[-2][1])
    enter(page, "wind")
    expect(page.locator("#toast")).to_contain_text("Corrected")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Drop them").click()
    wrong = next(own for own in calls.stored("checks") if own["label"] == "wind")
    select(page, wrong["first"], wrong["first"])
    page.get_by_role("button", name="Forget 1 check").click()
    expect(page.locator("#accuracy")).to_contain_text("in 6 checks")


def test_a_proposal_is_dismissed_for_good_and_a_wrong_mark_is_flagged_in_sight(calls):
    page, slip = calls.page, calls.calls[9] | {"label": "high"}
    calls.open(marks=calls.calls[:8], background="quiet")
    first = page.locator("#looks .pair").first
    where = first.locator(".why").first.inner_text()
    first.get_by_title("Dismiss").dblclick()
    page.reload()
    expect(page.locator("#looks .pair").first).to_be_visible()
    expect(page.locator("#looks")).not_to_contain_text(where)
    expect(page.locator("#doubts")).to_be_empty()

    calls.server.call("PATCH", URL, json={"marks": [*calls.calls[:8], slip]})
    expect(page.locator("#doubts")).to_have_text("1 in doubt")
    flagged = page.locator("#marks > *").first
    expect(flagged).to_contain_text(re.compile(f"{slip['first']:,}–.*looks more like “low”"))
    flagged.get_by_title("It is right").click()
    expect(page.locator("#doubts")).to_be_empty()
    assert len(calls.stored()) == 9


def test_typed_ends_make_a_new_mark_or_say_what_is_wrong_in_rows_and_in_time(calls):
    page, hint = calls.page, calls.page.locator("#hint")
    calls.open()
    mark(page, 100, 200, "a")
    page.locator("#marks button").click()
    mark(page, 300, 400, "b")
    marks = calls.stored()
    assert [(own["first"], own["last"]) for own in marks] == [(100, 200), (300, 400)]

    def refused(labels, *cases):
        for *ends, cause in cases:
            for label, text in zip(labels, ends, strict=True):
                page.get_by_label(label).fill(text)
            expect(hint).to_contain_text(cause)
            page.get_by_label("Class of the selection").fill("c")
            page.keyboard.press("Enter")
        assert calls.stored() == marks

    rows = [("700", "600", "ends before"), ("600", "99999", "no row 99,999"), ("-5", "600", "no row “-5”")]
    refused(["First row", "Last row"], *rows, ("600.5", "700", "no row “600.5”"))

    calls.server.call("PATCH", URL, json={"input": {"rate": RATE}})
    expect(page.locator("#marks")).to_contain_text("0:02.00–0:04.02")
    refused(["Start time", "End time"], ("0:10", "9:00", "nothing at 9:00"), ("soon", "0:20", "not a time"))
    page.get_by_label("Start time").fill("0:10")
    page.get_by_label("End time").fill("12,5")
    page.get_by_label("Class of the selection").fill("c")
    page.keyboard.press("Enter")
    wait_for(lambda: calls.stored()[-1] == {"first": 500, "last": 624, "label": "c"})
    expect(page.locator("#events")).to_contain_text(re.compile(r"\d s, \d+%"))


def test_keys_wait_for_what_they_are_meant_for_and_banners_move_nothing(calls):
    page, held = calls.page, []
    calls.server.call("PATCH", URL, json={"marks": calls.calls[:2]})
    page.route("**/outline*", lambda route: held.append(route))
    page.goto(f"{calls.server.url}/#recording/calls.csv")
    expect(page.locator("#status")).to_contain_text("Reading")
    wait_for(lambda: page.evaluate("0") or held)
    # Nothing is accepted unseen, but a name is taken.
    for key in ["Space", "Enter", *"wind", "Enter"]:
        page.keyboard.press(key)
    held[0].continue_()
    expect(page.locator("#classes")).to_contain_text("wind")
    assert sorted(own["label"] for own in calls.stored()) == ["high", "low", "wind"]

    settle(page)
    before = place(page, 0.5, SIGNAL)
    (calls.folder / "marks.csv").write_text("start_row,end_row,label\n10,20,low\n999990,999999,low\n")
    page.locator("#labels-file").set_input_files(calls.folder / "marks.csv")
    expect(page.locator("#notices li")).to_be_visible()
    calls.server.kill()
    expect(page.locator("#offline")).to_contain_text("not answering")
    assert place(page, 0.5, SIGNAL) == before


def test_times_of_day_keep_their_date_and_a_gap_has_no_rows(any_page, server, tmp_path):
    page = any_page
    times = [f"2020-03-{day:02} {hour}:{minute:02}" for day in (9, 10, 11) for hour in (15, 16) for minute in range(60)]
    (tmp_path / "days.csv").write_text("time,x\n" + "".join(f"{time},{row % 7}\n" for row, time in enumerate(times)))
    page.goto(f"{server.url}/#recording/{server.upload(tmp_path / 'days.csv')}")
    page.get_by_label("Start time").fill("2020-03-10 19:00")
    page.get_by_label("End time").fill("22:00")
    expect(page.locator("#hint")).to_contain_text("no row lies between")
    page.get_by_label("Start time").fill("2020-03-09 16:30")
    page.get_by_label("Class of the selection").fill("late")
    page.keyboard.press("Enter")
    expect(page.locator("#marks")).to_contain_text("2020-03-09 16:30:00–17:00:00")
    assert server.call("GET", "/v1/recordings/days.csv")["marks"] == [{"first": 90, "last": 119, "label": "late"}]
