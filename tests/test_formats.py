"""Each format, as the library that defines it writes and reads it."""

import decimal
import struct
import subprocess
import sys
import zlib

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import wfdb
from PIL import Image

ANSWER = ["prediction", "confidence", "basis"]
MODEL = ["--method", "tlp", "--tau", 5]


@pytest.fixture
def frame():
    """Eighths, which every float type and every text format holds exactly."""
    frame = pd.DataFrame(np.random.default_rng(0).integers(-40, 40, (200, 3)) / 8, columns=["x", "y", "z"])
    frame["label"] = pd.Series({0: "a", 1: "b", 70: "c", 90: "a"})
    return frame


@pytest.fixture
def labels(frame, tmp_path):
    frame["label"].dropna().to_csv(tmp_path / "labels.csv", index_label="row")
    return ["--labels", tmp_path / "labels.csv"]


@pytest.fixture
def expected(frame, label, tmp_path):
    frame.to_csv(tmp_path / "plain.csv", index=False)
    answers = label(tmp_path / "plain.csv", *MODEL)[ANSWER]
    assert answers["confidence"].nunique() > 100
    return answers


def write_arff(frame, path):
    attributes = "".join(f"@attribute {name} numeric\n" for name in "xyz") + "@attribute kind {a,b,c}\n"
    path.write_text(f"@relation r\n{attributes}@data\n" + frame.to_csv(index=False, header=False, na_rep="?"))


def write_embedding(frame, path):
    vectors = pa.FixedSizeListArray.from_arrays(frame[["x", "y", "z"]].to_numpy("float32").ravel(), 3)
    pq.write_table(pa.table({"v": vectors, "label": pa.array(frame["label"])}), path, row_group_size=64)


WRITERS = {
    "indexed.csv.gz": lambda frame, path: frame.to_csv(path),
    "german.csv": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
    "excel.txt": lambda frame, path: frame.to_csv(path, sep="\t", encoding="utf-16", lineterminator="\r\n"),
    "aligned.txt": lambda frame, path: frame.to_string(path, index=False),
    "rows.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "array.json": lambda frame, path: frame.to_json(path, orient="records"),
    "indented.json": lambda frame, path: frame.to_json(path, orient="records", indent=2),
    "weka.arff": write_arff,
    "snappy.parquet": lambda frame, path: frame.to_parquet(path),
    "zstd.parquet": lambda frame, path: frame.astype({"x": "f4", "y": "f2"}).to_parquet(path, compression="zstd"),
    "gzip.parquet": lambda frame, path: frame.astype({"label": "category"}).to_parquet(path, compression="gzip"),
    "indexed.parquet": lambda frame, path: frame.set_axis(frame.index**2).to_parquet(path, compression="lz4"),
    "embedding.parquet": write_embedding,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_table_format_gives_the_same_answers(name, frame, expected, label, tmp_path):
    WRITERS[name](frame, tmp_path / name)
    assert label(tmp_path / name, *MODEL)[ANSWER].equals(expected)


@pytest.mark.parametrize("dtype, order", [("<f8", "C"), (">f4", "C"), ("<f2", "C"), ("<f4", "F")])
def test_npy_gives_the_same_answers(dtype, order, frame, labels, expected, label, tmp_path):
    np.save(tmp_path / "a.npy", np.array(frame[["x", "y", "z"]], dtype, order=order))
    assert label(tmp_path / "a.npy", *MODEL, *labels)[ANSWER].equals(expected)


def test_labels_may_be_an_array_beside_the_rows(frame, expected, label, tmp_path):
    np.save(tmp_path / "x.npy", frame[["x", "y", "z"]].to_numpy())
    np.save(tmp_path / "y.npy", frame["label"].astype("category").cat.codes.to_numpy())
    answers = label(tmp_path / "x.npy", *MODEL, "--labels", tmp_path / "y.npy", "--unlabelled", -1)[ANSWER]
    assert answers.replace({"prediction": {"0": "a", "1": "b", "2": "c"}}).equals(expected)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "<i2", ">u2", ">i4", "<u4", "<i8", "<u8"])
def test_npy_whole_numbers(dtype, label, tmp_path):
    array = np.array([[0, 0], [0, 127], [0, -100]]).astype(dtype)
    np.save(tmp_path / "a.npy", array)
    assert (
        label(tmp_path / "a.npy", "--ignore", 2)["column_2"].astype(float).tolist()
        == array[:, 1].astype(float).tolist()
    )


