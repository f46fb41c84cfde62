"""A study's files, spread over Spark's tasks."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from pyspark import Broadcast
from pyspark.sql import DataFrame, SparkSession, functions, types

from starmesh import StudyModel, _core
from starmesh import _study_tables as tables
from starmesh._study_request import AnyPath, Request

# Recordings differ in length, so a core that is done early should find more to do.
_TASKS_A_CORE = 4
_TYPES = {str: types.StringType(), float: types.DoubleType(), int: types.LongType(), bool: types.BooleanType()}


@dataclass(frozen=True, eq=False)
class Study:
    """The tables of `starmesh.Study`, as DataFrames. Spark caches what they are made from."""

    events: DataFrame
    summary: DataFrame
    files: DataFrame
    _outcomes: DataFrame = field(repr=False)

    def unpersist(self) -> None:
        """Frees the cache. A table that is used after this labels the files again."""
        self._outcomes.unpersist()


def study(
    spark: SparkSession,
    paths: AnyPath | Iterable[AnyPath],
    *,
    model: StudyModel,
    bin: str | int | None = None,
    tasks: int | None = None,
    **options: Any,
) -> Study:
    """Labels recordings with a model, now, and with the answers and keys of `starmesh propagate --from`.

    The driver and every executor must find the files under the same paths of their own file systems. A file that
    cannot be used gets a warning and an `error` in `Study.files`, and costs no other its answers.

    `tasks` is the number of parts that the files are dealt into; by default, four a core. The other parameters are
    those of `starmesh.study`.
    """
    if not isinstance(model, StudyModel):
        raise TypeError(f"model must be a StudyModel, not {type(model).__name__}; StudyModel.load opens a saved one")
    if tasks is not None and tasks < 1:
        raise ValueError(f"tasks must be at least 1, not {tasks}")
    request = Request.of(options, marked=False, threads=1, bin=bin)
    found, model = request.find(paths, marked=False), model._with(request.options)
    layout, context = found.layout(model._learned), spark.sparkContext
    files = [(key, os.path.abspath(path)) for key, path in found.files()]

    # The keys are settled here, where all the files are known.
    reading = [(name, value) for name, value in request.reading if name != "key_from_name"]
    job = _Job(context.broadcast(model.to_bytes()), replace(request, reading=reading), os.path.abspath(layout.path))
    parts = context.parallelize(files, min(len(files), tasks or _TASKS_A_CORE * context.defaultParallelism))
    schema = (
        _struct({"key": str, "path": str} | tables.FILES)
        .add("notices", types.ArrayType(types.StringType()))
        .add("events", types.ArrayType(_struct(tables.EVENTS)))
        .add("summary", types.ArrayType(_struct(tables.budgets(layout.unit))))
    )
    outcomes = spark.createDataFrame(parts.mapPartitions(job.label), schema, verifySchema=False).persist()
    # A saved model has one track.
    events, summary = (outcomes.select("key", functions.inline(name)).drop("track") for name in ("events", "summary"))
    done = Study(
        events if "unknown" in model.options else events.drop("reasons"),
        summary.drop("bin_start") if bin is None else summary,
        outcomes.drop("events", "summary"),
        outcomes,
    )
    _report(done.files)
    return done


def _struct(kinds: tables.Kinds) -> types.StructType:
    return types.StructType([types.StructField(name, _TYPES[kind]) for name, kind in kinds.items()])


def _report(files: DataFrame) -> None:
    """Runs the job, and warns on the driver: nobody reads an executor's warnings."""
    rows = files.select("key", "distance", "is_unlike", "error", "notices").collect()
    tables.warn_of("the notices on the files", [notice for row in rows for notice in row.notices])
    unlike = sorted((row for row in rows if row.is_unlike), key=lambda row: -row.distance)
    tables.warn_of("unlike the marked files, so not to be trusted", [row.key for row in unlike])
    tables.warn_of_errors([row.error for row in rows])


@dataclass(frozen=True)
class _Job:
    """What runs on the executors."""

    snapshot: "Broadcast[bytes]"
    request: Request
    first: str
    """The file that says whether lengths are seconds or rows."""

    def label(self, files: Iterable[tuple[str, str]]) -> Iterator[dict[str, Any]]:
        model = _learned(self.snapshot.value)
        layout = _core.Study([self.first], False, self.request).layout(model)
        for key, path in files:
            [outcome], _ = _core.Study([path], False, self.request).label(model, layout)
            yield {"key": key, "path": path, **outcome}


@lru_cache(maxsize=1)
def _learned(snapshot: bytes) -> _core.StudyModel:
    """Spark keeps its Python workers from task to task, so each learns the model once."""
    return _core.StudyModel.from_bytes(snapshot, {})
