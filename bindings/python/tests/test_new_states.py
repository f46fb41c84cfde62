import pickle

import numpy as np
import pandas as pd
import pytest
from starmesh import Model


def pump(*rises, seed=0):
    noise = np.random.default_rng(seed).normal(size=(300 * len(rises), 2))
    return pd.DataFrame({"flow": noise[:, 0], "pressure": noise[:, 1] + np.repeat(rises, 300)})


def test_a_model_starts_watching_and_its_new_states_are_named_or_dismissed():
    model = Model()
    model.observe_many(pump(0, 0), [0] * 300 + [None] * 300, ranges=True)
    model.unknown = -1
    assert (model.observe_many(pump(9, 0, -9, 0, 9, 0, seed=2)).prediction[:300] == -1).mean() > 0.95
    assert model.unknown == -1

    model = pickle.loads(pickle.dumps(model))
    high, low = model.new_states()
    assert (high.count, high.nearest, high.reasons[0].column, low.reasons[0].shift) == (2, 0, "pressure", "lower")
    model.name_state(high, 7)
    model.dismiss_state(low)
    assert [(label.first, label.last) for label in model.labels() if label.label == 7] == list(high.stretches)
    assert model.new_states() == [] and model.observe_many(pump(9, seed=3)).prediction.iloc[-1] == 7
    with pytest.raises(ValueError, match="no new state"):
        model.name_state(high, 8)

    model.unknown = None
    assert model.observe_many(pump(-9, seed=4)).prediction.iloc[-1] == 0
