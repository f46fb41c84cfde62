import copy
import enum
import pickle
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from starmesh import Model, SnapshotError, StarmeshWarning, _options

METHODS = _options.CATALOGUE["method"]["choices"]


def test_tlp_is_the_harmonic_solution_of_the_whole_stream():
    rows, tau = np.random.default_rng(1).normal(size=(30, 2)), 4
    answers = Model(method="tlp", tau=tau, sigma=2.0).observe_many(rows, ["a", "b"] + [None] * 28)
    for last in range(2, 30):
        node = np.arange(last + 1)
        joined = (abs(node[:, None] - node) <= tau) | (node[:, None] < 2) | (node < 2)
        weights = np.exp(-((rows[node, None] - rows[node]) ** 2).sum(2) / 4) * joined
        laplacian = np.diag(weights.sum(1)) - weights
        expected = np.linalg.solve(laplacian[2:, 2:], weights[2:, :2])[-1]
        np.testing.assert_allclose(answers.scores[last], expected, atol=1e-6)


@pytest.mark.parametrize("options", [{"method": method} for method in METHODS] + [{"window": 8, "hop": 3}], ids=str)
def test_a_batch_equals_its_rows_one_by_one(stream, options):
    one, many = Model(**options), Model(**options)
    singles = [one.observe(row, label) for row, label in zip(*stream, strict=True)]
    batch = many.observe_many(*stream)
    for single, other in zip(singles, batch, strict=True):
        fields = ("row", "prediction", "confidence", "basis", "ask")
        assert [getattr(single, name) for name in fields] == [getattr(other, name) for name in fields]
        assert single.scores == {name: other.scores[name] for name in single.scores}
    assert one.to_bytes() == many.to_bytes()


@pytest.mark.parametrize("options", [{}, {"window": 8}], ids=str)
def test_predict_changes_nothing(stream, options):
    model, rows = Model(**options), stream[0]
    model.observe_many(*stream)
    before = model.to_bytes()
    answers = model.predict_many(rows)
    assert answers[0] == model.predict(rows[0])
    assert answers.row.tolist() == list(range(300, 600))
    assert model.to_bytes() == before


