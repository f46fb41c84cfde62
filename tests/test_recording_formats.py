"""Sound, EDF, WFDB and Parquet, against the libraries that define them.

A column that is not a feature is passed through, which shows its values.
"""

import datetime
import decimal
import json
import subprocess

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyedflib
import pytest
import soundfile
import wfdb
from PIL import Image
from scipy.io import wavfile

CHEAP = ["--method", "lolp", "--sigma", 1]
ANSWER = ["prediction", "confidence", "basis"]


def numbers(column):
    return column.replace("", "nan").to_numpy().astype(float)


def given(rows):
    return rows["prediction"].where(rows["basis"] == "given", "").tolist()


@pytest.fixture
def sound():
    return np.random.default_rng(0).uniform(-0.9, 0.9, (9000, 2))


@pytest.mark.parametrize(
    "kind, subtype",
    [("WAV", subtype) for subtype in ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"]]
    + [("WAVEX", "PCM_24"), ("RF64", "FLOAT"), ("FLAC", "PCM_S8"), ("FLAC", "PCM_16"), ("FLAC", "PCM_24")],
)
def test_sound_equals_soundfiles(kind, subtype, sound, label, tmp_path):
    soundfile.write(tmp_path / "unnamed", sound, 44100, subtype, format=kind)
    (tmp_path / "marks.txt").write_text("0.010000\t0.020000\thum\n0.100011\t0.100011\tknock\n")
    rows = label(tmp_path / "unnamed", "--ignore", "channel_2", "--labels", tmp_path / "marks.txt", *CHEAP)
    assert np.array_equal(numbers(rows["channel_2"]), soundfile.read(tmp_path / "unnamed")[0][:, 1])
    assert np.allclose(numbers(rows["time"]), np.arange(9000) / 44100, rtol=0, atol=1e-6)
    assert given(rows) == [""] * 441 + ["hum"] * 442 + [""] * 3527 + ["knock"] + [""] * 4589


def test_a_wav_that_is_cut_off_gives_what_it_has(sound, label, tmp_path):
    wavfile.write(tmp_path / "a.wav", 8000, sound)
    (tmp_path / "a.wav").write_bytes((tmp_path / "a.wav").read_bytes()[:-20])
    assert np.array_equal(numbers(label(tmp_path / "a.wav", "--ignore", 3, *CHEAP)["channel_2"]), sound[:-2, 1])


def write_edf(path, kind):
    most = 2**23 if kind == pyedflib.FILETYPE_BDFPLUS else 2**15
    limits = {"physical_min": -200, "physical_max": 300, "digital_min": -most, "digital_max": most - 1}
    rates = {"EEG Fpz": 100, "EOG": 100, "Resp": 25, "Temp": 1}
    rng = np.random.default_rng(0)
    with pyedflib.EdfWriter(str(path), len(rates), kind) as file:
        file.setSignalHeaders([{"label": name, "sample_frequency": rate, **limits} for name, rate in rates.items()])
        file.setStartdatetime(datetime.datetime(2024, 1, 31, 23, 59, 58))
        file.writeSamples([rng.uniform(-200, 300, 10 * rate) for rate in rates.values()])
        if kind != pyedflib.FILETYPE_EDF:
            for annotation in [(6, 3, "Stage 2"), (0.5, 2.25, "Wach ä"), (7, 0.5, "Arousal"), (4.013, -1, "Lights")]:
                file.writeAnnotation(*annotation)


@pytest.mark.parametrize("kind", [pyedflib.FILETYPE_EDF, pyedflib.FILETYPE_EDFPLUS, pyedflib.FILETYPE_BDFPLUS])
def test_edf_equals_pyedflibs(kind, label, tmp_path):
    write_edf(tmp_path / "night", kind)
    rows = label(tmp_path / "night", "--features", "EOG", *CHEAP)
    with pyedflib.EdfReader(str(tmp_path / "night")) as file:
        for index, name in [(0, "EEG Fpz"), (2, "Resp"), (3, "Temp")]:
            signal = file.readSignal(index)
            assert np.allclose(numbers(rows[name]), np.repeat(signal, 1000 // len(signal)), rtol=1e-12, atol=0)
        classes = np.full(1000, "", object)
        for onset, duration, text in sorted(zip(*file.readAnnotations(), strict=True)):
            if duration > 0:
                classes[round(100 * onset) : round(100 * (onset + duration))] = text
            else:
                assert rows["mark"][round(100 * onset)] == text
    assert given(rows) == classes.tolist()
    assert len(label(tmp_path / "night", "--features", "Resp", *CHEAP)) == 250


def test_edf_takes_marks_by_date_or_from_another_edf(label, tmp_path):
    write_edf(tmp_path / "night.edf", pyedflib.FILETYPE_EDF)
    write_edf(tmp_path / "stages.edf", pyedflib.FILETYPE_EDFPLUS)
    (tmp_path / "marks.csv").write_text("start,end,label\n2024-01-31 23:59:59,2024-02-01 00:00:00,a\n")
    by_date = given(label(tmp_path / "night.edf", "--labels", tmp_path / "marks.csv", *CHEAP))
    assert by_date == [""] * 100 + ["a"] * 101 + [""] * 799
    stages = given(label(tmp_path / "night.edf", "--labels", tmp_path / "stages.edf", *CHEAP))
    assert [stages[row] for row in (49, 50, 401, 650, 720, 800)] == ["", "Wach ä", "", "Stage 2", "Arousal", "Stage 2"]


def check_signals(label, header):
    record = wfdb.rdrecord(str(header.with_suffix("")))
    for lead in range(record.n_sig):
        kept = "sample" if record.n_sig == 1 else 3 + (lead + 1) % record.n_sig
        rows = label(header, "--features", kept, *CHEAP)
        assert np.allclose(numbers(rows[record.sig_name[lead]]), record.p_signal[:, lead], equal_nan=True), header


@pytest.mark.slow
def test_wfdb_in_its_rarer_layouts(label, data):
    headers = sorted(data.glob("wfdb-formats/**/*.hea"))
    assert headers
    for header in headers:
        check_signals(label, header)


def write_record(name, leads, length, folder, fmt="16"):
    samples = np.random.default_rng(length).integers(-120, 120, (length, len(leads)))
    each = {"units": "mV", "fmt": fmt, "adc_gain": 20, "baseline": 3}
    each = {field: [value] * len(leads) for field, value in each.items()}
    wfdb.wrsamp(name, 100, d_signal=samples, sig_name=leads, write_dir=folder, **each)


def test_wfdb_segments_may_differ_in_signals_and_format(label, tmp_path):
    write_record("a", ["I", "II"], 50, tmp_path)
    write_record("b", ["V", "I"], 70, tmp_path, "516")
    leads = "".join(f"~ 0 20/mV 16 0 0 0 0 {lead}\n" for lead in ["I", "II", "V"])
    (tmp_path / "layout.hea").write_text(f"layout 3 100 0\n{leads}")
    (tmp_path / "r.hea").write_text("r/4 3 100 130\nlayout 0\na 50\n~ 10\nb 70\n")
    check_signals(label, tmp_path / "r.hea")


def test_wfdb_annotations_have_their_own_resolution_and_rhythms(label, tmp_path):
    write_record("r", ["I"], 100, tmp_path)
    notes = {"symbol": ["+", "N", "+", "V"], "aux_note": ["(N", "", "(AFIB", ""]}
    wfdb.wrann("r", "atr", np.array([100, 200, 600, 700]), fs=1000, write_dir=tmp_path, **notes)
    beats = given(label(tmp_path / "r.hea", *CHEAP))
    assert {row: beat for row, beat in enumerate(beats) if beat} == {20: "N", 70: "V"}
    assert (
        given(label(tmp_path / "r.hea", "--label-column", "rhythm", *CHEAP)) == [""] * 10 + ["N"] * 50 + ["AFIB"] * 40
    )


def test_parquet_types_equal_pyarrows(label, tmp_path):
    columns = {
        "x": [1.0, 2.0],
        "at": pa.array([1_706_695_200_123_456_789, None], pa.timestamp("ns")),
        "clock": pa.array([3_600_000_000_001, None], pa.time64("ns")),
        "acc": [{"x": 0.5, "deep": {"y": 7}}, None],
        "price": pa.array([decimal.Decimal("-0.05"), decimal.Decimal(10**25)], pa.decimal128(30, 2)),
        "big": pa.array([2**64 - 1, 0], pa.uint64()),
        "tags": [["a", "b"], []],
        "map": pa.array([[("k", 1)], [("k", 1), ("l", 2)]], pa.map_(pa.string(), pa.int8())),
        "label": [b"walk", None],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.pq", compression="brotli", use_deprecated_int96_timestamps=True)
    rows = label(tmp_path / "t.pq", "--features", "x")
    assert rows["at"].tolist() == ["2024-01-31T10:00:00.123456789Z", ""]
    assert rows["clock"].tolist() == ["01:00:00.000000001", ""]
    assert rows[["acc.x", "acc.deep.y"]].to_numpy().tolist() == [["0.5", "7"], ["", ""]]
    assert numbers(rows["price"]).tolist() == [-0.05, 1e25]
    assert (rows["big"][0], json.loads(rows["tags"][0]), given(rows)) == (str(2**64 - 1), ["a", "b"], ["walk", ""])
    assert {"clock", "at"} <= set(label(tmp_path / "t.pq", "--ignore", "price,big"))


def test_a_folder_of_parts_with_partitions_and_spark_vectors(label, tmp_path):
    values = np.random.default_rng(0).integers(0, 3, (60, 3)) * np.random.default_rng(1).normal(size=(60, 3))
    dense = [{"type": 1, "size": None, "indices": None, "values": row} for row in values]
    sparse = [{"type": 0, "size": 3, "indices": row.nonzero()[0], "values": row[row != 0]} for row in values]
    frame = pd.DataFrame({"site": ["a/b"] * 40 + ["c"] * 20, "label": pd.Series({0: "u", 1: "v"}, range(60))})
    table = pa.Table.from_pandas(frame).append_column("features", pa.array(dense[:30] + sparse[30:]))
    pq.write_to_dataset(table, tmp_path / "set.parquet", partition_cols=["site"])
    (tmp_path / "set.parquet/_SUCCESS").touch()
    frame.join(pd.DataFrame(values, columns=[*"xyz"])).to_csv(tmp_path / "plain.csv", index=False)
    found, plain = (label(tmp_path / name, *CHEAP)[["site", *ANSWER]] for name in ["set.parquet", "plain.csv"])
    assert found.equals(plain)


def test_images_keep_their_depth_order_and_clear_background(binary, label, tmp_path):
    (tmp_path / "in/unlabelled/day1").mkdir(parents=True)
    images = {
        "1.png": Image.new("RGBA", (2, 2), (0, 0, 0, 0)),
        "1.25.tiff": Image.fromarray(np.full((2, 2), 100, np.uint16)),
        "1.5.webp": Image.new("RGB", (2, 2), (9, 9, 9)),
        "10.pnm": Image.new("RGB", (2, 2), (200, 200, 200)),
        "unlabelled/day1/a.png": Image.new("L", (2, 2), 50),
    }
    for name, image in images.items():
        image.save(tmp_path / "in" / name, lossless=True)
    np.save(tmp_path / "grey.npy", np.repeat([[255], [100 / 257], [9], [200], [50]], 3, axis=1))
    (tmp_path / "marks.csv").write_text("row,label\n0,a\n1,b\n")
    flags = ["--labels", tmp_path / "marks.csv", "--method", "lolp", "--sigma", 300]
    rows = label(tmp_path / "in", "--image-size", 1, *flags)
    assert rows["file"].tolist() == [*images] and rows[ANSWER].equals(label(tmp_path / "grey.npy", *flags)[ANSWER])
    assert given(label(tmp_path / "in")) == [""] * 5
    (tmp_path / "in/2.png").write_text("no image")
    done = subprocess.run([binary, "label", tmp_path / "in"], check=False, capture_output=True, text=True)
    assert done.returncode == 1 and '"2.png"' in done.stderr and "--on-bad-row" in done.stderr


@pytest.mark.parametrize("tool, name", [("audacity", "e.txt"), ("bids", "e.tsv"), ("label-studio", "e.json")])
def test_events_and_marks_written_for_a_tool_are_read_back(tool, name, binary, label, tmp_path):
    times = pd.date_range("2024-01-31 10:00", periods=60, freq="250ms")
    frame = pd.DataFrame({"time": times, "x": np.repeat([0, 9, 0], 20) + np.arange(60) % 3 / 10})
    frame.assign(label=pd.Series({0: "low", 20: "high"})).to_csv(tmp_path / "in.csv", index=False)
    answers = label(tmp_path / "in.csv", *CHEAP, "--events", tmp_path / name, "--events-format", tool)
    assert given(label(tmp_path / "in.csv", *CHEAP, "--labels", tmp_path / name)) == answers["prediction"].tolist()

    label(tmp_path / "in.csv", *CHEAP, "--state", tmp_path / "state")
    export = [binary, "labels", "export", tmp_path / "state", "--format", tool]
    (tmp_path / name).write_bytes(subprocess.run(export, check=True, capture_output=True).stdout)
    assert given(label(tmp_path / "in.csv", *CHEAP, "--labels", tmp_path / name)) == given(answers)
