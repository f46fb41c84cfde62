"""One model for each key of a Spark DataFrame, streaming or batch; and a study's model for a folder of files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pyspark.sql import Column, DataFrame, functions, types
from pyspark.sql.streaming.state import GroupState, GroupStateTimeout

from starmesh import Model, Options, _core
from starmesh._inputs import Roles, as_texts
from starmesh._spark_columns import as_feature, as_key, is_vector, microseconds, named, packed, unpacked
from starmesh._spark_study import Study, study
from starmesh._spark_triggers import MARK, let_available_now_end

__all__ = ["Study", "label", "study"]

_ANSWER = [
    types.StructField("prediction", types.StringType()),
    types.StructField("confidence", types.DoubleType()),
    types.StructField("basis", types.StringType()),
    types.StructField("ask", types.BooleanType()),
    types.StructField("scores", types.MapType(types.StringType(), types.DoubleType())),
    types.StructField("skipped", types.StringType()),
]
# Checkpoints hold this, so it can never change. `turn` is the text of the last row's place in the order, and then,
# for a key that expires, `@` and the millisecond at which it does.
_STATE = "snapshot binary, turn string"


def label(
    rows: DataFrame,
    *,
    key: str | Sequence[str],
    order: str,
    label_column: str | None = None,
    unlabelled: Any = None,
    features: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    start: Model | None = None,
    expire_after: timedelta | None = None,
    rate: float | None = None,
    **options: Unpack[Options],
) -> DataFrame:
    """Answers for every row, as one `starmesh.Model` for each key would with the key's rows in order.

    The result has the columns of `rows`, and `prediction`, `confidence`, `basis`, `scores` and `skipped`
    (and `ask`, with that option). `skipped` is null, or says why a row got no answer and taught nothing:
    "late" if a later row of its key went in an earlier micro-batch, or "bad value".

    Parameters
    ----------
    key : str or list of str
        The columns that say which stream a row belongs to.
    order : str
        A column of numbers or times that orders a key's rows. Spark keeps no order of its own.
    start : starmesh.Model
        A model that each new key starts from. It sets the options and the features.
    expire_after : timedelta
        In a stream, forget a key that has had no row for this long, by the clock.

    The other parameters are those of `starmesh.Model`, but for `share_labels` and `threads`.
    """
    keys = as_texts(key)
    if not keys:
        raise ValueError("key must name a column; for a single stream, add a constant one")
    if "share_labels" in options:
        raise ValueError("keys cannot share labels on Spark; teach one model, and pass it as start")
    if expire_after is not None and not (rows.isStreaming and expire_after >= timedelta(milliseconds=1)):
        raise ValueError("expire_after needs a streaming DataFrame, and must be at least a millisecond")
    if start is None:
        # Nothing can teach a past row here, so none is kept.
        defaults: Options = {"recent": 0}
        start = Model(rate=rate, **(defaults | options))
    start = Model.from_bytes(start.to_bytes(), **options).fork()
    start._stream.settle(rate)
    saved = start._roles
    marks = (*saved.unlabelled, *as_texts(unlabelled))
    roles = Roles(None, label_column or saved.label_column, marks, as_texts(features), as_texts(ignore))
    label_name, names = _settle_columns(rows, roles, start.features, [*keys, order], needs_labels=not start.classes)
    start._adopt(start._stream, Roles(unlabelled=marks), start._classes, threads=1)
    vectors = [name for name in names if is_vector(rows.schema[name].dataType)]
    if not vectors:
        start._stream.set_column_names(names)

    added = [field for field in _ANSWER if field.name != "ask" or "ask" in start.options]
    if clash := {field.name for field in added}.intersection(name.lower() for name in rows.columns):
        raise ValueError(f"the answers would hide the column {clash.pop()!r}; rename it")
    carried = packed(rows.schema)
    grouping = {f"c{rows.columns.index(name)}": as_key(rows.schema[name]) for name in keys}
    turn = _turn(rows.schema[order])
    prepared = rows.select(
        *carried,
        *(column.alias(alias) for alias, column in grouping.items()),
        *(as_feature(rows.schema[name]).alias(f"x{place}") for place, name in enumerate(names)),
        (_label_text(rows.schema[label_name]) if label_name else functions.lit(None).cast("string")).alias("label"),
        functions.coalesce(turn, functions.lit(0).cast(rows.select(turn).schema[0].dataType)).alias("turn"),
        turn.isNotNull().alias(MARK),
    )
    schema = types.StructType(
        [types.StructField(field.name, field.dataType) for field in prepared.schema][: len(carried)] + added
    )
    job = _Job(start.to_bytes(), names, vectors, schema.names, expire_after)
    groups = prepared.groupBy(*grouping)
    if expire_after:
        let_available_now_end(rows.sparkSession)
    if rows.isStreaming:
        timeout = GroupStateTimeout.ProcessingTimeTimeout if expire_after else GroupStateTimeout.NoTimeout
        answered = groups.applyInPandasWithState(job.stream, schema, _STATE, "append", timeout)
    else:
        answered = groups.applyInPandas(lambda group: job.answer(Model.from_bytes(job.start), group, None)[0], schema)

    class_type = rows.schema[label_name].dataType if label_name else types.StringType()
    unknown = [start._classes[text] for text in filter(None, [start._classes.unknown])]
    if isinstance(class_type, types.NullType) or not _can_hold(class_type, start.classes + unknown):
        class_type = types.StringType()
    return answered.select(
        *unpacked(rows.schema),
        named("prediction").cast(class_type),
        *(field.name for field in added[1:]),
    )


def _settle_columns(
    rows: DataFrame, roles: Roles, saved: list[str], taken: list[str], needs_labels: bool
) -> tuple[str | None, list[str]]:
    """The names of the label column and of the features."""
    label_name = roles.label_among(rows.columns)
    for name in [*taken, *([roles.label_column or "label"] if needs_labels and not label_name else [])]:
        if name not in rows.columns:
            raise ValueError(f"there is no column {name!r}; the columns are {', '.join(rows.columns)}")

    def holds_numbers(name: str) -> bool | None:
        kind = rows.schema[name].dataType
        if isinstance(kind, _TIMES):
            return None
        return isinstance(kind, types.NumericType | types.BooleanType) or is_vector(kind)

    if saved and roles.features and set(saved) != set(roles.features):
        raise ValueError(f"the starting model's features are {', '.join(saved)}; leave features out")
    roles.require(saved, rows.columns)
    return label_name, saved or roles.choose_features(rows.columns, taken, holds_numbers)


_TIMES = (types.TimestampType, types.TimestampNTZType, types.DateType)


def _can_hold(kind: types.DataType, classes: list[Any]) -> bool:
    """Whether a starting model's classes fit the type of the label column."""
    if isinstance(kind, types.NumericType):
        return all(
            type(value) is int or (type(value) is float and not isinstance(kind, types.IntegralType))
            for value in classes
        )
    return all(isinstance(kind, types.BooleanType) and type(value) is bool for value in classes)


