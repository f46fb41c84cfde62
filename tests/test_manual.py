"""What the manual shows keeps working: its examples run as written, and do what it says.

The examples of Spark are run by bindings/python/tests/test_spark.py, and the rules for alerts by test_server_attention.py.
"""

import doctest
import re

import pandas as pd
import pytest
from manual import DOCS, FENCE, PAGES, ROOT, blocks, data_set_of, lay_out, run, script
from picturing import scene, write_folder, write_network, write_video
from serving import starmesh
from studying import Study

README = ROOT / "README.md"
DOCUMENTS = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md"), ROOT / "experiments/README.md", ROOT / "fuzz/README.md"])


def outline(text):
    """Without its numbers, which processors round differently, and the spaces that align them."""
    return " ".join(re.sub(r"\d[\d.,:]*\d|\d", "#", text).split())


@pytest.fixture
def walk(binary, tmp_path, request):
    """Runs a page's commands that need the named data set, or those that need none, and gives their output."""

    def walk(page, data_set=None, swap=None):
        commands = script(page, data_set)
        assert commands
        if data_set:
            lay_out(tmp_path, request.getfixturevalue("data"), data_set)
        if swap:
            assert swap[0] in commands
            commands = commands.replace(*swap)
        output = run(commands, binary, tmp_path)
        for shown in [] if data_set else blocks(page, "text"):
            assert outline(shown) in outline(output)
        return output

    return walk


def test_no_commands_go_untested():
    found = {(page, data_set_of(code)) for page in PAGES for code in blocks(page, "sh")}
    tested = {"_".join(filter(None, names)) for names in found}
    assert {name for name in tested if f"test_{name}" not in globals()} == set()


def test_the_readme_finds_every_syllable_of_its_song(binary, tmp_path):
    (_, command), (_, shown), *_ = FENCE.findall(README.read_text())
    assert outline(shown) in outline(run("starmesh " + command.split(" -- ", 1)[1], binary, tmp_path))
    found = pd.read_csv(tmp_path / "syllables.csv")
    truth = pd.read_csv(ROOT / "examples/song-truth.txt", sep="\t", names=["start", "end", "class"])
    assert list(found["class"]) == list(truth["class"])
    assert (found[["start", "end"]] - truth[["start", "end"]]).abs().max(axis=None) < 0.025


def test_recordings(walk, tmp_path):
    walk("recordings")
    assert len((tmp_path / "found.txt").read_text().splitlines()) == 96
    (tmp_path / "truth.csv").write_text(starmesh("generate", "sensor", "--rows", 20000, "--truth").stdout)
    assert (pd.read_csv(tmp_path / "answers.csv").prediction == pd.read_csv(tmp_path / "truth.csv").truth).mean() > 0.95


def test_recordings_mitdb(walk, tmp_path):
    walk("recordings", "mitdb")
    beats = pd.read_csv(tmp_path / "beats.csv")
    assert (
        beats["sample"].is_monotonic_increasing and beats.time.iloc[-1] > 1800 and (beats.basis == "given").sum() == 9
    )
    truth = starmesh("label", tmp_path / "mitdb/118", "--beats", "--method", "lolp").stdout.splitlines()[1:]
    assert (beats.prediction == [line.split(",")[-3] for line in truth]).mean() > 0.98


def test_page(walk):
    assert "song.wav" in walk("page")


def test_studies_mice(walk, data, tmp_path):
    output = walk("studies", "mice")
    budget = pd.read_csv(tmp_path / "budget.csv")
    shares = budget[budget.bin_start.isna()].set_index(["key", "class"]).share
    for mouse in "adult_7678", "young_7100", "young_8296":
        truth = pd.read_csv(data / f"natural/mousepose/{mouse}.csv.gz").label.value_counts(normalize=True)
        assert abs(shares[mouse] - truth)[["rearing", "walking"]].max() < 0.1
    assert (tmp_path / "again.tsv").read_text() == (tmp_path / "found/young_8296.tsv").read_text()
    assert float(re.search(r"F1 of rows ([\d.]+)", output)[1]) > 60


def test_streams(walk, label, tmp_path):
    output = walk("streams")
    live = pd.read_csv(tmp_path / "answers.csv")[1550:]
    assert (live.prediction == live.truth).mean() > 0.93
    days = [pd.read_csv(tmp_path / f"{day}-answers.csv", dtype=str, na_filter=False) for day in ["monday", "tuesday"]]
    assert pd.concat(days, ignore_index=True).equals(label(tmp_path / "pump.csv", "--window", 64))
    assert re.findall(r"^\d,b,(\w*)", output, re.MULTILINE) == ["run", "rest"] * 2
    marks = pd.read_csv(tmp_path / "marks.csv")
    assert len(marks) == 5 and set(marks.label) == {"idle", "running", "cavitating"}


