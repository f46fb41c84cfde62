"""What `label --state` keeps through kills, rivals, full disks and readers that stall."""

import json
import os
import random
import resource
import signal
import subprocess
import time

import pytest
from serving import starmesh, wait_for
from starmesh import Model

KILLS = int(os.environ.get("STARMESH_KILLS", "5"))
CHEAP = ["--method", "tlp", "--tau", "5", "--sigma", "2"]
HEADER = "x,label\n"


def lines(first, last):
    """Rows that change class every seven."""
    return "".join(
        f"{row // 7 % 2 * 5 + row % 3},{'ab'[row // 7] if row in (0, 7) else ''}\n" for row in range(first, last)
    )


def saved_rows(state):
    return json.loads(starmesh("inspect", state, "--json").stdout)["rows"] if state.exists() else 0


@pytest.fixture
def state(tmp_path):
    """A state of 20 rows, alone in its folder."""
    (tmp_path / "states").mkdir()
    path = tmp_path / "states" / "pump.state"
    assert starmesh("label", *CHEAP, "--state", path, stdin=HEADER + lines(0, 20)).returncode == 0
    return path


@pytest.fixture
def start(binary):
    """Starts runs that read a pipe, and ends them with the test."""
    runs = []

    def start(*flags, **streams):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | streams
        runs.append(subprocess.Popen([binary, "label", "-q", *map(str, flags)], text=True, **streams))
        return runs[-1]

    yield start
    for run in runs:
        run.kill()
        run.wait()


def feed(run, text):
    run.stdin.write(text)
    run.stdin.flush()
    return [run.stdout.readline() for _ in range(text.count("\n"))]


def check_resumes_exactly(state, tmp_path):
    rows = saved_rows(state)
    starmesh("label", *CHEAP, "--state", tmp_path / "unbroken", stdin=HEADER + lines(0, rows))
    later = [
        starmesh("label", "--state", path, stdin=HEADER + lines(rows, rows + 50))
        for path in (state, tmp_path / "unbroken")
    ]
    assert later[0].stdout == later[1].stdout != ""


def test_a_link_to_a_state_that_is_yet_to_be_made_stays_a_link(tmp_path):
    (tmp_path / "disk").mkdir()
    link = tmp_path / "link"
    link.symlink_to("disk/pump.state")
    assert starmesh("label", *CHEAP, "--state", link, stdin=HEADER + lines(0, 20)).returncode == 0
    assert link.is_symlink() and saved_rows(tmp_path / "disk/pump.state") == 20


def test_an_output_is_refused_by_any_name_that_leads_to_an_unmade_state(tmp_path):
    (tmp_path / "disk").mkdir()
    for link, target in ("folder", "disk"), ("link", "disk/pump.state"), ("chain", "link"):
        (tmp_path / link).symlink_to(target)
    for name in "folder/pump.state", "link", "chain", "disk/../disk/pump.state":
        paths = "--state", tmp_path / name, "--output", tmp_path / "disk/pump.state"
        run = starmesh("label", *CHEAP, *paths, stdin=HEADER + lines(0, 20))
        assert run.returncode == 2 and "would overwrite" in run.stderr, name
    assert list((tmp_path / "disk").iterdir()) == []


def test_a_second_run_is_refused_and_a_kill_leaves_nothing_behind(start, state):
    first, link = start("--state", state), state.parent.with_name("link")
    feed(first, HEADER + lines(20, 22))
    link.symlink_to(state)
    for path in state, link:
        second = starmesh("label", "--state", path, stdin=HEADER + lines(20, 30))
        assert (second.returncode, second.stdout) == (1, "")
        assert f"{path}: another run is using it" in second.stderr
    assert saved_rows(state) == 20
    first.kill()
    first.wait()

    for draft in ".pump.state.draft", ".starmesh-backup":
        state.with_name(draft).write_bytes(state.read_bytes()[:100])
    assert starmesh("label", "--state", state, stdin=HEADER + lines(20, 30)).returncode == 0
    assert saved_rows(state) == 30
    assert sorted(os.listdir(state.parent)) == [".starmesh-backup", "pump.state"]


def test_a_state_that_is_yet_to_be_made_is_locked_too(start, tmp_path):
    feed(start("--state", tmp_path / "new"), HEADER + lines(0, 2))
    for command in "label", "propagate":
        assert "another run" in starmesh(command, "--state", tmp_path / "new", stdin=HEADER + lines(0, 20)).stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("flag", ["--output", "--events"])
def test_rows_whose_answers_or_events_were_lost_are_not_saved(state, tmp_path, flag):
    done = starmesh("label", "--state", state, flag, "/dev/full", stdin=HEADER + lines(20, 90))
    assert (done.returncode, saved_rows(state)) == (1, 20)
    done = starmesh("propagate", "--state", tmp_path / "new", "--output", "/dev/full", stdin=HEADER + lines(0, 90))
    assert (done.returncode, (tmp_path / "new").exists()) == (1, False)


