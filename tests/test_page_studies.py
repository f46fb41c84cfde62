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


def api(url, key):
    return f"{url.split('#')[0]}v1/recordings/{quote(f'data/{key}', safe='')}"


def marks_of(url, key):
    return HTTP.get(api(url, key)).json()["marks"]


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
        study.path("page.state").write_bytes(HTTP.get(api(url, "m2") + "/downloads/state").content)
    answers = study.propagate("moved/data/new.csv", "--from", "page.state")
    assert (answers.prediction == study.truths["new"]).mean() > 0.9
