"""What a model says about a row, and about a batch."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from starmesh import _core
from starmesh._classes import Classes
from starmesh._frames import Frame
from starmesh._inputs import Coded

Basis = Literal["given", "graph", "nearest", "blend", "none"]


@dataclass(slots=True)
class Answer:
    """The answer for one row."""

    row: int
    """The row's number in its stream, from 0. Each key has a stream of its own."""
    prediction: Any
    """The class, or None."""
    confidence: float
    """How sure the prediction is, from 0 to 1."""
    basis: Basis
    """What the answer rests on: the row's own label, the graph, the nearest label, or nothing yet."""
    ask: bool
    """Whether the model would like a label for this row."""
    _texts: tuple[str, ...] = field(repr=False)
    _scores: bytes = field(repr=False)
    _classes: Mapping[str, Any] = field(repr=False, compare=False)

    @property
    def scores(self) -> dict[Any, float]:
        """A score for each class, summing to 1. Empty if the basis is "none"."""
        return dict(zip(map(self._classes.__getitem__, self._texts), memoryview(self._scores).cast("d"), strict=True))


@dataclass(frozen=True, slots=True)
class Reason:
    """One way in which unknown rows differ from the nearest class."""

    column: str | int
    """The column's name, or its place in a row if it has none."""
    shift: str
    """One of "higher", "lower", "varies more", "varies less" and "other pattern"."""
    deviations: float
    """By how many of the class's standard deviations."""

    @classmethod
    def _all(cls, fields: "_core._Reasons", features: Sequence[str]) -> tuple["Reason", ...]:
        return tuple(cls(features[column] if features else column, shift, size) for column, shift, size in fields)


@dataclass(frozen=True, slots=True)
class Event:
    """Consecutive rows with one prediction. The option `hold` makes events fewer and longer."""

    prediction: Any
    start: int
    """Its first row."""
    end: int | None
    """Its last row, or None while it lasts."""
    confidence: float
    """The mean confidence of its rows so far."""
    key: str | None
    reasons: tuple[Reason, ...] = ()
    """For rows that fit no class, the columns that differ most, the strongest first."""

    def __setstate__(self, state: list[Any]) -> None:
        # A pickle from before there were reasons lacks the last field.
        for name, value in zip(self.__slots__, [*state, ()], strict=False):
            object.__setattr__(self, name, value)

    @classmethod
    def _of(cls, fields: "_core._Event", classes: Classes, features: Sequence[str], key: str | None) -> "Event":
        text, start, end, confidence, reasons = fields
        return cls(classes[text], start, end, confidence, key, Reason._all(reasons, features))


@dataclass(frozen=True, slots=True)
class NewState:
    """Unknown stretches that are alike, and await a name."""

    id: int
    stretches: tuple[tuple[int, int], ...]
    """The first and last row of its newest 1,024 stretches, oldest first."""
    count: int
    """How many stretches it has had."""
    rows: int
    """How many rows they had."""
    nearest: Any
    """The class that its reasons are told against."""
    reasons: tuple[Reason, ...]
    key: str | None

    @classmethod
    def _of(cls, fields: "_core._NewState", classes: Classes, features: Sequence[str], key: str | None) -> "NewState":
        number, stretches, count, rows, nearest, reasons = fields
        nearest_class = None if nearest is None else classes[nearest]
        return cls(number, tuple(stretches), count, rows, nearest_class, Reason._all(reasons, features), key)


@dataclass(frozen=True, slots=True)
class Label:
    """A labelled row or range that can still be taken back."""

    label: Any
    """Its class."""
    id: int
    """What `Model.retract` takes. Each key numbers its own labels, and no number is used twice."""
    first: int
    """Its first row."""
    last: int
    """Its last row."""
    key: str | None
    first_time: str | None
    """The time of its first row, if it came with a frame or a file that has times."""
    last_time: str | None
    doubted: bool
    """Whether the rows around it and the other labels say that it is a slip. It then counts for less."""


@dataclass(frozen=True, slots=True)
class Choice:
    """What `window="auto"` chose."""

    window: int | None
    """The rows in a window, or None if the rows show no order and were taken as a table."""
    hop: int | None
    """The rows from one window to the next."""
    unused: list[str]
    """The columns that were left out as noise, if the columns have names."""