def test_images_equal_an_array_of_their_pixels(labels, label, tmp_path):
    frames = np.random.default_rng(0).integers(0, 256, (100, 4, 6, 3), np.uint8)
    np.save(tmp_path / "frames.npy", frames)
    (tmp_path / "frames").mkdir()
    for number, pixels in enumerate(frames):
        Image.fromarray(pixels).save(tmp_path / f"frames/{number}.{'png' if number % 2 else 'bmp'}")
    from_images = label(tmp_path / "frames", "--image-size", "6x4", *MODEL, *labels)
    assert from_images[ANSWER].equals(label(tmp_path / "frames.npy", *MODEL, *labels)[ANSWER])


def test_parquet_passes_other_types_through(label, tmp_path):
    time = pd.Timestamp("2024-01-31 10:00:00.5")
    columns = {
        "x": pa.array([1], pa.int8()),
        "price": [decimal.Decimal("1.25")],
        "id": [2**62 + 1],
        "local": pa.array([time], pa.timestamp("ns")),
        "zoned": pa.array([time.tz_localize("CET").value // 10**6], pa.timestamp("ms", "CET")),
        "day": [time.date()],
        "ok": [True],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    passed = label(tmp_path / "t.parquet").drop(columns=["row", *ANSWER]).iloc[0].tolist()
    assert passed == [str(2**62 + 1), "2024-01-31T10:00:00.5", "2024-01-31T09:00:00.5Z", "2024-01-31"]


def check_record(label, path):
    """A lead that is not a feature is passed through, which shows its samples."""
    record, notes = wfdb.rdrecord(path), wfdb.rdann(str(path), "atr")
    for lead, name in enumerate(record.sig_name):
        rows = label(f"{path}.hea", "--ignore", name, "--method", "lolp", "--sigma", 1, "--hop", 10**6)
        assert np.array_equal(rows[name].to_numpy().astype(float), record.p_signal[:, lead])
    beats, marks = rows["prediction"][rows["basis"] == "given"], rows["mark"][rows["mark"] != ""]
    found = [*beats.items(), *((row, mark) for row, cell in marks.items() for mark in cell.split())]
    assert sorted(found) == sorted(zip(notes.sample, notes.symbol, strict=True))


@pytest.mark.parametrize("fmt", ["16", "24", "32", "80", "212"])
def test_wfdb_as_its_own_package_writes_it(fmt, label, tmp_path):
    samples = np.random.default_rng(0).integers(-127, 128, (3001, 3))
    leads = {"units": ["mV"] * 3, "sig_name": ["I", "II", "lead V"], "adc_gain": [200, 10.5, 1], "baseline": [0, -7, 9]}
    wfdb.wrsamp("r", 250, d_signal=samples, fmt=[fmt] * 3, write_dir=tmp_path, **leads)
    notes = {"symbol": ["+", "N", "~", "V"], "aux_note": ["(AFIB", "", "", ""], "chan": np.array([0, 1, 1, 0])}
    wfdb.wrann("r", "atr", np.array([5, 5, 40, 2900]), fs=250, write_dir=tmp_path, **notes)
    check_record(label, tmp_path / "r")


@pytest.mark.long
def test_wfdb_on_mit_bih(label, data):
    """A usual record, one whose leads are the other way round, and one with many annotations that are no beats."""
    for record in ["100", "114", "207"]:
        check_record(label, data / "mitdb" / record)


def png_claiming(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(99))) + chunk(b"IEND")


def npy_claiming(shape):
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header


CLAIMS = {
    "wide.npy": npy_claiming((2, 10**12)),
    "long.npy": npy_claiming((10**15, 1000)),
    "header.npy": b"\x93NUMPY\x02\x00\xff\xff\xff\xff",
    "signals.hea": b"r 4000000000 360 100\nr.dat 16\n",
    "samples.hea": b"r 1 360 4000000000000\nsamples.hea 16+4000000000\n",
    "sparse.arff": b"@relation r\n@attribute x real\n@data\n{4000000000 1}\n",
    "footer.parquet": b"PAR1" + bytes(20) + b"\xff\xff\xff\x7fPAR1",
    "schema.parquet": b"PAR1\x15\x02\x19\xfc\xff\xff\xff\xff\x07\x00\x0a\x00\x00\x00PAR1",
    "chunk.wav": b"RIFF\xff\xff\xff\xffWAVEfmt \xf0\xff\xff\xff" + bytes(99),
    "record.edf": b"0".ljust(236) + b"1       1       1   " + b"1       " * 27 + b"99999999".ljust(40),
    "images/huge.png": png_claiming(40_000),
    "images/huge.ppm": b"P6 40000 40000 255 ",
}


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize("name", CLAIMS)
def test_a_header_that_claims_a_huge_size_is_refused_within_1_gb(name, binary, tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / name).write_bytes(CLAIMS[name])
    command = ["sh", "-c", 'ulimit -v 1000000; exec "$0" label "$1"', binary, tmp_path / name.split("/")[0]]
    done = subprocess.run(command, check=False, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and done.stderr.startswith("starmesh: error:"), done.stderr
