"""starmesh as a scikit-learn classifier."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from starmesh import Model, _core
from starmesh._classes import is_missing, text_of
from starmesh._frames import is_polars_series
from starmesh._inputs import as_texts, factorise
from starmesh._options import CATALOGUE
from starmesh._warn import warn

__all__ = ["LabelledKFold", "StarmeshClassifier"]


class StarmeshClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A semi-supervised classifier that learns a row at a time, in fixed memory.

    In `y`, None or NaN means unlabelled. There are no windows, since scikit-learn shuffles rows.

    Parameters
    ----------
    unlabelled : value or list, default None
        Further labels that mean "no class". scikit-learn's own semi-supervised estimators use -1.
    shuffle : bool, default True
        Whether `fit` takes the labelled rows first and the others after, each in random order. Turn it
        off if the rows are in order of time. `partial_fit` always keeps their order.
    random_state : int, RandomState or None, default 0
        Seeds the shuffle.
    threads : int, default 1
        Threads for large batches. The answers are the same for any number.

    The other parameters are the options of `starmesh.Model`, with None for the default.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    transduction_ : ndarray
        A class for each row of the last call to `fit` or `partial_fit`: its label, if it had one.
    model_ : starmesh.Model
        The model, for snapshots and warnings.
    """

    def __init__(
        self,
        *,
        method: str | None = None,
        memory: float | None = None,
        drift: bool | None = None,
        tau: int | None = None,
        neighbours: int | None = None,
        sigma: float | None = None,
        join: str | None = None,
        half_life: float | None = None,
        read_out: str | None = None,
        scale: bool | None = None,
        unit_length: bool | None = None,
        unlabelled: Any = None,
        shuffle: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        threads: int = 1,
    ) -> None:
        self.method = method
        self.memory = memory
        self.drift = drift
        self.tau = tau
        self.neighbours = neighbours
        self.sigma = sigma
        self.join = join
        self.half_life = half_life
        self.read_out = read_out
        self.scale = scale
        self.unit_length = unit_length
        self.unlabelled = unlabelled
        self.shuffle = shuffle
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns from these rows alone."""
        rows, labelled, labels = self._validate(X, y, reset=True)
        if not labelled.any():
            raise ValueError("fit needs at least one labelled row; partial_fit can start without")
        self._start()
        order = np.arange(len(rows))
        if self.shuffle:
            order = check_random_state(self.random_state).permutation(order)
            order = order[np.argsort(~labelled[order], kind="stable")]
        return self._learn(rows, labelled, labels, order if self.shuffle else None)

    def partial_fit(self, X: ArrayLike, y: ArrayLike | None = None, classes: ArrayLike | None = None) -> Self:
        """Goes on learning. Without `y`, no row is labelled. `classes` is optional: new ones may come at any time."""
        is_first = not hasattr(self, "model_")
        rows, labelled, labels = self._validate(X, np.full(np.shape(X)[:1], None) if y is None else y, is_first)
        if is_first:
            self._start()
        return self._learn(rows, labelled, labels, None, classes)

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """A score for each of `classes_`, as if each row came next. Nothing is learned."""
        check_is_fitted(self)
        return self._scores(validate_data(self, X, reset=False, dtype=[np.float64, np.float32]))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Each row's class, as if it came next. Nothing is learned."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the labelled rows, so that cross-validation works on a partly labelled `y`."""
        predictions, (labelled, labels) = self.predict(X), _split(y, self.unlabelled)
        check_consistent_length(predictions, labelled, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return float(accuracy_score(labels, predictions[labelled], sample_weight=weights))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_") and bool(self._texts)

    def _start(self) -> None:
        options = {name: value for name, value in self.get_params().items() if name in CATALOGUE}
        self.model_ = Model(threads=self.threads, recent=0, **options)
        self.classes_: NDArray[Any] = np.empty(0)
        self._texts: dict[str, Any] = {}

    def _validate(self, X: ArrayLike, y: Any, reset: bool) -> tuple[NDArray[Any], NDArray[np.bool_], NDArray[Any]]:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        rows = validate_data(self, X, reset=reset, dtype=[np.float64, np.float32])
        labelled, labels = _split(y, self.unlabelled)
        check_consistent_length(rows, labelled)
        if labels.dtype == object and len({isinstance(label, str) for label in labels}) > 1:
            raise ValueError("y mixes text with numbers; if a number marks the unlabelled rows, name it in unlabelled")
        if len(labels):
            check_classification_targets(labels)
        if self.unlabelled is None and (mark := _likely_mark(labels)):
            warn(f"{mark} is taken as a class; if it marks the unlabelled rows, pass unlabelled={mark}")
        return rows, labelled, labels

    def _learn(
        self,
        rows: NDArray[Any],
        labelled: NDArray[np.bool_],
        labels: NDArray[Any],
        order: NDArray[np.intp] | None,
        announced: ArrayLike | None = None,
    ) -> Self:
        groups = [self.classes_, labels, *([] if announced is None else [_split(announced, self.unlabelled)[1]])]
        groups = [group for group in groups if len(group)]
        classes = unique_labels(*groups) if groups else self.classes_
        texts = dict(self._texts)
        distinct, codes = np.unique(labels, return_inverse=True)
        names = np.full(len(rows), None)
        names[labelled] = np.array([_name(label, texts) for label in distinct.tolist()], object)[codes]
        answers = self.model_.observe_many(*((rows, names) if order is None else (rows[order], names[order])))
        self.classes_, self._texts = classes, texts
        if not texts:
            self.transduction_ = names
            return self
        # Rows in order of time keep the answers that they got on arrival. The others gain from all the rows.
        scores = self._sorted(answers.classes, answers.scores) if order is None else np.zeros((len(rows), len(classes)))
        open_rows = ~labelled & ~scores.any(axis=1)
        scores[open_rows] = self._scores(rows[open_rows])
        self.transduction_ = classes[scores.argmax(axis=1)]
        self.transduction_[labelled] = labels
        return self

    def _scores(self, rows: NDArray[Any]) -> NDArray[np.float64]:
        answers = self.model_.predict_many(rows)
        return self._sorted(answers.classes, answers.scores)

    def _sorted(self, names: list[str], scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """The model's scores, with a column for each of `classes_`."""
        ordered = np.zeros((len(scores), len(self.classes_)))
        ordered[:, np.searchsorted(self.classes_, [self._texts[name] for name in names])] = scores
        return ordered


class LabelledKFold(BaseCrossValidator):  # type: ignore[misc]
    """Folds for a partly labelled `y`, in which scikit-learn's default folds refuse None and NaN.

    Each class's labelled rows are dealt evenly among the folds. Unlabelled rows are always learned from and never
    tested, so any `scoring` works.

    Parameters
    ----------
    n_splits : int, default 5
        The number of folds.
    unlabelled : value or list, default None
        Further labels that mean "no class", as for `StarmeshClassifier`.
    """

    def __init__(self, n_splits: int = 5, *, unlabelled: Any = None) -> None:
        self.n_splits = n_splits
        self.unlabelled = unlabelled

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def _iter_test_indices(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[NDArray[np.intp]]:
        labelled, labels = _split(y, self.unlabelled)
        if not 2 <= self.n_splits <= len(labels):
            raise ValueError(f"n_splits must be from 2 to the {len(labels)} labelled rows, not {self.n_splits}")
        by_class = np.flatnonzero(labelled)[np.argsort(factorise("labels", labels)[0], kind="stable")]
        return (by_class[fold :: self.n_splits] for fold in range(self.n_splits))


def _split(y: Any, unlabelled: Any) -> tuple[NDArray[np.bool_], NDArray[Any]]:
    """Which rows are labelled, and their labels."""
    # NumPy would turn the NaN or -1 in a list of strings into a string, and a nullable column into floats.
    y = y.to_list() if is_polars_series(y) else y
    keeps_type = isinstance(y, list | tuple) or hasattr(getattr(y, "dtype", None), "na_value")
    y = column_or_1d(np.asarray(y, dtype=object if keeps_type else None), warn=True)
    codes, values = factorise("labels", y)
    marks = as_texts(unlabelled)
    # Marks are compared as text, since an array of strings holds -1 as "-1".
    is_class = [
        not (is_missing(value) or any(_core.same_class(text_of(value), mark) for mark in marks)) for value in values
    ]
    labelled = np.array([*is_class, False])[codes]
    labels = y[labelled]
    if y.dtype == object and not any(isinstance(label, str) for label in labels):
        labels = np.array(labels.tolist())
    return labelled, labels


def _name(label: Any, texts: dict[str, Any]) -> str:
    """The label's name in the model, entered in `texts`. To scikit-learn "NA" is a class, and "1" is not "01"."""
    for name, known in texts.items():
        if known == label:
            return name
    name = str(label)
    if _core.is_unlabelled(name) or any(_core.same_class(name, other) for other in texts):
        name = f"{name!r} ({len(texts)})"
    texts[name] = label
    return name


def _likely_mark(labels: NDArray[Any]) -> str | None:
    """A class that probably means "unlabelled", as the code to write for it."""
    classes = set(labels.tolist())
    if labels.dtype.kind in "if":
        # Beside 1 alone, -1 is the usual negative class.
        others = classes - {-1}
        return "-1" if -1 in classes and min(others, default=0) >= 0 and others != {1} else None
    # What NumPy makes of NaN, None and -1 in an array of strings.
    marks = ["nan", "None"] if classes <= {"-1", "1", "+1"} else ["nan", "None", "-1"]
    return next((repr(mark) for mark in marks if mark in classes), None)
