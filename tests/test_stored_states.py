"""States that earlier releases saved open whole, and carry on.

Each folder `data/state-N` is frozen. Its `expected.json` has, for each state, the flags that made it, what
`inspect` said of it, its labels if it has a ledger, and the predictions that followed on `later.csv`.
"""

import json
import shutil
from pathlib import Path

import pytest
from serving import starmesh

CASES = [
    pytest.param(path.with_name(f"{name}.state"), expected, id=f"{path.parent.name}-{name}")
    for path in sorted(Path(__file__).parent.glob("data/state-*/expected.json"))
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
    answers = label(fixture.with_name("later.csv"), "--state", state)
    assert int(answers.row[0]) == expected["inspect"]["rows"]
    # Other processors round differently, which may turn a near tie.
    assert (answers.prediction == list(expected["predictions"])).mean() >= 0.97


def test_every_method_has_a_fixture():
    methods = {case.values[1]["inspect"]["options"]["method"] for case in CASES}
    assert methods == {"auto", "tlp", "swlp", "lolp", "qlp", "ilp", "cg"}
