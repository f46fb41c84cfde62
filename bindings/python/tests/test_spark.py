"""Spark on two executor processes, against one model for each key in this process."""

import os
import re
import signal
import sys
import time
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
import starmesh
from motors import PERIODS, assert_as_written, tables_of_command, write_study
from pyspark.ml.linalg import Vectors
from pyspark.sql import SparkSession, functions
from starmesh import Model, StarmeshWarning
from starmesh.spark import label, study

SCHEMA = "unit string, t long, x double, y double, label long"
OPTIONS = {"window": 4, "window_features": "raw"}


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Europe/Berlin",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        # So small that each key's rows come in several chunks.
        "spark.sql.execution.arrow.maxRecordsPerBatch": "32",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        # Short runs gain nothing from the optimising compiler.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def readings():
    """Six units of 300 rows, in order, which switch between two states."""
    rng = np.random.default_rng(0)
    t, unit = np.divmod(np.arange(1800), 6)
    state = (t // 20 + unit) % 2
    x, y = rng.normal(size=(2, 1800)) + 2 * state
    labels = pd.array(state, "Int64")
    labels[t % 60 != 10] = None
    return pd.DataFrame({"unit": unit.astype(str), "t": t, "x": x, "y": y, "label": labels})


def deliver(rows, folder, name):
    """Writes the rows in random order, as a file that appears whole."""
    folder.mkdir(exist_ok=True)
    rows.sample(frac=1, random_state=0).to_parquet(folder / f".{name}", index=False)
    (folder / f".{name}").rename(folder / f"{name}.parquet")


def assert_same(found, rows):
    expected = Model(key="unit", ignore="t", **OPTIONS).observe_many(rows)
    found = pd.DataFrame([row.asDict() for row in found.collect()]).sort_values(["t", "unit"], ignore_index=True)
    assert found[["unit", "t", "x", "y"]].equals(rows[["unit", "t", "x", "y"]])
    assert found["prediction"].astype("Int64").equals(expected["prediction"])
    assert found[["confidence", "basis"]].equals(expected[["confidence", "basis"]])
    assert [(scores or {}).get("1", 0) for scores in found["scores"]] == expected["score_1"].tolist()
    assert found["skipped"].isna().all()


def test_a_shuffled_batch(spark, readings, tmp_path):
    deliver(readings, tmp_path, "all")
    assert_same(label(spark.read.parquet(str(tmp_path)).repartition(3), key="unit", order="t", **OPTIONS), readings)


@pytest.mark.long
def test_a_stream_survives_a_killed_executor_and_a_restart(spark, readings, tmp_path):
    inbox, out, killed = tmp_path / "in", str(tmp_path / "out"), tmp_path / "killed"

    def kill_once(chunks):
        """Runs in the task that holds the state, and kills its executor after some answers have left."""
        for chunk in chunks:
            yield chunk
            if (chunk["t"] >= 100).any():
                try:
                    killed.touch(exist_ok=False)
                except FileExistsError:
                    continue
                parents = psutil.Process().parents()
                executor = next(p for p in parents if "CoarseGrainedExecutorBackend" in " ".join(p.cmdline()))
                killed.write_text(str(executor.pid))
                os.kill(executor.pid, signal.SIGKILL)

    def start():
        answers = label(spark.readStream.schema(SCHEMA).parquet(str(inbox)), key="unit", order="t", **OPTIONS)
        writer = answers.mapInPandas(kill_once, answers.schema).writeStream
        return writer.option("checkpointLocation", str(tmp_path / "checkpoint")).format("parquet").start(out)

    first, second, third = (readings[part : part + 600] for part in (0, 600, 1200))
    deliver(first, inbox, "first")
    query = start()
    query.processAllAvailable()
    deliver(second, inbox, "second")
    query.processAllAvailable()
    query.stop()
    assert not psutil.pid_exists(int(killed.read_text()))

    late = first[:1].assign(x=50.0, label=7)
    deliver(pd.concat([third, late]), inbox, "third")
    query = start()
    query.processAllAvailable()
    query.stop()

    found = spark.read.parquet(out)
    assert_same(found.where("x != 50"), readings)
    assert [(row.skipped, row.prediction) for row in found.where("x = 50").collect()] == [("late", None)]


@pytest.mark.long
def test_an_idle_key_expires_and_starts_afresh(spark, readings, tmp_path):
    def wait_for(condition):
        deadline = time.monotonic() + 300
        while not any(map(condition, query.recentProgress)):
            assert query.isActive and time.monotonic() < deadline, query.exception()
            time.sleep(0.2)

    rows = readings[readings["unit"] == "0"]
    deliver(rows[:20], tmp_path, "first")
    stream = spark.readStream.schema(SCHEMA).parquet(str(tmp_path))
    answers = label(stream, key="unit", order="t", expire_after=timedelta(milliseconds=1))
    query = answers.writeStream.format("memory").queryName("expiring").start()
    try:
        wait_for(lambda progress: progress.batchId > 0 and progress.stateOperators[0].numRowsTotal == 0)
        deliver(rows[20:25], tmp_path, "second")
        wait_for(lambda progress: progress.numInputRows == 5)
    finally:
        query.stop()
    bases = {row.t: row.basis for row in spark.table("expiring").collect()}
    assert bases[19] != "none" and {bases[t] for t in range(20, 25)} == {"none"}


def test_a_starting_model_and_awkward_columns(spark):
    start, noon, big = Model(), datetime(2020, 1, 1, 12), 2**62 + 1
    start.observe_many(pd.DataFrame({"volts.a": [0.0, 9.0], "label": ["low", "high"]}))
    schema = "site int, unit long, at timestamp, `volts.a` decimal(4, 1), serial long, tags array<long>"
    rows = [
        (1, big, noon, Decimal(8), big, [big, None]),
        (1, big, noon + timedelta(microseconds=1), None, None, None),
        (None, big, noon, Decimal(1), 3, []),
        (1, big, None, Decimal(1), 4, [1]),
    ]
    found = label(spark.createDataFrame(rows, schema), key=["site", "unit"], order="at", start=start).collect()
    by_serial = {row.serial: row for row in found}
    assert [tuple(by_serial[row[4]])[:6] for row in rows] == rows
    answers = [(by_serial[row[4]].prediction, by_serial[row[4]].skipped) for row in rows]
    assert answers == [("high", None), (None, "bad value"), ("low", None), (None, "bad value")]


def drain(answers, folder):
    """Runs a stream over all that has been delivered, and returns all its answers so far."""
    writer = answers.writeStream.trigger(availableNow=True).option("checkpointLocation", str(folder / "checkpoint"))
    query = writer.format("parquet").start(str(folder / "out"))
    try:
        assert query.awaitTermination(120), "the query does not end"
    finally:
        query.stop()
    return answers.sparkSession.read.parquet(str(folder / "out"))


def test_passed_through_columns_are_untouched(spark, tmp_path):
    # Berlin's clocks went back at 01:00 UTC, so the first two times read the same there.
    rows = spark.sql("""
        select 1 unit, t, 0d x, 'a' label, at, local, day, real, cast(real as float) single, span,
            array(at, null) times, map(nvl(at, now()), array(real, null)) by_time,
            if(t < 3, named_struct('at.b', at, 'real', real, 'big', 4611686018427387905L), null) nested
        from values
            (0, timestamp'2023-10-29 00:30:00Z', timestamp_ntz'2023-03-26 02:30:00.000001', date'0001-01-01',
                double('NaN'), interval '999999 01:02:03.000004' day to second),
            (1, timestamp'2023-10-29 01:30:00Z', timestamp_ntz'9999-12-31 23:59:59.999999', date'9999-12-31', -0d, null),
            (2, timestamp'1000-01-01 00:00:00.000001Z', timestamp_ntz'1500-01-01 00:00:01', null, double('inf'), null),
            (3, null, null, date'2023-10-29', null, interval '-0 00:00:00.5' day to second)
        as given(t, at, local, day, real, span)
    """)
    rows.write.parquet(str(tmp_path / "in"))
    rows, stream = spark.read.parquet(str(tmp_path / "in")), spark.readStream.schema(rows.schema)
    roles = {"key": "unit", "order": "t", "features": "x"}

    def exactly(frame):
        cells = functions.to_json(functions.struct(*rows.columns), {"timeZone": "UTC"})
        return sorted(frame.select(cells, *(frame[name].cast("string") for name in rows.columns)).collect())

    for found in label(rows, **roles), drain(label(stream.parquet(str(tmp_path / "in")), **roles), tmp_path):
        assert found.select(rows.columns).dtypes == rows.dtypes
        assert exactly(found) == exactly(rows)


def test_arrays_and_vectors_are_features(spark):
    table = np.random.default_rng(0).normal(size=(12, 6)).astype(np.float32).astype(float)
    labels = ["a", "b"] + [None] * 10
    rows = [
        (1, t, x[0], x[1:3], Vectors.dense(x[3:]) if t % 2 else Vectors.sparse(3, range(3), x[3:]), labels[t])
        for t, x in enumerate(table.tolist())
    ]
    sound = Vectors.dense([0, 0, 0])
    bad = [(None, sound), ([1.0], sound), ([1.0, None], sound), ([1.0, 2.0], None)]
    rows += [(1, 20 + t, 0.0, *cells, None) for t, cells in enumerate(bad)] + [(2, 30, 0.0, [], sound, None)]
    schema = spark.createDataFrame(rows[:1], ["unit", "t", "x", "embedding", "vector", "label"]).schema
    found = label(spark.createDataFrame(rows, schema), key="unit", order="t").orderBy("t").collect()
    assert [tuple(row)[:6] for row in found] == rows
    assert [row.confidence for row in found[:12]] == Model().observe_many(table, labels).confidence.tolist()
    assert [row.skipped for row in found] == [None] * 12 + ["bad value"] * 5


def test_a_decimal_order_keeps_its_digits_and_an_expiring_stream_ends(spark, tmp_path):
    schema, base = "unit int, t decimal(38, 0), x array<double>, label string", 10**30

    def run(rows, expire_after=timedelta(days=1)):
        rows = spark.createDataFrame([(1, Decimal(base + t), [x, 0.0], name) for t, x, name in rows], schema)
        rows.coalesce(1).write.mode("append").parquet(str(tmp_path / "in"))
        stream = spark.readStream.schema(schema).parquet(str(tmp_path / "in"))
        found = drain(label(stream, key="unit", order="t", expire_after=expire_after), tmp_path)
        return [(row.prediction, row.skipped) for row in found.orderBy("t").collect()]

    first = run([(6, 1.0, None), (2, 9.0, "high"), (1, 0.0, None), (3, 0.5, "low")])
    assert first == [(None, None), ("high", None), ("low", None), ("low", None)]
    second = run([(7, 8.0, None), (5, 8.0, None)], timedelta(milliseconds=1))
    assert second[3:] == [(None, "late"), ("low", None), ("high", None)]
    assert run([(8, 8.0, None)])[-1] == (None, None)


def test_boolean_labels_are_a_starting_models_booleans(spark):
    start = Model()
    start.observe_many([[0.0], [9.0]], [False, True])
    rows = spark.createDataFrame([(1, 0, 8.0, True), (1, 1, 8.5, None)], "unit int, t int, x double, label boolean")
    answer = label(rows, key="unit", order="t", start=start).where("t = 1").collect()[0]
    assert answer.prediction is True and set(answer.scores) == {"False", "True"}


def examples_in_the_docs():
    page = (Path(__file__).parents[3] / "docs" / "python.md").read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", page.split("## Spark")[1], re.DOTALL)


def test_the_examples_in_the_docs(spark):
    call, kafka, _study = examples_in_the_docs()
    values = [(b"pump-1", b'{"speed": 4.6}', 0), (b"pump-1", b"not JSON", 1)]
    names = {"spark": spark, "messages": spark.createDataFrame(values, "key binary, value binary, offset long")}
    for code, expected in [
        (call, {("idle", None), ("running", None)}),
        (kafka, {("running", None), (None, "bad value")}),
    ]:
        exec(code, names)  # noqa: S102
        assert {(row.prediction, row.skipped) for row in names["answers"].collect()} == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"order": "when"}, "no column 'when'"),
        ({"order": "unit"}, "numbers or times"),
        ({"label_column": "kind"}, "no column 'kind'"),
        ({"method": "lolp", "tau": 3}, "does not use tau"),
        ({"start": Model(window=4), "window": 5}, "saved model has 4"),
        ({"share_labels": True}, "pass it as start"),
        ({"expire_after": timedelta(hours=1)}, "needs a streaming"),
    ],
)
def test_mistakes_are_reported_before_anything_runs(spark, arguments, message):
    with pytest.raises(ValueError, match=message):
        label(spark.createDataFrame([], SCHEMA), **{"key": "unit", "order": "t"} | arguments)


