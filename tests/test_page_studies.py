"""A study in the page: its list, its tracks, what it exports, and what becomes of marks as the folder changes."""

import re
import shlex
from urllib.parse import quote

import pandas as pd
import pytest
from browsing import MARKS, download, drag, enter, next_check, place, settle, table
from playwright.sync_api import expect
from serving import Server, annotating, wait_for
from studying import Study, bouts

HTTP = Server.session()
TRACK_PITCH = 60


@pytest.fixture
def study(binary, tmp_path):
    study = Study(binary, tmp_path)
    study.table("m1")
    study.table("m2", edit=lambda table: table[["time", "z", "x", "y"]])
    study.table("day 2/m10")
    study.table("dead", edit=lambda table: table.assign(y=0.0))
    return study


def api(url, key, name="data"):
    return f"{url.split('#')[0]}v1/recordings/{quote(f'{name}/{key}', safe='')}"


def marks_of(url, *names):
    return HTTP.get(api(url, *names)).json()["marks"]


def line(page, key):
    return page.locator("#study-files tr", has=page.get_by_role("link", name=key, exact=True))


def assert_the_command_repeats(page, study):
    names = {"Events": "events.csv", "Summary": "summary.csv", "Report": "report.html"}
    results = {name: download(page, title).read_text() for title, name in names.items()}
    download(page, "Marks").replace(study.folder / "data-marks.csv")
    study.run(*shlex.split(page.locator("#command").text_content(), comments=True)[1:])
    for name, text in results.items():
        assert text == (study.folder / f"data-{name}").read_text()


def test_marks_on_one_file_teach_all_and_the_command_repeats_the_results(any_page, study):
    page = any_page
    with annotating(study.folder, "data") as url:
        page.goto(url)
        expect(page.locator("#study-files a")).to_have_text(["day 2/m10", "dead", "m1", "m2"])
        page.get_by_role("link", name="m1", exact=True).click()
        expect(page.locator("#hint")).to_contain_text("Start here")
        rows = len(study.truths["m1"])
        for start, stop, label in bouts(study.truths["m1"]).head(6).itertuples(index=False):
            drag(page, (start + 1) / rows, (stop - 1) / rows)
            enter(page, label)
        expect(page.locator("#marks > button")).to_have_count(6)

        page.get_by_role("button", name="Next file").click()
        expect(page.locator("#name")).to_have_text("m2")
        expect(page.locator("#classes button")).to_have_text(["groom", "rest", "walk"])
        settle(page)
        answers = pd.DataFrame(table(download(page, "File with answers").read_text()))
        assert (answers.prediction == study.truths["m2"]).mean() > 0.9
        page.get_by_role("button", name="Edit classes").click()
        page.get_by_label("Name of walk").fill("run")
        page.get_by_role("button", name="Done").click()
        wait_for(lambda: {own["label"] for own in marks_of(url, "m1")} == {"groom", "rest", "run"})

        page.locator("#parent").click()
        page.reload()
        settle(page)
        expect(line(page, "dead")).to_contain_text("y never changes")
        page.get_by_role("button", name="Unlike the marks").click()
        expect(page.locator("#study-files a").first).to_have_text("dead")
        colours = """(canvas) => {
            const { data } = canvas.getContext("2d").getImageData(0, 10, canvas.width, 1);
            return new Set(new Uint32Array(data.buffer)).size;
        }"""
        assert line(page, "m2").locator("canvas").evaluate(colours) >= 3
        assert_the_command_repeats(page, study)


def test_tracks_open_as_lanes_and_checks_go_from_file_to_file(any_page, study):
    page, marks = any_page, study.marks("m1")
    tiers = [
        marks.assign(track="act"),
        marks.assign(track="pose", label=marks.label.replace({"groom": "rest"}) + "ing"),
    ]
    pd.concat(tiers).to_csv(study.path("marks.csv"), index=False)
    with annotating(study.folder, "data", "--labels", "marks.csv") as url:
        page.goto(url)
        page.get_by_role("link", name="m2", exact=True).click()
        settle(page)
        expect(page.get_by_label("Track", exact=True)).to_have_value("act")
        page.mouse.click(*place(page, 0.5, MARKS + TRACK_PITCH))
        expect(page.locator("#classes button")).to_have_text(["resting", "walking"])
        drag(page, 0.1, 0.2, 200)
        enter(page, "resting")
        wait_for(lambda: [own["track"] for own in marks_of(url, "m2")] == ["pose"])
        page.reload()
        expect(page.get_by_label("Track", exact=True)).to_have_value("pose")

        page.get_by_role("button", name="Add a track").click()
        enter(page, "noise")
        expect(page.locator("#hint")).to_contain_text("Start here")
        page.get_by_label("Track", exact=True).select_option("act")
        settle(page)
        assert_the_command_repeats(page, study)

        page.get_by_role("button", name="Check random stretches").click()
        seen = []
        for made in range(1, 4):
            next_check(page, seen)
            page.keyboard.press("Enter")
            expect(page.locator("#accuracy")).to_contain_text(re.compile(f"{made} checks? so far"))
        checked = [key for key in study.truths if HTTP.get(api(url, key)).json()["checks"]]
        assert sorted(checked) == ["day 2/m10", "dead", "m2"]