def test_alarms(walk, tmp_path):
    walk("alarms")
    answers = pd.read_csv(tmp_path / "answers.csv")[850:]
    alarms = pd.read_csv(tmp_path / "events.csv").dropna(subset="end").query("`class` == 'new'")
    assert len(alarms) == 3 and alarms.reasons.str.startswith("vibration varies more").all()
    assert (answers.prediction == answers.truth.replace("cavitating", "new")).mean() > 0.85
    assert starmesh("labels", "list", tmp_path / "pump.state").stdout.count("cavitating") == 3


def test_alarms_skab(walk, tmp_path):
    walk("alarms", "skab")
    alarms = pd.read_csv(tmp_path / "alarms.csv").dropna(subset="end")
    faults = pd.read_csv(tmp_path / "live.csv").query("anomaly == 1").row
    overlaps = [faults.between(alarm.start_row, alarm.end_row).any() for alarm in alarms.itertuples()]
    assert set(alarms["class"]) == {"fault"}
    assert sum(overlaps) >= 12 and len(alarms) <= 16


def test_tables(walk, tmp_path):
    # A tiny network takes the place of the real weights, which test_embed.py tries.
    write_network(tmp_path / "network")
    write_folder(tmp_path / "photos", 5)
    write_video(tmp_path / "yard.mp4", [scene("ball" if at < 20 else "tent", at) for at in range(40)], 2, "-q:v", "2")
    (tmp_path / "yard.csv").write_text("start_time,end_time,label\n0,2,ball\n10,12,tent\n")
    walk("tables", swap=("--embed resnet18", "--embed ./network"))
    assert all(row.prediction in row.file for row in pd.read_csv(tmp_path / "answers.csv").itertuples())
    assert list(pd.read_csv(tmp_path / "events.csv").dropna(subset="end")["class"]) == ["ball", "tent"]


def test_marks(walk, tmp_path):
    walk("marks")
    assert set(pd.read_csv(tmp_path / "bouts.csv").track) == {"motor", "noise"}


def test_input(walk):
    assert "cavitating" in walk("input")


def test_cli(walk, tmp_path):
    output = walk("cli")
    auto, majority = (
        float(re.search(rf"^  {name} +([\d.]+)", output, re.MULTILINE)[1]) for name in ["auto", "majority"]
    )
    assert auto > 2 * majority and "<svg" in (tmp_path / "sensor.html").read_text()


def test_server(walk, broker):
    output = walk("server", swap=("localhost:1883", f"127.0.0.1:{broker.port}"))
    assert '"row":3,"prediction":"running"' in output and ",pumping," in output


@pytest.mark.parametrize("path", [path for path in DOCUMENTS if ">>>" in path.read_text()], ids=lambda path: path.name)
def test_python(path, binary, tmp_path, monkeypatch):
    study = Study(binary, tmp_path)
    for key in "m1", "m2":
        study.table(key)
    study.mark("m1")
    (tmp_path / "data").rename(tmp_path / "motors")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    results = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


def test_every_flag_that_is_shown_exists():
    commands = re.findall(r"^  (\w+)  ", starmesh("--help").stdout, re.MULTILINE)
    known = "".join(starmesh(command, "--help").stdout for command in commands)
    flags = lambda text: set(re.findall(r"(?<![\w!-])--[a-z][a-z-]*", text))
    for path in [README, *(DOCS / f"{page}.md" for page in PAGES if page != "benchmarks")]:
        own = re.sub(r"cargo .*?( -- |`|\n)", "", path.read_text())
        assert flags(own) - flags(known) == set(), path.name


def anchors(path):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", path.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(path):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", path.read_text()):
        yield (path.parent / file).resolve() if file else path, anchor


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_resolve(path):
    broken = [(to, anchor) for to, anchor in links(path) if not to.exists() or (anchor and anchor not in anchors(to))]
    assert not broken


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(DOCS.glob("*.md")) <= {to for to, _ in links(README)}
    assert set(DOCS.glob("img/*")) <= {to for path in DOCUMENTS for to, _ in links(path)}


def test_the_source_names_only_pages_that_exist():
    sources = [*ROOT.glob("crates/*/src/**/*.rs"), *ROOT.glob("experiments/**/*.py")]
    named = {name for path in sources for name in re.findall(r"\bdocs/[\w-]+\.md", path.read_text())}
    assert {name for name in named if not (ROOT / name).exists()} == set()
