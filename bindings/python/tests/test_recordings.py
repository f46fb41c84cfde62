"""Lengths of time, events of a finished table, new states and frozen models."""

import pickle

import numpy as np
import pandas as pd
import pytest
from starmesh import Event, Model, propagate


def recording(*levels):
    """Ten rows a second. `flow` has each level for 200 rows, and the first two stretches are marked."""
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, (2, 200 * len(levels)))
    frame = pd.DataFrame({"flow": np.repeat(levels, 200) + noise[0], "heat": noise[1]})
    frame["label"] = pd.Series(["low"] * 200 + ["high"] * 200)
    return frame.assign(at=pd.date_range("2024-01-31", periods=len(frame), freq="100ms"))


@pytest.mark.parametrize("answer", [propagate, lambda rows, **options: Model(**options).observe_many(rows)])
def test_a_time_is_as_many_rows_as_the_rate_makes_it(answer):
    frame = recording(0, 9, 0)
    expected = answer(frame, window=16, hold=30).to_numpy().tolist()
    in_ms = frame.drop(columns="at").assign(time_ms=np.arange(len(frame)) * 100)
    for rows, more in [(frame, {}), (frame.set_index("at"), {}), (in_ms, {}), (frame.drop(columns="at"), {"rate": 10})]:
        assert str(answer(rows, window="1.6s", hold="3s", **more).to_numpy().tolist()) == str(expected)
    with pytest.raises(ValueError, match=r"window is a time.*give rate"):
        answer(frame.drop(columns="at"), window="2s")


def test_a_time_waits_for_the_first_keys_rows():
    frame = pd.concat([recording(0, 9).assign(unit=unit) for unit in "ab"]).sort_values("at", kind="stable")
    model = pickle.loads(pickle.dumps(Model(key="unit", window="2s")))
    with pytest.raises(ValueError, match="window is a time"):
        model.observe([0.0, 0.0], key="a")
    assert model.options["window"] == "2s"
    model.observe_many(frame)
    assert Model.from_bytes(model.to_bytes(), window="2s").options["window"] == 20


def test_a_finished_recording_has_whole_events():
    answers = propagate(recording(0, 9, 0, 9), window="auto", ranges=True, hold="1s", as_frame=False)
    assert [event.prediction for event in answers.events] == ["low", "high", "low", "high"]
    assert np.allclose([event.end for event in answers.events], [199, 399, 599, 799], atol=10)
    model = Model(window="auto")
    assert model.choice() is None
    model.observe_many(recording(0, 9, 0, 9), ranges=True)
    assert 1 <= model.choice().window < 200 and 1 <= answers.choice.window < 200


@pytest.mark.parametrize("name", ["new", -1])
def test_a_new_state_is_an_event_with_its_reasons(name):
    frame, model = recording(0, 9, 0, -20), Model(unknown=name, hold=5)
    live = model.observe_many(frame, ranges=True, as_frame=False)
    whole = propagate(frame, ranges=True, unknown=name, hold=5, as_frame=False)
    for answers, event in [(pickle.loads(pickle.dumps(live)), model.event()), (whole, whole.events[-1])]:
        assert set(answers.prediction[650:]) == {name} == {answers[700].prediction}
        assert list(answers[700].scores) == answers.classes == ["low", "high"]
        assert (event.prediction, event.reasons[0].column, event.reasons[0].shift) == (name, "flow", "lower")
    model.rename("low", "idle")
    model = Model.from_bytes(model.to_bytes())
    assert model.predict([-20, 0]).prediction == model.observe([-20, 0]).prediction == name
    assert model.observe_many(frame.tail(3)).prediction.tolist() == [name] * 3
    with pytest.raises(ValueError, match=str(name)):
        model.observe([0, 0], name)


def test_an_event_pickled_without_reasons_opens():
    event = Event.__new__(Event)
    event.__setstate__(["low", 0, 9, 0.5, None])
    assert event == Event("low", 0, 9, 0.5, None, ())


def test_a_model_is_frozen_and_thawed():
    model = Model()
    model.observe_many(recording(0, 9), ranges=True)
    model = Model.from_bytes(model.to_bytes(), freeze=True)
    later = recording(3, 4).drop(columns="label")
    model.observe([0, 0])
    before = model.predict([4, 0]).scores
    model.observe_many(later)
    assert model.frozen and model.predict([4, 0]).scores == before
    model.frozen = False
    model.observe_many(later)
    assert model.predict([4, 0]).scores != before


def test_the_background_is_a_class_that_is_saved_and_renamed():
    model = Model(window="auto", hold="1s", background=0)
    model.observe_many(recording(9, 0).assign(label=pd.Series([1] * 200)), ranges=True)
    assert (model.classes, model.warnings) == ([0, 1], [])
    model.rename(0, 7)
    assert Model.from_bytes(model.to_bytes()).background == 7
    for refused in [lambda: Model(background=0), lambda: propagate([[0.0]], [1], background=0)]:
        with pytest.raises(ValueError, match="background needs the window auto"):
            refused()


@pytest.mark.parametrize("options", [{}, {"window": 8}, {"window": "auto"}])
@pytest.mark.parametrize("code", [np.nan, -999, 9999.9])
@pytest.mark.parametrize("answer", [propagate, lambda rows, **options: Model(**options).observe_many(rows)])
def test_rows_in_which_every_sensor_has_dropped_out_get_no_class(answer, code, options):
    frame = recording(0, 9, 0, 9).drop(columns="at").astype({"flow": "float32", "heat": "float32"})
    lost = frame.index.isin([*range(250, 300), *range(500, 540)])
    expected = answer(frame[~lost], **options).prediction
    frame.loc[lost, ["flow", "heat"]] = np.float32(code)
    found = answer(frame, **options).prediction
    assert found[lost].isna().all()
    assert found[~lost].equals(expected)


def test_a_code_among_readings_as_large_is_a_reading():
    model = Model()
    model.observe_many([[-1200.0], [-900.0], [700.0]], ["low", None, "high"])
    assert model.observe([-999.0]).prediction == "low"


def test_what_cannot_be_seen_makes_no_class():
    model = Model()
    model.observe_many([[0.0], [5.0], [5.1], [5.2]], ["a", "b", "b\0", "\u200bb"])
    assert model.classes == ["a", "b"]