def test_rows_may_be_laid_out_in_any_way(stream):
    rows, labels = np.round(stream[0] * 16), stream[1]
    expected = Model().observe_many(rows, labels).scores
    wide = np.repeat(rows, 2, axis=1)
    for same in [rows.tolist(), np.asfortranarray(rows), wide[:, ::2], *map(rows.astype, ["i2", "f4", ">f8", object])]:
        np.testing.assert_array_equal(Model().observe_many(same, labels).scores, expected)
        model = Model()
        last = [model.observe(row, label) for row, label in zip(same, labels, strict=True)][-1]
        assert list(last.scores.values()) == expected[-1].tolist()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_contiguous_array_is_not_copied(dtype):
    rows = np.zeros((2000, 500), dtype)
    tracemalloc.start()
    Model(method="lolp").observe_many(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes / 20


class Gait(enum.Enum):
    WALK = 1
    RUN = 2


@pytest.mark.parametrize("classes", [(-1, 1), (0.5, 2.0), (False, True), ("1", "x"), tuple(Gait), (2**70, 1)], ids=str)
def test_classes_come_back_as_given(classes):
    model = Model()
    answers = model.observe_many([[0.0], [9.0], [8.0]], [*classes, None])
    copies = [pickle.loads(pickle.dumps(model)), copy.deepcopy(model)]
    if not isinstance(classes[0], Gait):
        copies.append(Model.from_bytes(model.to_bytes()))
    for found in [answers.prediction.tolist()[2], *(each.observe([8.0]).prediction for each in [model, *copies])]:
        assert (found, type(found)) == (classes[1], type(classes[1]))


def test_spellings_of_a_number_are_one_class():
    model = Model()
    model.observe_many([[0.0], [9.0]], [1, 2])
    answers = model.observe_many([[0.1], [8.0]], np.array([1.0, np.nan]))
    assert model.classes == [1, 2]
    assert (answers.prediction.tolist(), answers.prediction.dtype.kind) == ([1, 2], "i")


def test_what_means_unlabelled():
    labels = [None, "a", float("nan"), np.float32("nan"), "?", "", -1.0, 0]
    answers = Model(unlabelled=-1).observe_many(np.arange(8.0)[:, None], labels)
    assert (answers.basis == "given").tolist() == [False, True, False, False, False, False, False, True]
    assert (answers[0].prediction, answers[0].basis, answers[0].scores) == (None, "none", {})


def test_a_far_row_takes_the_nearest_label():
    answers = Model(method="tlp", sigma=0.2).observe_many([[0], [1], [50], [0.1]], ["a", "b", None, None])
    assert (answers[2].prediction, answers[2].basis, answers[3].prediction) == ("b", "nearest", "a")


def test_a_sigma_that_isolates_the_rows_is_warned_of_once(stream):
    model = Model(method="tlp", sigma=1e-4)
    with pytest.warns(StarmeshWarning, match="try sigma") as caught:
        [model.observe_many(*stream) for _ in range(4)]
    assert [warning.filename for warning in caught] == [__file__]


def test_teach_labels_a_past_row():
    model = Model()
    model.observe_many([[0.0], [5.0]], [0, None])
    model.teach(1, 7)
    assert model.predict([5.1]).prediction == 7
    for row, label, message in [(9, 7, "has not arrived"), (-1, 7, "from 0"), (1, None, "needs a class")]:
        with pytest.raises(ValueError, match=message):
            model.teach(row, label)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sgima": 1}, "no option named"),
        ({"method": "tlp", "tau": -1}, "whole number"),
        ({"method": "tlp", "sigma": float("nan")}, "sigma must be"),
        ({"method": "lolp", "tau": 5}, "does not use tau"),
        ({"threads": 0}, "from 1 to"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        Model(**options)


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e308])
@pytest.mark.parametrize("key", [None, "unit"])
def test_a_refused_batch_changes_nothing(bad, key):
    rows = np.random.default_rng(0).normal(size=(50_000, 2))
    keys = key and np.arange(len(rows)) % 3
    model = Model(method="tlp", tau=2, key=key)
    model.observe([0, 0], "a", key=key)
    before, rows[49_000, 1] = model.to_bytes(), bad
    with pytest.raises(ValueError, match="row 49000, column 1"):
        model.observe_many(rows, [1] + [None] * 49_999, keys=keys)
    with pytest.raises(ValueError, match="row 49000, column 1"):
        model.predict_many(rows, keys=keys)
    with pytest.raises(ValueError, match="column 1"):
        model.observe(rows[49_000], 2, key=key)
    assert model.to_bytes() == before


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda model: model.observe([1.0]), ValueError, "expected 2 values"),
        (lambda model: model.observe([[1.0, 2.0]]), ValueError, "observe_many"),
        (lambda model: model.observe([1.0, "x"]), ValueError, "'x'"),
        (lambda model: model.observe([1.0, None]), ValueError, "column 1"),
        (lambda model: model.observe(np.ma.array([1.0, 2.0], mask=[0, 1])), ValueError, "column 1"),
        (lambda model: model.observe([1.0, 2.0], ["a"]), TypeError, "single value"),
        (lambda model: model.observe([1.0, 2.0], key="a"), ValueError, "has no keys"),
        (lambda model: model.observe_many([1.0, 2.0]), ValueError, "reshape"),
        (lambda model: model.observe_many([[1j, 2.0]]), ValueError, "real numbers"),
        (lambda model: model.observe_many([[1.0, 2.0]], []), ValueError, "expected 1 labels"),
        (lambda model: model.observe_many([[1.0, 2.0]], "a"), TypeError, "one entry a row"),
        (lambda model: model.observe_many(np.ones((2000, 2)), range(2000)), ValueError, "2000 different values"),
        (lambda model: model.observe_many([[1, 2], [3]]), ValueError, "row 1: expected 2 values, found 1"),
        (lambda model: model.observe_many([[1, 2], [3, "x"]]), ValueError, "row 1, column 1: 'x' is not a number"),
        (lambda model: model.observe_many([{"x": 1, "y": 2}]), ValueError, "must be a data frame"),
        (lambda model: model.observe_many(pa.table({"x": [1], "label": [2]})), TypeError, "convert it"),
    ],
)
def test_bad_rows(call, error, message):
    model = Model()
    model.observe([0, 0], "a")
    before = model.to_bytes()
    with pytest.raises(error, match=message):
        call(model)
    assert model.to_bytes() == before


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (np.array([b"a", b"b", b"?", b""]), [b"a", b"b"]),
        (pa.array([1, 2, None, None]), [1, 2]),
        (np.array(["2020", "2021", "NaT", "NaT"], "M8[ns]"), list(np.array(["2020", "2021"], "M8[ns]"))),
    ],
)
def test_labels_from_other_libraries(labels, classes):
    assert Model().observe_many([[0], [9], [1], [8]], labels).prediction.tolist() == classes * 2


@pytest.mark.parametrize("choice", [{"ignore": 0}, {"features": [1]}, {"label_column": 1}])
def test_columns_of_an_array_cannot_be_chosen(choice):
    with pytest.raises(ValueError, match="an array has none"):
        Model(**choice).observe_many([[0, 1]])


