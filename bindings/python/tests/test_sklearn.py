import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from starmesh import Model, StarmeshWarning
from starmesh.sklearn import LabelledKFold, StarmeshClassifier


@pytest.mark.parametrize("method", [None, "tlp"])
def test_check_estimator(method):
    results = check_estimator(StarmeshClassifier(method=method), on_skip=None)
    # scikit-learn itself skips this one unless SciPy's experimental array API is switched on.
    assert {result["check_name"] for result in results if result["status"] != "passed"} <= {"check_array_api_input"}


@pytest.mark.parametrize("shuffle", [True, False])
def test_transduction_labels_every_row_even_those_before_the_first_label(stream, shuffle):
    rows, labels = stream[0][::-1], stream[1][::-1]
    labels[:-6] = [None] * 294
    classifier = StarmeshClassifier(shuffle=shuffle).fit(rows, labels)
    assert classifier.transduction_.tolist() == ["abc"[best] for best in rows.argmax(1)]


def test_partial_fit_is_the_stream_and_predict_learns_nothing(stream):
    (rows, labels), classifier, model = stream, StarmeshClassifier(), Model()
    classifier.partial_fit(rows[200:]).partial_fit(rows[:100], labels[:100], classes=["z"])
    model.observe_many(np.r_[rows[200:], rows[:100]], [None] * 100 + labels[:100])
    before = classifier.model_.to_bytes()
    assert classifier.classes_.tolist() == ["a", "b", "c", "z"]
    np.testing.assert_array_equal(classifier.predict_proba(rows)[:, :3], model.predict_many(rows).scores)
    assert classifier.model_.to_bytes() == before


def test_minus_one_is_a_class_unless_named():
    rows = [[0.0], [9.0], [8.0]]
    assert StarmeshClassifier(unlabelled=-1).fit(rows, [0, 1, -1]).transduction_.tolist() == [0, 1, 1]
    assert StarmeshClassifier(unlabelled=-1).fit(rows, ["a", "b", -1]).transduction_.tolist() == ["a", "b", "b"]
    with pytest.warns(StarmeshWarning, match="unlabelled=-1"):
        assert StarmeshClassifier().fit(rows, [0, 1, -1]).classes_.tolist() == [-1, 0, 1]
    with warnings.catch_warnings(action="error"):
        assert StarmeshClassifier().fit(rows, [-1, 1, 1]).classes_.tolist() == [-1, 1]


@pytest.mark.parametrize(("mark", "text"), [(-1, "'-1'"), (np.nan, "'nan'")])
def test_a_mark_that_numpy_turned_into_text(mark, text):
    rows, y = [[0.0], [9.0], [8.0]], np.array(["a", "b", mark])
    with pytest.warns(StarmeshWarning, match=f"unlabelled={text}"):
        StarmeshClassifier().fit(rows, y)
    assert StarmeshClassifier(unlabelled=[mark, "-"]).fit(rows, y).transduction_.tolist() == ["a", "b", "b"]


def test_a_number_among_names_is_explained():
    with pytest.raises(ValueError, match="name it in unlabelled"):
        StarmeshClassifier().fit([[0.0], [9.0], [8.0]], ["a", "b", -1])


def test_whole_numbers_stay_whole_beside_polars_nulls():
    assert StarmeshClassifier().fit([[0.0], [9.0], [8.0]], pl.Series([4, 2, None])).classes_.dtype.kind == "i"


@pytest.mark.parametrize(
    "y", [["NA", "EU", None], ["1", "01", np.nan], pd.Series([4, 2, None], dtype="Int64"), np.array([4, 2, np.nan])]
)
def test_labels_keep_their_values(y):
    assert StarmeshClassifier().fit([[0.0], [9.0], [8.0]], y).predict([[1.0], [8.0]]).tolist() == [y[0], y[1]]


def test_a_grid_search_scores_the_labelled_rows_only(stream):
    rows = stream[0]
    y = np.where(np.arange(300) % 10 == 0, rows.argmax(1), -1)
    pipeline = make_pipeline(StandardScaler(), StarmeshClassifier(method="tlp", unlabelled=-1))
    search = GridSearchCV(pipeline, {"starmeshclassifier__sigma": [0.5, 1.0]}, cv=KFold(3)).fit(rows, y)
    assert search.best_score_ == 1


@pytest.mark.parametrize(
    ("names", "blank", "container"),
    [
        ("abc", None, list),
        ("abc", np.nan, pd.Series),
        ("abc", None, np.array),
        ([4, 2, 7], None, list),
        ([4, 2, 7], np.nan, np.array),
        ([4, 2, 7], None, lambda y: pd.Series(y, dtype="Int64")),
    ],
)
def test_cross_validation_with_missing_labels(stream, names, blank, container):
    rows = stream[0]
    y = container([blank if row % 10 else names[best] for row, best in enumerate(rows.argmax(1))])
    for cv, scoring in [(KFold(3), None), (LabelledKFold(3), None), (LabelledKFold(3), "f1_macro")]:
        scores = cross_val_score(StarmeshClassifier(), rows, y, cv=cv, scoring=scoring, error_score="raise")
        assert scores.tolist() == [1, 1, 1]


def test_labelled_folds_test_each_label_once_and_learn_from_all_else():
    y = ["a", "a", -1, None, "b", "b", None]
    folds = [(train.tolist(), test.tolist()) for train, test in LabelledKFold(2, unlabelled=-1).split(y, y)]
    assert folds == [([1, 2, 3, 5, 6], [0, 4]), ([0, 2, 3, 4, 6], [1, 5])]
