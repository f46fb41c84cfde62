"""`Model`: the library's verbs, for Python's rows, frames and classes."""

from __future__ import annotations

import inspect
import operator
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, overload

from starmesh import _core, _frames, _options
from starmesh._answers import Answer, Answers, Choice, Event, Label, NewState
from starmesh._classes import Classes, check_class_count, class_text, key_text, label_text, text_of
from starmesh._frames import Frame
from starmesh._inputs import Roles, as_numbers, check_rate, check_threads, code_keys, code_labels
from starmesh._options import Options
from starmesh._records import Records
from starmesh._warn import warn

if TYPE_CHECKING:
    import pandas
    import polars
    from numpy.typing import ArrayLike

    from starmesh._frames import AnyFrame

    Row = ArrayLike | Mapping[Any, Any]
    Rows = ArrayLike | pandas.DataFrame | polars.DataFrame
    Column = Iterable[Any] | None

# The name under which a snapshot keeps the types of the classes.
_ATTACHMENT = "python"
_ROWS_BEFORE_WARNING = 100


class Model:
    """Labels a stream, or one stream for each key, from the few rows that come with a label.

    A call that raises, even for Ctrl-C, has changed nothing.

    Parameters
    ----------
    key : str
        Keep a model for each value of this column. With arrays, pass the values as `keys`.
    share_labels : bool, default False
        Let a label for one key teach them all. Windows and unlabelled rows stay apart.
    label_column : str, default "label"
        The column of a frame, or the entry of a dict, that holds the class.
    unlabelled : value or list
        Further labels that mean "no class", such as -1.
    features, ignore : list of str
        The columns to use, or those to leave out. By default, the first rows' columns of numbers.
    background : value
        With `window="auto"`: the class of most unlabelled rows, so that only events need labels.
    rate : float
        Rows a second, for options that are given as times. By default, what the first frame's times show.
    sound_rate : float
        Samples a second, if the rows are sound. `window="auto"` then reads their spectrogram.
    threads : int, default 1
        Threads for large batches. The answers are the same for any number.
    """

    def __init__(
        self,
        *,
        key: str | None = None,
        share_labels: bool = False,
        label_column: str | None = None,
        unlabelled: Any = None,
        features: str | Iterable[Hashable] | None = None,
        ignore: str | Iterable[Hashable] | None = None,
        background: Any = None,
        rate: float | None = None,
        sound_rate: float | None = None,
        threads: int = 1,
        **options: Unpack[Options],
    ) -> None:
        stream = _core.Stream(_options.to_texts(options), key is not None, share_labels)
        if (rate := check_rate(rate) or check_rate(sound_rate)) is not None:
            stream.settle(rate)
        if sound_rate is not None:
            stream.set_sound_rate(sound_rate)
        roles, classes = Roles.of(key, label_column, unlabelled, features, ignore), Classes()
        if background is not None:
            stream.set_background(text := class_text(background, roles.unlabelled))
            classes.add(text, background)
        if (unknown := options.get("unknown")) is not None:
            classes.add(str(unknown), unknown)
        self._adopt(stream, roles, classes, threads)

    def _adopt(self, stream: _core.Stream, roles: Roles, classes: Classes, threads: int) -> Self:
        stream.set_threads(check_threads(threads))
        self._stream, self._roles, self._classes, self._threads = stream, roles, classes, threads
        classes.unknown = dict(stream.options()).get("unknown")
        self._records = Records(roles, stream.column_names())
        # What the core gets for a row without a key. It refuses None, which sends the row the slow way.
        self._unnamed = "" if roles.key is None else None
        self._warned: set[str] = set()
        self._rows_until_warning = _ROWS_BEFORE_WARNING
        return self

    def observe(self, row: Row, label: Any = None, *, key: Any = None) -> Answer:
        """Answers for the next row, and learns from it. The row is a list, a 1-D array, a dict or a series."""
        given = row
        if type(row) is dict and self._records.features:
            row, label, key = self._records.split(row, label, key)
        text = None if label is None else label_text(label, self._roles.unlabelled)
        name = self._unnamed if key is None else self._key(key)
        try:
            number, place, confidence, basis, ask, texts, scores = self._stream.observe(row, text, name)
        except TypeError:
            return self._tidy_row(given, label, key, learn=True)
        classes = self._classes
        if text is not None:
            classes.add(text, label)
        self._rows_until_warning -= 1
        if self._rows_until_warning <= 0:
            self._warn()
        prediction = None if place is None else classes[texts[place] if place >= 0 else classes.unknown or ""]
        return Answer(number, prediction, confidence, basis, ask, texts, scores, classes)

    def predict(self, row: Row, *, key: Any = None) -> Answer:
        """Answers as if this were the next row, and changes nothing."""
        given = row
        if type(row) is dict and self._records.features:
            row, _, key = self._records.split(row, None, key)
        name = self._unnamed if key is None else self._key(key)
        try:
            number, place, confidence, basis, ask, texts, scores = self._stream.predict(row, name)
        except TypeError:
            return self._tidy_row(given, None, key, learn=False)
        prediction = (
            None if place is None else self._classes[texts[place] if place >= 0 else self._classes.unknown or ""]
        )
        return Answer(number, prediction, confidence, basis, ask, texts, scores, self._classes)

    def _tidy_row(self, row: Any, label: Any, key: Any, learn: bool) -> Answer:
        """The slow path, for a row that the core does not take as it is, or one that is at fault."""
        features: Sequence[str] = self._records.features
        if (record := self._records.as_record(row)) is not None:
            features = features or self._roles.features_of_record(record)
            row, label, key = Records(self._roles, features).split(record, label, key)
            row = [_frames.to_numbers(name, [value])[0] for name, value in zip(features, row, strict=True)]
        row = as_numbers(row, 1)
        self._key(key)
        with self._naming(features, keep=learn):
            return self.observe(row, label, key=key) if learn else self.predict(row, key=key)

    # A frame also passes for an array, so the order of these two decides.
    @overload
    def observe_many(  # type: ignore[overload-overlap]
        self,
        rows: AnyFrame,
        labels: Column = None,
        *,
        keys: Column = None,
        ranges: bool = False,
        as_frame: Literal[True] = True,
    ) -> AnyFrame: ...
    @overload
    def observe_many(
        self, rows: Rows, labels: Column = None, *, keys: Column = None, ranges: bool = False, as_frame: bool = True
    ) -> Answers: ...
    def observe_many(
        self, rows: Any, labels: Column = None, *, keys: Column = None, ranges: bool = False, as_frame: bool = True
    ) -> Any:
        """`observe` for each row in turn: faster, with the same results.

        A pandas or Polars frame's columns are matched by name, and supply the labels and keys unless those are
        passed. It gives a frame of its kind, unless `as_frame` is False. Anything else gives `Answers`.

        With `ranges`, consecutive rows with one label are one marked range, of which only a few points are
        learned from, so that a long range does not outvote a short one.
        """
        frame = Frame.of(rows)
        features, values, labels, coded_keys = self._read(frame, rows, labels, keys)
        coded, given = (None, {}) if labels is None else code_labels(labels, self._roles.unlabelled)
        if coded_keys is None:
            check_class_count(given)
        awaits_rate = self._stream.awaits_rate()
        times = self._roles.times_of(frame, features) if frame is not None and (given or awaits_rate) else None
        with self._naming(features, keep=True):
            if awaits_rate:
                self._stream.settle(times.rate(coded_keys and coded_keys[0]) if times else None)
                self._stream.set_threads(self._threads)
            batch = self._stream.observe_many(values, coded, coded_keys, ranges, times.text_at if times else None)
        for text, value in given.items():
            self._classes.add(text, value)
        self._rows_until_warning -= len(batch)
        if self._rows_until_warning <= 0:
            self._warn()
        return self._present(Answers(batch, self._classes, coded_keys, features), frame if as_frame else None)

    @overload
    def predict_many(self, rows: AnyFrame, *, keys: Column = None) -> AnyFrame: ...
    @overload
    def predict_many(self, rows: ArrayLike, *, keys: Column = None) -> Answers: ...
    def predict_many(self, rows: Any, *, keys: Column = None) -> Any:
        """`predict` for many rows. They pass through a copy of the window, if there is one, and teach nothing."""
        frame = Frame.of(rows)
        features, values, _, coded_keys = self._read(frame, rows, (), keys)
        with self._naming(features, keep=False):
            return self._present(Answers(self._stream.predict_many(values, coded_keys), self._classes), frame)

    def _read(self, frame: Frame | None, rows: Any, labels: Any, keys: Any) -> tuple[Sequence[str], Any, Any, Any]:
        """The features' names, their values, the labels and the keys."""
        features: Sequence[str] = self._records.features
        if frame is not None:
            features, rows, labels, keys = self._roles.split_frame(frame, features, labels, keys)
        self._check_keyed(keys is not None)
        rows = as_numbers(rows, 2)
        if not features:
            self._roles.check_unnamed(rows.shape[1])
        return features, rows, labels, None if keys is None else code_keys(keys)

    def _present(self, answers: Answers, frame: Frame | None) -> Any:
        return answers if frame is None else answers._to_frame(frame, with_ask="ask" in self.options)

    @contextmanager
    def _naming(self, features: Sequence[str], keep: bool) -> Iterator[None]:
        """Gives the columns their first names, which stay only if asked to and the call succeeds."""
        if not features or self._records.features:
            yield
            return
        before = self._stream.copy()
        try:
            self._stream.set_column_names(features)
            yield
        except BaseException:
            self._stream = before
            raise
        if keep:
            self._records = Records(self._roles, features)
        else:
            self._stream = before

    def _check_keyed(self, has_key: bool) -> None:
        if has_key and self._roles.key is None:
            raise ValueError("this model has no keys; make it with Model(key=...)")
        if not has_key and self._roles.key is not None:
            raise ValueError(f"each row needs a key: pass it, or a column named {self._roles.key!r}")

    def _key(self, key: Any) -> str:
        text = key_text(key)
        self._check_keyed(text is not None)
        return text or ""

    def _warn(self) -> None:
        # The gaps double, since with many keys the question is not free.
        self._rows_until_warning = self.rows
        for key, kind, text in self._stream.warnings():
            if kind not in self._warned:
                self._warned.add(kind)
                warn(text if key is None else f"key {key!r}: {text}")

    def teach(self, row: int, label: Any, *, key: Any = None) -> None:
        """Labels a past row, by its `Answer.row`, as if it arrived again now. Earlier answers stand.

        It replaces any label that the row has. The option `recent` says how far back this reaches.
        """
        text = self._lesson(label, row)
        self._stream.teach(row, text, self._key(key))
        self._classes.add(text, label)

    def teach_range(self, first: int, last: int, label: Any, *, key: Any = None) -> None:
        """`teach` for a range of rows, both ends included. Its length does not set its weight."""
        text = self._lesson(label, first, last)
        self._stream.teach_range(first, last, text, self._key(key))
        self._classes.add(text, label)

    def new_states(self, *, key: Any = None) -> list[NewState]:
        """With the option `unknown`, the states that await a name, of one key or of all. Each key's are oldest first."""
        keys: list[str | None] = [*self.keys] if key is None and self._roles.key is not None else [key_text(key)]
        found = ((fields, own) for own in keys for fields in self._stream.new_states(self._key(own)))
        return [NewState._of(fields, self._classes, self._records.features, own) for fields, own in found]

    def name_state(self, state: NewState, label: Any) -> None:
        """Labels every stretch of one of the `new_states`, however old. The class may be a known one."""
        text = self._lesson(label)
        self._stream.name_state(state.id, text, self._key(state.key))
        self._classes.add(text, label)

    def dismiss_state(self, state: NewState) -> None:
        """Stops asking about one of the `new_states`. Its rows stay unknown."""
        self._stream.dismiss_state(state.id, self._key(state.key))

    def labels(self, *, key: Any = None) -> list[Label]:
        """The labels that can still be taken back, of one key or of all. Each key's are oldest first."""
        found = self._stream.labels(None if key is None else self._key(key))
        return [Label(self._classes[fields[0]], *fields[1:]) for fields in found]

    def retract(self, label: Label | int, *, key: Any = None) -> None:
        """Takes back one of the `labels`, or the one with this id. A class goes with its last label."""
        label_id, key = (label.id, label.key) if isinstance(label, Label) else (operator.index(label), key)
        if not 0 <= label_id < 2**64:
            raise ValueError(f"there is no label {label_id}: ids count from 1")
        self._stream.retract(label_id, self._key(key))
        self._classes = self._classes.among(self._stream.classes())

    def rename(self, label: Any, name: Any) -> None:
        """Gives a class another name, for every key. If a class has that name, the two are merged."""
        text = self._lesson(name)
        self._stream.rename(text_of(label), text)
        classes = self._classes.like(self._classes)
        classes.add(text, name)
        self._classes = classes.among(self._stream.classes())

    def remove(self, label: Any) -> None:
        """Removes a class and all its labels, for every key."""
        self._stream.remove(text_of(label))
        self._classes = self._classes.among(self._stream.classes())

    def export_labels(self, path: str | os.PathLike[str], *, format: str = "csv", by_time: bool = False) -> None:
        """Writes the `labels` as a file that `starmesh label --labels` reads.

        It goes by row, unless `by_time` is asked for and every label has its times.
        """
        self._save_roles()
        Path(path).write_bytes(self._stream.export_labels(format, by_time))

    def _lesson(self, label: Any, *rows: int) -> str:
        text = class_text(label, self._roles.unlabelled)
        for row in rows:
            if not 0 <= row < 2**63:
                raise ValueError(f"there is no row {row}: rows are numbered from 0")
        return text

    def interrupt(self, *, key: Any = None) -> None:
        """Says that the next row does not follow the last one. No window, range or event spans the break."""
        self._stream.interrupt(self._key(key))

    def event(self, *, key: Any = None) -> Event | None:
        """The event that the latest row belongs to. `Answers.events` has each start and end in a batch."""
        found = self._stream.event(self._key(key))
        return found and Event._of(found, self._classes, self._records.features, key_text(key))

    def choice(self, *, key: Any = None) -> Choice | None:
        """What `window="auto"` has chosen from the marks so far. There is none before the first has ended."""
        found = self._stream.choice(self._key(key))
        return found and Choice(*found)

    def asked(self, *, key: Any = None) -> list[int]:
        """The rows that the model asked about and that still await a label, oldest first."""
        return self._stream.asked(self._key(key))

    def fork(self, *, key: str | None = None, share_labels: bool = False) -> Self:
        """A model for another stream, or for each `key`, that starts at row 0 with what this one learned."""
        stream, roles = self._stream.fork(key is not None, share_labels), replace(self._roles, key=key)
        return object.__new__(type(self))._adopt(stream, roles, Classes(self._classes), self._threads)

    @property
    def options(self) -> dict[str, Any]:
        """The options in force, defaults included."""
        return _options.from_texts(self._stream.options())

    @property
    def frozen(self) -> bool:
        """The option `freeze`, which can be set at any time. While it is on, only labels teach."""
        return bool(self.options.get("freeze"))

    @frozen.setter
    def frozen(self, frozen: bool) -> None:
        self._stream.set_frozen(frozen)

    @property
    def unknown(self) -> Any:
        """The option `unknown`, which can be set at any time. None switches it off."""
        return self._classes.unknown and self._classes[self._classes.unknown]

    @unknown.setter
    def unknown(self, name: Any) -> None:
        text = None if name is None else str(name)
        self._stream.set_unknown(text)
        # Answers already given keep the name that they had.
        self._classes = self._classes.like(self._classes)
        self._classes.unknown = text
        if text is not None:
            self._classes.add(text, name)

    @property
    def classes(self) -> list[Any]:
        """The classes so far, of all keys, in the order first seen."""
        return list(dict.fromkeys(self._classes[text] for text in self._stream.classes()))

    @property
    def background(self) -> Any:
        """The class of most unlabelled rows, or None. It is a class without any label, and follows `rename`."""
        text = self._stream.background()
        return None if text is None else self._classes[text]

    @property
    def features(self) -> list[str]:
        """The names of a row's values; empty until a frame or a dict has been observed."""
        return list(self._records.features)

    @property
    def keys(self) -> list[str]:
        """The keys so far, as text, in the order first seen."""
        return self._stream.keys() or []

    @property
    def rows(self) -> int:
        """The number of rows so far, of all keys together."""
        return self._stream.rows()

    @property
    def warnings(self) -> list[str]:
        """What should be known about the stream as it stands."""
        return [text if key is None else f"key {key!r}: {text}" for key, _, text in self._stream.warnings()]

    def to_bytes(self) -> bytes:
        """The whole state, as a snapshot that the command line and every later release can open."""
        self._stream.attach(_ATTACHMENT, self._classes.to_bytes())
        self._save_roles()
        return self._stream.to_bytes()

    def _save_roles(self) -> None:
        self._stream.save_roles((self._roles.key, self._roles.label_column, self._roles.unlabelled))

    @classmethod
    def from_bytes(cls, data: bytes, *, key: str | None = None, threads: int = 1, **options: Unpack[Options]) -> Self:
        """Opens a snapshot. An option that differs from the saved one is an error, but `freeze` is switched.

        `key` renames the key column.
        """
        stream = _core.Stream.from_bytes(bytes(memoryview(data)), _options.to_texts(options))
        saved_key, label_column, unlabelled = stream.saved_roles()
        if stream.keys() is not None:
            key = key or saved_key or "key"
        elif key is not None:
            raise ValueError("the snapshot has no keys; fork(key=...) starts each key from it")
        roles, classes = Roles(key, label_column, tuple(unlabelled)), Classes.from_bytes(stream.attachment(_ATTACHMENT))
        return object.__new__(cls)._adopt(stream, roles, classes, threads)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the snapshot to a file, which is replaced whole or not at all."""
        _core.save(Path(path), self.to_bytes())

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, key: str | None = None, threads: int = 1, **options: Unpack[Options]
    ) -> Self:
        """`from_bytes` for a file, such as one that `starmesh label --state` wrote."""
        return cls.from_bytes(Path(path).read_bytes(), key=key, threads=threads, **options)

    def __getstate__(self) -> dict[str, Any]:
        # Plain values only, so that a later release can read an old pickle.
        roles, classes = dict(vars(self._roles)), dict(self._classes)
        return {"snapshot": self._stream.to_bytes(), "roles": roles, "classes": classes, "threads": self._threads}

    def __setstate__(self, state: dict[str, Any]) -> None:
        stream = _core.Stream.from_bytes(state["snapshot"], {})
        self._adopt(stream, Roles(**state["roles"]), Classes(state["classes"]), state["threads"])

    def __repr__(self) -> str:
        keyed = {"key": self._roles.key, "share_labels": self._stream.shares_labels()}
        options = {name: value for name, value in keyed.items() if value} | self.options
        return f"Model({', '.join(f'{name}={value!r}' for name, value in options.items())})"


Model.__doc__ = f"{inspect.cleandoc(Model.__doc__ or '')}\n{_options.describe()}"
