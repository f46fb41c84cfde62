import numpy as np
import pandas as pd
import pytest
import starmesh

TRUTH = np.repeat([0, 1, 0, 2, 0, 1] * 2, 200)
ROWS = pd.DataFrame(
    np.random.default_rng(0).normal(np.array([[0, 0], [6, 0], [6, -6]])[TRUTH]), columns=["flow", "pressure"]
).round(2)


def classes(state):
    return {TRUTH[(start + end) // 2] for start, end, _ in state.stretches}


def test_rows_and_files_have_the_same_states(tmp_path):
    states = starmesh.find_states(ROWS)
    assert [(state.name, classes(state)) for state in states] == [(f"state {n + 1}", {n}) for n in range(3)]
    assert (states[2].reasons[0].column, states[2].reasons[0].shift) == ("pressure", "lower")
    assert [state.typical for state in starmesh.find_states(ROWS.to_numpy())] == [state.typical for state in states]

    ROWS.to_csv(tmp_path / "pump.csv", index=False)
    for state, in_file in zip(states, starmesh.find_states(tmp_path / "pump.csv"), strict=True):
        assert in_file.stretches == tuple(stretch._replace(key="pump") for stretch in state.stretches)
    with pytest.raises(TypeError, match="window does not apply"):
        starmesh.find_states(tmp_path, window=64)


def test_labels_and_a_background_cover_their_states():
    labels = [7 if 220 <= row < 380 else None for row in range(len(ROWS))]
    (state,) = starmesh.find_states(ROWS, labels, background="idle")
    assert (classes(state), state.nearest) == ({2}, 7)