def test_marks_follow_what_a_file_holds_as_the_folder_changes(study):
    study.mark("m1", "m2")
    with annotating(study.folder, "data", "--labels", "marks", "--background", "rest") as url:
        before = {key: marks_of(url, key) for key in ["m1", "m2"]}
        assert [own["first"] for own in before["m1"]] == list(bouts(study.truths["m1"]).start)

    original = study.path("data/m2.csv").read_bytes()
    study.table("m2", noise=0.4)
    study.path("data/m1.csv").rename(study.path("data/first.csv"))
    study.path("data/dead.csv").unlink()
    study.table("new")

    def listed(url):
        files = HTTP.get(url.replace("#study", "page/studies")).json()["files"]
        return {file["key"]: file["marks"] for file in files}

    with annotating(study.folder, "data") as url:
        assert listed(url) == {"day 2/m10": 0, "first": len(before["m1"]), "m2": 0, "new": 0}
        assert marks_of(url, "m2") == before["m2"]
        assert HTTP.get(api(url, "new")).json()["background"] == "rest"
        study.table("new", noise=0.1)
        assert "has changed" in HTTP.get(api(url, "new") + "/downloads/summary").json()["error"]

    study.path("data/m2.csv").write_bytes(original)
    study.table("new")
    study.path("data").rename(study.path("moved/data"))
    with annotating(study.folder, "moved/data") as url:
        assert listed(url)["m2"] == len(before["m2"])
        # The old folder may only be unplugged, so its study keeps its marks too.
        assert marks_of(url, "m2") == marks_of(url, "m2", "data (2)") == before["m2"]
        study.path("page.state").write_bytes(HTTP.get(api(url, "new", "data (2)") + "/downloads/state").content)
    answers = study.propagate("moved/data/new.csv", "--from", "page.state")
    assert (answers.prediction == study.truths["new"]).mean() > 0.9


def test_a_file_that_comes_back_takes_what_was_settled_meanwhile(study):
    study.mark("day 2/m10", "m1")
    with annotating(study.folder, "data", "--labels", "marks"):
        pass
    study.path("data/day 2/m10.csv").rename(study.path("away.csv"))
    with annotating(study.folder, "data") as url:
        assert HTTP.patch(api(url, "m1"), json={"background": "rest", "input": {"ignore": ["z"]}}).ok
    study.path("away.csv").rename(study.path("data/day 2/m10.csv"))
    with annotating(study.folder, "data") as url:
        for key in study.truths:
            document = HTTP.get(api(url, key)).json()
            assert (document["background"], document["input"]["ignore"]) == ("rest", ["z"])
        assert marks_of(url, "day 2/m10")


def test_old_checks_give_no_figure_for_a_study_that_has_grown(study):
    study.mark("m1")
    accuracy = lambda url: HTTP.get(api(url, "m1").replace("v1/", "page/") + "/accuracy").json()
    with annotating(study.folder, "data", "--labels", "marks") as url:
        for _ in range(9):
            drawn = HTTP.get(api(url, "m1").replace("v1/", "page/") + "/check").json()
            key = drawn.pop("recording").removeprefix("data/")
            check = {"check": drawn.pop("number"), "label": study.truths[key][drawn["first"]], **drawn}
            checks = [*HTTP.get(api(url, key)).json()["checks"], check]
            assert HTTP.patch(api(url, key), json={"checks": checks}).ok
        assert accuracy(url)["counted"] == 9 and accuracy(url)["figures"]
    for number in range(12):
        study.table(f"new {number}", rounds=1)
    with annotating(study.folder, "data") as url:
        assert accuracy(url)["figures"] is None