@pytest.fixture
def motors(tmp_path, monkeypatch):
    """The model of a study in the working folder, which is not the executors'."""
    write_study(tmp_path)
    monkeypatch.chdir(tmp_path)
    model = starmesh.study("motors", labels="marks").model
    model.save("motors.state")
    return model


@pytest.mark.parametrize("options", [{}, {"bin": "5s", "hold": "1s", "key_from_name": "[0-9]+x?"}], ids=str)
def test_a_study_has_the_commands_answers(spark, motors, tmp_path, options):
    Path("motors/m0.csv").write_text("time,x,y\n0,1,2\n1,2\n")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    events, summary = tables_of_command(tmp_path, "motors", "--from=motors.state", *flags, status=1)
    with pytest.warns(StarmeshWarning, match="1 of 5 files could not be labelled:\n.*m0.csv"):
        found = study(spark, "motors", model=motors, tasks=3, **options)
    assert_as_written(found.events.toPandas().astype({"start": float, "end": float}), events)
    assert_as_written(found.summary.toPandas(), summary)
    assert [row.error is None for row in found.files.collect()] == [False, True, True, True, True]
    assert found.files.rdd.getNumPartitions() == 3
    found.unpersist()


def test_a_worker_learns_a_studys_model_once(spark, motors):
    def counts(_):
        from starmesh._spark_study import _learned

        return os.getpid(), _learned.cache_info()

    def on_workers():
        return dict(spark.sparkContext.parallelize(range(8), 8).map(counts).collect())

    before = on_workers()
    study(spark, "motors", model=motors, tasks=4).unpersist()
    after = on_workers()
    assert all(info.misses - (before[pid].misses if pid in before else 0) <= 1 for pid, info in after.items())
    assert any(info.hits for info in after.values())


def test_the_example_of_a_study_in_the_docs(spark, motors, tmp_path):
    code = examples_in_the_docs()[-1]
    exec(code.replace("/data/", f"{tmp_path}/"), {"spark": spark})  # noqa: S102
    assert set(pd.read_parquet("events")["key"]) == set(PERIODS)