def look_up(classes: list[Any], codes: NDArray[np.int32]) -> NDArray[Any]:
    """`classes[codes]`, in the classes' own type if it is numeric and no code is -1, which gives None."""
    if set(map(type, classes)) in ({int}, {float}, {bool}) and codes.min(initial=0) >= 0:
        table = np.array(classes)
        if table.tolist() == classes:
            return table.take(codes)
    return np.fromiter([*classes, None], object).take(codes)


class Answers:
    """The answers for a batch: an array for each field of `Answer`, made when it is first read."""

    classes: list[Any]
    """The class of each column of `scores`, in the order first seen."""

    def __init__(
        self, batch: _core.Batch, classes: Classes, keys: Coded | None = None, features: Sequence[str] = ()
    ) -> None:
        self._batch, self._length = batch, len(batch)
        self._keys, self._features = keys, features
        self._values = classes
        self._texts = tuple(batch.classes)
        self.classes = [classes[text] for text in self._texts]

    @property
    def _predictions(self) -> list[Any]:
        """What each code stands for."""
        return self.classes + [self._values[text] for text in filter(None, [self._values.unknown])]

    @cached_property
    def row(self) -> NDArray[np.int64]:
        """Each row's number in its stream, or its key's."""
        return self._batch.row()

    @cached_property
    def prediction(self) -> NDArray[Any]:
        """Each row's class. An array of objects, unless the classes are numbers and no row has None."""
        return look_up(self._predictions, self._codes)

    @cached_property
    def confidence(self) -> NDArray[np.float64]:
        """How sure each prediction is, from 0 to 1."""
        return self._batch.confidence()

    @cached_property
    def basis(self) -> NDArray[np.object_]:
        """For each row "given", "graph", "nearest", "blend" or "none"."""
        return np.array(_core.Batch.BASES, object).take(self._batch.basis())

    @cached_property
    def ask(self) -> NDArray[np.bool_]:
        """Whether the model would like a label for each row."""
        return self._batch.ask()

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        """A row for each answer and a column for each of `classes`. A class not yet seen scores 0."""
        return self._batch.scores()

    @cached_property
    def events(self) -> list[Event]:
        """The events that these rows started or ended. Each comes twice: first without an end, later whole.

        Those of `propagate` come once, whole.
        """
        return [
            Event._of(fields, self._values, self._features, self._keys and self._keys[1][self._keys[0][place]])
            for place, fields in self._batch.events()
        ]

    @cached_property
    def choice(self) -> Choice | None:
        """What `propagate` chose for `window="auto"`. A stream's is `Model.choice`."""
        found = self._batch.choice(self._features)
        return found and Choice(*found)

    @cached_property
    def _codes(self) -> NDArray[np.int32]:
        return self._batch.prediction()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Answer:
        if not hasattr(index, "__index__"):
            raise TypeError(f"answers are indexed by one position, not {index!r}; try .prediction or .scores")
        index = operator.index(index)
        basis = self.basis[index]
        code, texts = self._codes[index], () if basis == "none" else self._texts
        return Answer(
            int(self.row[index]),
            None if code < 0 else self._predictions[code],
            float(self.confidence[index]),
            basis,
            bool(self.ask[index]),
            texts,
            self.scores[index, : len(texts)].tobytes(),
            self._values,
        )

    def __iter__(self) -> Iterator[Answer]:
        return map(self.__getitem__, range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        # The core's batch cannot be pickled, so every field is read out of it.
        fields = [name for name, member in vars(Answers).items() if isinstance(member, cached_property)]
        state = vars(self) | {name: getattr(self, name) for name in fields}
        del state["_batch"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An older pickle has no choice, and no batch to ask for one.
        vars(self).update({"choice": None} | state)

    def __repr__(self) -> str:
        return f"<Answers for {len(self)} rows: prediction={np.array2string(self.prediction, threshold=8)}>"

    def _to_frame(self, like: Frame, with_ask: bool) -> Any:
        columns: dict[str, NDArray[Any]]
        columns = {"row": self.row, "prediction": self._codes, "confidence": self.confidence, "basis": self.basis}
        if with_ask:
            columns["ask"] = self.ask
        columns |= {f"score_{text}": self.scores[:, column] for column, text in enumerate(self._texts)}
        return like.like(self._predictions, self._codes, columns)
