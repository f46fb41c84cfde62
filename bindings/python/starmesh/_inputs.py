"""Turns what callers pass into the arrays and texts that the core takes."""

import datetime
import operator
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from starmesh import _core, _frames
from starmesh._classes import key_text, label_text, text_of
from starmesh._frames import Frame, Times
from starmesh._warn import warn

Coded = tuple[NDArray[np.int32], list[str | None]]

# Single rows ask about the same names again and again.
_label_column = lru_cache(maxsize=64)(lambda names, wanted: _core.label_column(list(map(str, names)), wanted))


def as_numbers(values: Any, dimensions: int) -> NDArray[Any]:
    """Floats in C order. An array that is already so is not copied."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    if hasattr(values, "toarray"):
        raise TypeError("sparse rows are not supported; pass .toarray()")
    try:
        array = np.asarray(values)
    except ValueError:
        _check_widths(values)
        raise
    if array.dtype.kind in "cmMV":
        raise ValueError(f"rows must hold real numbers, not {array.dtype}")
    if array.ndim != dimensions:
        mend = {
            1: "a row is a list, a 1-D array or a dict; observe_many and predict_many take several",
            2: "rows are a 2-D array or a data frame; for a single column, pass .reshape(-1, 1)",
        }
        if dimensions == 2 and array.size and isinstance(array.flat[0], Mapping):
            raise ValueError("a batch of dicts must be a data frame; pass pandas.DataFrame(rows), or one at a time")
        raise ValueError(f"found {array.ndim} dimensions in this {type(values).__name__}, but {mend[dimensions]}")
    try:
        return np.require(array, np.float32 if array.dtype == np.float32 else np.float64, ["C", "A"])
    except (TypeError, ValueError, OverflowError):
        # Slower, but it knows pandas' NA, and says where a value is at fault.
        columns = enumerate(np.atleast_2d(array).T.tolist())
        return np.column_stack([_frames.to_numbers(*column) for column in columns]).reshape(array.shape)


def _check_widths(rows: Iterable[Any]) -> None:
    widths = [np.size(row) for row in rows]
    for row, width in enumerate(widths):
        if width != widths[0]:
            raise ValueError(f"row {row}: expected {widths[0]} values, found {width}") from None


def factorise(what: str, values: Any) -> tuple[NDArray[np.int32], list[Any]]:
    """A code for each value, -1 where it is missing, and the distinct values."""
    if isinstance(values, str | bytes | Mapping | set | frozenset) or getattr(values, "ndim", 1) != 1:
        raise TypeError(f"{what} must be a list, a 1-D array or a series, with one entry a row")
    if _frames.is_series(values):
        mask, present = _frames.present(values)
    elif isinstance(values, np.ndarray) and values.dtype.kind == "f":
        mask = np.ma.filled(~np.isnan(values), False)
        present = values[mask].tolist()
    elif hasattr(values, "to_pylist"):
        # The entries of an Arrow array, nulls included, are wrappers.
        return _core.factorise(values.to_pylist())
    else:
        # `tolist` would turn times into whole numbers.
        is_plain = isinstance(values, np.ndarray) and values.dtype.kind not in "mM"
        return _core.factorise(values.tolist() if is_plain else list(values))
    codes = np.full(len(mask), -1, np.int32)
    codes[mask], distinct = _core.factorise(present)
    return codes, distinct


def code_labels(labels: Any, unlabelled: Sequence[str]) -> tuple[Coded, dict[str, Any]]:
    """The labels for the core, and the value of each text."""
    codes, values = factorise("labels", labels)
    texts = [label_text(value, unlabelled) for value in values]
    given: dict[str, Any] = {}
    for text, value in zip(texts, values, strict=True):
        if text is not None:
            given.setdefault(text, value)
    return (codes, texts), given


def code_keys(keys: Any) -> Coded:
    codes, values = factorise("keys", keys)
    texts = [key_text(value) for value in values]
    missing = np.array([text is None for text in texts] + [True])[codes]
    if missing.any():
        raise ValueError(f"row {missing.argmax()} has no key")
    return codes, texts


def check_threads(threads: int) -> int:
    if not 1 <= operator.index(threads) <= 2**16:
        raise ValueError(f"threads must be from 1 to {2**16}, not {threads}")
    return threads


def check_rate(rate: float | None) -> float | None:
    if rate is not None and not 0 < rate < np.inf:
        raise ValueError(f"rate must be a number of rows a second, above 0, not {rate}")
    return rate


def as_texts(values: Any) -> tuple[str, ...]:
    """One value or several, as text."""
    if values is None:
        return ()
    return tuple(map(text_of, values if _is_several(values) else [values]))


def _is_several(values: object) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str | bytes)


def _listed(names: Collection[str], most: int = 8) -> str:
    return ", ".join([repr(name) for name in list(names)[:most]] + ["..."] * (len(names) > most))


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


@dataclass(frozen=True)
class Roles:
    """Which named column is which."""

    key: str | None = None
    label_column: str | None = None
    unlabelled: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    @classmethod
    def of(cls, key: Any, label_column: Any, unlabelled: Any, features: Any, ignore: Any) -> "Roles":
        if _is_several(key) or _is_several(label_column):
            raise TypeError("key and label_column each name one column; pass values as keys or labels")
        key, label_column = (None if name is None else str(name) for name in (key, label_column))
        return cls(key, label_column, as_texts(unlabelled), as_texts(features), as_texts(ignore))

    def check_unnamed(self, width: int) -> None:
        """Refuses a choice of columns that a bare array, whose columns are all features, would pass over."""
        by_number = any(name.isdecimal() for name in (*self.ignore, self.label_column or ""))
        if by_number or len(self.features) not in (0, width):
            raise ValueError(
                "features, ignore and label_column choose among named columns, and an array has none; "
                "slice it, or pass a data frame"
            )

    def label_among(self, names: Collection[str]) -> str | None:
        """The column of labels, if there is one. As on the command line, `Label` serves as `label`."""
        names = tuple(names)
        place = _label_column(names, self.label_column or None)
        found: str | None = None if place is None else names[place]
        return None if found in self.features else found

    def choose_features(
        self, names: Collection[str], taken: Collection[str], holds_numbers: Callable[[str], bool | None]
    ) -> list[str]:
        """Settles the features from the first rows. `holds_numbers` is None for a column of times."""
        for name in (*self.features, *self.ignore):
            if name not in names:
                raise ValueError(f"there is no column {name!r}; the columns are {_listed(names)}")
        label = self.label_among(names)
        others = [name for name in (self.key, *taken) if name is not None and name in names]
        if clash := set(others).intersection(self.features):
            raise ValueError(f"the column {clash.pop()!r} holds the labels or the keys, so it cannot be a feature")
        columns = [(name, bool(self.features) or holds_numbers(name)) for name in names]
        chosen, _, words = _core.choose_columns(columns, label, self.features, [*self.ignore, *others])
        if not chosen:
            raise ValueError(f"found no features among the columns {_listed(names)}; name them in features")
        if words:
            warn(f"left out, since they do not hold numbers: {_listed(words)}; encode them, or name them in ignore")
        return chosen

    def features_of_frame(self, frame: Frame, taken: Collection[str]) -> list[str]:
        def holds_numbers(name: str) -> bool | None:
            if frame.is_numeric(name):
                return True
            # One stray word in a column of numbers is an error to report, not a reason to leave it out.
            sample = _frames.present(frame[name].head(1000))[1]
            return None if frame.is_time(name) else 2 * sum(map(_is_number, sample)) >= len(sample)

        return self.choose_features(frame.names, taken, holds_numbers)

    def times_of(self, frame: Frame, features: Sequence[str]) -> Times | None:
        """A frame's clock: a column, or else an index of times."""
        taken = set(features)
        columns = [(name, None if frame.is_time(name) else False) for name in frame.names if name not in taken]
        name = _core.choose_columns(columns, None, (), ())[1] if columns else None
        return frame.index_of_times() if name is None else Times(name, frame.by_position(name))

    def split_frame(
        self, frame: Frame, features: Sequence[str], labels: Any, keys: Any
    ) -> tuple[Sequence[str], NDArray[Any], Any, Any]:
        """The features' names and values, the labels and the keys. Labels or keys that were passed stand."""
        frame.check_aligned("labels", labels)
        frame.check_aligned("keys", keys)
        # Labels passed as one of the frame's own columns must not be learned from as a feature too.
        taken = [str(column.name) for column in (labels, keys) if frame.is_source_of(column)]
        if labels is None:
            if name := self.label_among(frame.names):
                labels = frame[name]
            elif self.label_column is not None and not features:
                raise ValueError(f"there is no column {self.label_column!r}; the columns are {_listed(frame.names)}")
        if keys is None and self.key in frame.names:
            keys = frame[self.key]
        features = features or self.features_of_frame(frame, taken)
        self.require(features, frame.names)
        return features, frame.numbers(features), labels, keys

    def features_of_record(self, record: Mapping[str, Any]) -> list[str]:
        def holds_numbers(name: str) -> bool | None:
            value = record[name]
            is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta | np.datetime64)
            return None if is_time else value is None or _is_number(value)

        return self.choose_features(record, (), holds_numbers)

    def require(self, features: Sequence[str], names: Collection[str]) -> None:
        """Refuses rows that lack a feature, and names what they have in its place."""
        if missing := [name for name in features if name not in names]:
            known = {*features, *self.ignore, self.key, self.label_among(names)}
            unknown = [name for name in names if name not in known]
            others = f"; not among the features: {_listed(unknown)}" if unknown else ""
            raise ValueError(f"there is no column {_listed(missing)}{others}")