def test_a_key_is_one_column():
    with pytest.raises(TypeError, match="one column"):
        Model(key=["site", "unit"])


def test_answers_can_be_sent_to_another_process(stream):
    answers = Model().observe_many(*stream)
    copied = pickle.loads(pickle.dumps(answers))
    assert list(copied) == list(answers) and copied.events == answers.events
    with pytest.raises(TypeError, match="one position"):
        answers[:2]


def test_a_pickle_names_no_private_module():
    assert b"starmesh._" not in pickle.dumps(Model())


def test_a_failed_save_names_the_file(tmp_path):
    with pytest.raises(FileNotFoundError) as failure:
        Model().save(tmp_path / "absent" / "model")
    assert failure.value.filename == str(tmp_path / "absent" / "model")


def test_saves_take_turns_but_leave_a_running_commands_state_alone(tmp_path):
    path = tmp_path / "model"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda window: Model(window=window).save(path), range(2, 42)))
    assert Model.load(path).options["window"] >= 2 and list(tmp_path.iterdir()) == [path]
    command = [sys.executable, "-m", "starmesh", "label", "-q", "--state", path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        run.stdin.write(b"x,label\n0,a\n")
        run.stdout.readline()
        with pytest.raises(BlockingIOError, match="another run"):
            Model().save(path)


def test_each_key_answers_as_it_would_alone(stream):
    rows, labels = stream[0], np.array(stream[1])
    keys = np.arange(300) % 2
    fleet = Model(key="unit")
    answers, predicted = fleet.observe_many(rows, labels, keys=keys), fleet.predict_many(rows, keys=keys)
    for key in (0, 1):
        mine, model = keys == key, Model()
        alone = model.observe_many(rows[mine], labels[mine])
        columns = [answers.classes.index(name) for name in alone.classes]
        np.testing.assert_array_equal(answers.scores[mine][:, columns], alone.scores)
        np.testing.assert_array_equal(answers.prediction[mine], alone.prediction)
        np.testing.assert_array_equal(predicted.confidence[mine], model.predict_many(rows[mine]).confidence)
        assert fleet.observe(rows[7], key=float(key)) == model.observe(rows[7])
    assert fleet.keys == ["0", "1"]
    with pytest.raises(ValueError, match="needs a key"):
        fleet.observe(rows[0])
    with pytest.raises(ValueError, match="row 1 has no key"):
        fleet.observe_many(rows[:2], keys=[0, None])


def test_keys_can_start_from_a_fork(stream):
    start = Model()
    start.observe_many(*stream)
    answer = start.fork(key="unit").observe([0, 3, 0], key="new")
    assert (answer.row, answer.prediction) == (0, "b")


@pytest.mark.parametrize("cut", [0, 1, 7, 8, 9, 150])
def test_a_saved_run_equals_an_unbroken_one(stream, cut, tmp_path):
    (rows, labels), path = stream, tmp_path / "model"
    whole, first = Model(window=8), Model(window=8)
    first.observe_many(rows[:cut], labels[:cut])
    first.save(path)
    rest = Model.load(path, window=8).observe_many(rows[cut:], labels[cut:])
    np.testing.assert_array_equal(rest.scores, whole.observe_many(rows, labels).scores[cut:])
    assert list(tmp_path.iterdir()) == [path]


def test_bad_snapshots():
    data = Model(window=8).to_bytes()
    flipped = data[:40] + bytes([data[40] ^ 1]) + data[41:]
    for bad, message in [(data[:-5], "truncated"), (flipped, "damaged"), (b"x" * 99, "not a starmesh")]:
        with pytest.raises(SnapshotError, match=message):
            Model.from_bytes(bad)
    with pytest.raises(ValueError, match="saved model has 8"):
        Model.from_bytes(data, window=9)


def test_other_threads_run_during_a_batch_and_ctrl_c_undoes_it():
    model, rows = Model(method="tlp", tau=400, sigma=1.0), np.random.default_rng(0).normal(size=(1_000_000, 2))
    model.observe_many(rows[:2], ["a", "b"])
    before = model.to_bytes()

    def interrupt():
        # The batch would take many minutes, and this line needs the GIL.
        time.sleep(0.3)
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=interrupt).start()
            model.observe_many(rows)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert model.to_bytes() == before


def test_threads_that_share_a_model_take_turns(stream):
    model = Model()
    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(lambda _: model.observe_many(*stream).row, range(8)))
    assert sorted(np.concatenate(batches)) == list(range(2400))
