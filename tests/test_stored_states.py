"""States that earlier releases saved open whole, and carry on.

Each folder `data/state-N` is frozen. Its `expected.json` has, for each state, the flags that made it, what
`inspect` said of it, its labels if it has a ledger, and for the rows that came later, the predictions or the truth.
"""

import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from serving import starmesh

DATA = Path(__file__).parent / "data"
CASES = [
    pytest.param(path.with_name(f"{name}.state"), expected, id=f"{path.parent.name}-{name}")
    for path in sorted(DATA.glob("state-*/expected.json"))
    for name, expected in json.loads(path.read_text()).items()
]


def includes(found, expected):
    """Later releases may add fields."""
    if isinstance(expected, dict):
        return all(name in found and includes(found[name], value) for name, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(includes, found, expected))
    return found == expected


@pytest.mark.parametrize(("fixture", "expected"), CASES)
def test_a_stored_state_carries_on(label, tmp_path, fixture, expected):
    state = shutil.copy(fixture, tmp_path)
    assert includes(json.loads(starmesh("inspect", state, "--json").stdout), expected["inspect"])
    if "export" in expected:
        assert starmesh("labels", "export", state).stdout == expected["export"]
    answers = label(fixture.with_name(expected.get("later", "later.csv")), "--state", state)
    assert int(answers.row[0]) == expected["inspect"]["rows"]
    if "truth" in expected:
        # Live answers lag each change. The commonest class has at most half of the rows.
        assert (answers.prediction == list(expected["truth"])).mean() >= 0.75
    else:
        # Other processors round differently, which may turn a near tie.
        assert (answers.prediction == list(expected["predictions"])).mean() >= 0.97


@pytest.mark.parametrize("fixture", sorted(DATA.glob("state-2/*.state")), ids=lambda path: path.stem)
def test_a_stored_state_knows_the_classes_that_its_later_rows_lack(label, tmp_path, fixture):
    values = np.random.default_rng(0).normal(np.repeat([[0, 0], [6, 0]], 60, axis=0), 0.4)
    times = pd.date_range("2026-01-01 00:08:20", periods=len(values), freq="s")
    rows = pd.DataFrame({"time": times, "unit": "u", "x": values[:, 0], "y": values[:, 1]})
    rows.to_csv(tmp_path / "rows.csv", index=False)
    found = label(tmp_path / "rows.csv", "--state", shutil.copy(fixture, tmp_path)).prediction
    assert (set(found[40:60]), set(found[100:])) == ({"a"}, {"b"})


def test_a_stored_study_labels_a_new_file():
    done = starmesh("propagate", DATA / "state-3/later.csv", "--from", DATA / "state-3/study.state")
    truth = json.loads((DATA / "state-3/expected.json").read_text())["study"]["truth"]
    assert (pd.read_csv(io.StringIO(done.stdout)).prediction == list(truth)).mean() >= 0.9


def test_every_version_of_every_section_has_a_fixture():
    source = "".join(path.read_text() for path in DATA.parents[1].glob("crates/starmesh/src/**/*.rs"))
    sections = re.findall(r'TAG: &\'static str = "(.*)";\s+const VERSION: u32 = (\d+)', source)
    stored = b"".join(path.read_bytes() for path in DATA.glob("state-*/*.state"))
    headers = [bytes([len(tag), *tag.encode(), int(version)]) for tag, version in sections]
    assert headers and [header for header in headers if header not in stored] == []


def test_every_method_has_a_fixture():
    methods = {case.values[1]["inspect"]["options"]["method"] for case in CASES}
    assert methods == {"auto", "tlp", "swlp", "lolp", "qlp", "ilp", "cg"}