def _label_text(field: types.StructField) -> Column:
    """The labels as Python spells them, so that `true` is a starting model's class `True`."""
    text = named(field.name).cast("string")
    return functions.initcap(text) if isinstance(field.dataType, types.BooleanType) else text


def _turn(field: types.StructField) -> Column:
    """The order column as a number."""
    column = named(field.name)
    match field.dataType:
        case types.IntegralType():
            return column.cast("long")
        case types.DecimalType():
            return column
        case types.NumericType():
            return functions.nanvl(column.cast("double"), functions.lit(None))
        case types.TimestampType() | types.TimestampNTZType() | types.DateType():
            return microseconds(column, field.dataType)
    raise ValueError(
        f"order must hold numbers or times, but {field.name!r} is {field.dataType.simpleString()}; cast it"
    )


@dataclass(frozen=True)
class _Job:
    """What runs on the executors."""

    start: bytes
    features: list[str]
    vectors: list[str]
    columns: list[str]
    expire_after: timedelta | None

    def stream(self, key: object, chunks: Iterable[pd.DataFrame], state: GroupState) -> Iterator[pd.DataFrame]:
        if state.hasTimedOut:
            state.remove()
            return
        snapshot, stamped = state.get if state.exists else (self.start, None)
        turn, _, expiry = (stamped or "").partition("@")
        # Spark times a key out only in a batch without its rows, and there may have been none.
        if expiry and int(expiry) < state.getCurrentProcessingTimeMs():
            snapshot, turn = self.start, ""
        model = Model.from_bytes(snapshot)
        if snapshot is not self.start:
            self._check_same(model)
        # A key's rows come in several chunks, in no order.
        answers, stamped = self.answer(model, pd.concat(chunks, ignore_index=True), turn or None)
        if self.expire_after:
            lifetime = self.expire_after // timedelta(milliseconds=1)
            state.setTimeoutDuration(lifetime)
            stamped = f"{stamped or ''}@{state.getCurrentProcessingTimeMs() + lifetime}"
        state.update((model.to_bytes(), stamped))
        yield answers

    def _check_same(self, saved: Model) -> None:
        start = _opened(self.start)
        if not self._suits(saved.features) or saved.options != start.options:
            raise ValueError(
                f"the checkpoint has {saved} on {saved.features}, but the query has {start} on {self.features}; "
                "restore those, or start a new checkpoint"
            )

    def _suits(self, saved: list[str]) -> bool:
        """A key that was saved when vectors were not yet features goes on without them."""
        scalars = [name for name in self.features if name not in self.vectors]
        return saved in ([], scalars) or list(dict.fromkeys(map(self._source, saved))) == self.features

    def _source(self, feature: str) -> str:
        """The column that a model's feature is from: `v` for `v[0]`."""
        return feature if feature in self.features else feature.rpartition("[")[0]

    def _values(self, model: Model, group: pd.DataFrame, in_order: NDArray[np.intp]) -> NDArray[np.float64]:
        """Each row's features, with NaN for a vector of the wrong length. A key's first whole row sets the lengths."""
        first = list(group.columns).index("x0")
        table = group.iloc[:, first : first + len(self.features)]
        if not self.vectors:
            return table.to_numpy(float)
        cells = {name: table.iloc[:, place].to_numpy() for place, name in enumerate(self.features)}
        if not model.features:
            self._name_features(model, cells, in_order)
        lengths = Counter(map(self._source, model._stream.column_names()))
        blocks = [np.full((len(group), 0 if lengths else 1), np.nan)]
        for name, length in lengths.items():
            blank = np.full(length, np.nan)
            fitting = [cell if cell is not None and np.size(cell) == length else blank for cell in cells[name]]
            blocks.append(np.array(fitting if name in self.vectors else cells[name], float).reshape(-1, length))
        return np.hstack(blocks)

    def _name_features(self, model: Model, cells: dict[str, NDArray[Any]], in_order: NDArray[np.intp]) -> None:
        for row in in_order:
            lengths = {name: 0 if cells[name][row] is None else len(cells[name][row]) for name in self.vectors}
            names = [
                feature
                for name in self.features
                for feature in ([f"{name}[{at}]" for at in range(lengths[name])] if name in lengths else [name])
            ]
            # A starting model refuses another width than its own.
            with suppress(ValueError):
                if all(lengths.values()):
                    return model._stream.set_column_names(names)

    def answer(self, model: Model, group: pd.DataFrame, last: str | None) -> tuple[pd.DataFrame, str | None]:
        """The rows with their answers, and the turn that the key has reached."""
        turns, labels = group["turn"].to_numpy(), group["label"].to_numpy(object)
        has_turn, skipped = group[MARK].to_numpy(), np.full(len(group), None)
        if last is not None:
            skipped[turns < (Decimal if turns.dtype == object else turns.dtype.type)(last)] = "late"
        order = np.flatnonzero(has_turn & ~skipped.astype(bool))
        order = order[np.argsort(turns[order])]
        values = self._values(model, group, order)
        skipped[~(has_turn & (np.abs(values) <= _core.MAX_VALUE).all(axis=1))] = "bad value"

        order = order[~skipped[order].astype(bool)]
        is_tied = turns[order][1:] == turns[order][:-1]
        if is_tied.any():
            # Ties go by content, so that a task that runs again gives the same answers.
            ranks = np.r_[0, np.cumsum(~is_tied)]
            order = order[np.lexsort([labels[order].astype(str), *values[order].T[::-1], ranks])]
        # A key without a usable row must not settle the width of its model.
        answers = (model if len(order) else Model()).observe_many(values[order], labels[order])

        names = [str(name) for name in answers.classes]
        known = answers.basis != "none"
        scores = [
            dict(zip(names, row, strict=True)) if has else None
            for row, has in zip(answers.scores.tolist(), known, strict=True)
        ]
        columns: dict[str, Any] = {name: group[name] for name in self.columns if name in group.columns}
        for name, blank, found in [
            ("prediction", None, np.array([*names, None], object)[answers._codes]),
            ("confidence", 0.0, answers.confidence),
            ("basis", "none", answers.basis),
            ("ask", False, answers.ask),
            ("scores", None, np.array(scores, object)),
        ]:
            if name in self.columns:
                columns[name] = np.full(len(group), blank, found.dtype)
                columns[name][order] = found
        return pd.DataFrame(columns | {"skipped": skipped}, copy=False), str(turns[order[-1]]) if len(order) else last


@lru_cache(maxsize=8)
def _opened(snapshot: bytes) -> Model:
    return Model.from_bytes(snapshot)