def test_a_reader_that_leaves_has_had_all_that_is_saved(start, state, tmp_path):
    run = start("--state", state)
    feed(run, HEADER + lines(20, 60))
    run.stdout.close()
    run.stdin.write(lines(60, 70))
    run.stdin.close()
    assert (run.wait(30), saved_rows(state)) == (0, 60)
    check_resumes_exactly(state, tmp_path)


@pytest.mark.parametrize("how", ["signal", "timer"])
def test_a_reader_that_stalls_stops_no_save(start, state, tmp_path, how):
    run = start("--state", state, "--save-every", 600 if how == "signal" else 1, "--format", "jsonl")
    run.stdin.write(HEADER)
    feed(run, lines(20, 60))
    # These fit the input's pipe, and their answers do not fit the output's.
    run.stdin.write(lines(60, 10_000))
    run.stdin.flush()
    assert run.stdout.readline().startswith('{"row":60,')
    if how == "timer":
        wait_for(lambda: saved_rows(state) >= 60)
    run.terminate()
    assert run.wait(30) == 128 + signal.SIGTERM
    assert 60 <= saved_rows(state) <= 61 + run.stdout.read().count("\n") < 10_000
    assert os.listdir(state.parent) == ["pump.state"]
    check_resumes_exactly(state, tmp_path)


@pytest.mark.parametrize(("limit", "cause"), [(100, "cannot save the state"), (100_000, "cannot write the output")])
def test_a_limit_on_file_size_is_an_error(state, tmp_path, limit, cause):
    def set_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    answers = tmp_path / "answers.csv" if limit > 100 else "-"
    done = starmesh("label", "--state", state, "-o", answers, stdin=HEADER + lines(20, 50_000), preexec_fn=set_limit)
    assert done.returncode == 1 and cause in done.stderr
    assert saved_rows(state) <= 20 + (answers.read_text().count("\n") - 1 if limit > 100 else 0)
    assert os.listdir(state.parent) == ["pump.state"]


def test_events_of_a_killed_run_stand_when_other_rows_follow(start, state, tmp_path):
    events = tmp_path / "events.csv"
    run = start("--state", state, "--events", events)
    feed(run, HEADER + lines(20, 60))
    run.kill()
    run.wait()
    torn = events.read_text()[:-3]
    events.write_text(torn)
    starmesh("label", "--state", state, "--events", events, stdin=HEADER + lines(24, 60))
    assert events.read_text().startswith(torn + "\n") and events.read_text().count("\n") > torn.count("\n") + 5


def test_kills_lose_no_answer_and_repeat_no_event(start, state, tmp_path):
    """Each run is sent the rows that the state lacks, as a source that can replay would do."""
    events, unbroken, moments, answers = tmp_path / "events.csv", tmp_path / "unbroken", random.Random(0), {}
    unbroken.write_bytes(state.read_bytes())
    sent = resent = 0
    for _ in range(KILLS):
        first, out = saved_rows(state), tmp_path / "out.csv"
        resent += max(0, sent - first)
        with out.open("w") as file:
            run = start(
                "--state", state, "--events", events, "--save-every", moments.choice([0, 0.01, 0.05]), stdout=file
            )
        run.stdin.write(HEADER)
        last, deadline = first, None
        while deadline is None or time.monotonic() < deadline:
            run.stdin.write(lines(last, last := last + moments.randint(1, 100)))
            run.stdin.flush()
            time.sleep(moments.uniform(0, 0.002))
            if deadline is None and out.stat().st_size:
                deadline = time.monotonic() + moments.uniform(0, 0.1)
        run.kill()
        run.wait()
        sent = max(sent, last)
        for row, line in enumerate(out.read_text().split("\n")[1:-1], first):
            assert answers.setdefault(row, line) == line

    first = saved_rows(state)
    rest = starmesh("label", "--state", state, "--events", events, stdin=HEADER + lines(first, sent))
    whole = starmesh("label", "--state", unbroken, "--events", tmp_path / "whole.csv", stdin=HEADER + lines(20, sent))
    answers.update(enumerate(rest.stdout.splitlines()[1:], first))
    assert [answers[row] for row in range(20, sent)] == whole.stdout.splitlines()[1:]
    assert events.read_text() == (tmp_path / "whole.csv").read_text()
    assert os.listdir(state.parent) == ["pump.state"]
    print(f"{KILLS} kills: {sent} rows, {resent} sent again, {events.read_text().count(chr(10)) - 1} lines of events")


def test_python_goes_on_from_a_state_whose_column_started_late(tmp_path):
    rows = "x,y,label\n0,,\n0,1000,a\n0,1009,b\n"
    assert starmesh("label", *CHEAP, "--state", tmp_path / "s", stdin=rows).returncode == 0
    model = Model.load(tmp_path / "s")
    assert [model.predict([0, y]).prediction for y in (1001, 1008)] == ["a", "b"]
    assert list(model.predict_many([[0, 1001], [0, 1008]]).prediction) == ["a", "b"]
