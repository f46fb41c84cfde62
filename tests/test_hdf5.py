"""HDF5 as pandas, DeepLabCut, SLEAP and h5py write it, against what pandas and h5py read."""

import gzip
import json
import pickle

import h5py
import numpy as np
import pandas as pd
import pytest
from reading import cells, read, refusal, row_at, same

ROWS = 300
SIGNAL = np.random.default_rng(0).normal(size=(ROWS, 3))
COLUMNS = ["column_1", "column_2", "column_3"]

pytestmark = pytest.mark.filterwarnings("ignore::pandas.errors.PerformanceWarning")


def save(path, libver=None, **datasets):
    with h5py.File(path, "w", libver=libver) as file:
        for name, values in datasets.items():
            file[name.replace("__", "/")] = values
    return path


@pytest.mark.parametrize("layout", ["table", "fixed"])
@pytest.mark.parametrize("animals", [[], [["m1", "mäuschen 鼠"]]])
def test_deeplabcut(layout, animals, binary, tmp_path):
    names = ["scorer", *["individuals"] * len(animals), "bodyparts", "coords"]
    columns = pd.MultiIndex.from_product(
        [["DLC_net"], *animals, ["tail", "nose"], ["x", "y", "likelihood"]], names=names
    )
    poses = pd.DataFrame(np.random.default_rng(0).uniform(0.95, 1, (ROWS, len(columns))), range(5, ROWS + 5), columns)
    poses.iloc[7, :3] = np.nan
    poses.to_hdf(tmp_path / "a.h5", key="df_with_missing", format=layout)
    expected = pd.read_hdf(tmp_path / "a.h5")
    expected.columns = [".".join(name[1:]) for name in expected.columns]
    got = cells(binary, tmp_path / "a.h5", expected.columns[:2])
    assert set(got) == {"frame", *expected} and same(got["frame"], expected.index)
    assert same(got[expected.columns], expected)


@pytest.mark.parametrize(
    "how",
    [{}, {"format": "table"}, {"format": "table", "data_columns": ["y", "note"], "complevel": 5}],
)
@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_a_frame_of_many_types(how, zone, binary, tmp_path):
    frame = pd.DataFrame(
        {
            "x": SIGNAL[:, 0],
            "count": np.arange(ROWS) % 7 - 3,
            "note": ["a", None, "é, 鼠"] * (ROWS // 3),
            "y": SIGNAL[:, 1].astype("float32"),
            "on": SIGNAL[:, 2] > 0,
            "span": pd.to_timedelta(np.arange(ROWS) * 1000.5 - 3000, "s"),
            "seen": pd.to_datetime(["2024-01-31", None] * (ROWS // 2)).as_unit("ms"),
        },
        pd.date_range("2024-03-31", periods=ROWS, freq="1500ms", tz=zone, name="at"),
    )
    if "format" in how:
        frame["place"] = pd.Categorical(["in", "out", None] * (ROWS // 3))
    frame.to_hdf(tmp_path / "a.h5", key="site/pump", **how)
    got, expected = cells(binary, tmp_path / "a.h5", ["x", "y"]), pd.read_hdf(tmp_path / "a.h5")
    assert set(got) == {"at", *expected}
    assert same(got[["x", "count", "y", "on"]], expected[["x", "count", "y", "on"]])
    assert pd.to_datetime(got["at"], format="ISO8601").tolist() == expected.index.tolist()
    assert pd.to_datetime(got["seen"]).tolist() == frame["seen"].tolist()  # pandas 2 reads its ms back as ns
    assert pd.to_timedelta(got["span"].str.lstrip("'")).tolist() == expected["span"].tolist()
    for name in {"note", "place"} & set(expected):
        assert got[name].tolist() == expected[name].astype(object).fillna("").tolist()


@pytest.mark.parametrize("layout", ["table", "fixed"])
def test_indexes_series_and_several_frames(layout, binary, tmp_path):
    path = tmp_path / "a.h5"
    index = pd.MultiIndex.from_product([["b", "a"], range(ROWS // 2)], names=["animal", "step"])
    pd.DataFrame(SIGNAL, index, ["x", "y", "z"]).to_hdf(path, key="levels", format=layout)
    pd.DataFrame(SIGNAL, columns=[10, 20, 30]).to_hdf(path, key="numbered", format=layout)
    pd.Series(SIGNAL[:, 0], name="x").to_hdf(path, key="series", format=layout)
    assert "levels, numbered, series; name one with --table" in refusal(binary, path)
    assert "give one of levels, numbered, series" in refusal(binary, path, "--table", "other")
    got = cells(binary, path, ["x", "y"], "--table", "/levels")
    assert list(zip(got["animal"], map(int, got["step"]), strict=True)) == list(index) and same(
        got[["x", "y", "z"]], SIGNAL
    )
    assert same(cells(binary, path, ["10", "20"], "--table", "numbered")[["10", "20", "30"]], SIGNAL)
    assert same(cells(binary, path, ["x", "index"], "--table", "series")["x"], SIGNAL[:, 0])


def test_a_pickle_is_never_run(binary, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    pd.DataFrame({"x": [1.0, 2.0], "note": [Trap(), "a"]}).to_hdf(tmp_path / "a.h5", key="a")
    assert "neither text nor numbers" in refusal(binary, tmp_path / "a.h5")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("order", ["transposed", "plain", "named"])
@pytest.mark.parametrize("nodes", [["nose", "tail"], ["nose", "neck", "tail"]])
def test_sleap(order, nodes, binary, tmp_path):
    rng, tracks = np.random.default_rng(0), ["m1", "m2", "m3"]
    arrays = {
        "tracks": (rng.uniform(0, 500, (ROWS, len(nodes), 2, 3)), ["frame", "node", "xy", "track"]),
        "point_scores": (rng.uniform(0.9, 1, (ROWS, len(nodes), 3)), ["frame", "node", "track"]),
        "instance_scores": (rng.uniform(0.9, 1, (ROWS, 3)), ["frame", "track"]),
        "track_occupancy": ((rng.uniform(size=(3, ROWS)) < 0.8).astype("uint8"), ["track", "frame"]),
    }
    with h5py.File(save(tmp_path / "a.h5", node_names=np.bytes_(nodes), track_names=np.bytes_(tracks)), "a") as file:
        for name, (values, axes) in arrays.items():
            turns = {"transposed": np.transpose, "plain": np.asarray, "named": lambda a: np.moveaxis(a, -1, 1)}
            file.create_dataset(name, data=turns[order](values), compression="gzip")
            if order == "named":
                file[name].attrs["dims"] = json.dumps([axes[0], axes[-1], *axes[1:-1]])
    points, scores, instances, occupancy = (values for values, _ in arrays.values())
    frame, track = np.nonzero(occupancy.T)
    got = cells(binary, tmp_path / "a.h5", ["nose.x", "nose.y"])
    assert got["track"].tolist() == [tracks[index] for index in track] and same(got["frame_idx"], frame)
    assert same(got["instance.score"], instances[frame, track])
    for index, node in enumerate(nodes):
        assert same(got[[f"{node}.x", f"{node}.y"]], points[frame, index, :, track])
        assert same(got[f"{node}.score"], scores[frame, index, track])


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "<f2", "i1", ">i2", "<u4", "<i8", "?"])
@pytest.mark.parametrize("libver", ["earliest", "latest"])
def test_a_matrix_however_it_is_stored(dtype, libver, binary, tmp_path):
    values = (np.abs(SIGNAL) * 20).astype(dtype)
    packed = {"chunks": (2, 64), "compression": "gzip", "shuffle": True, "fletcher32": True, "maxshape": (3, None)}
    for stored, how in [(values, {}), (values.T, packed)]:
        with h5py.File(tmp_path / "a.h5", "w", libver=libver) as file:
            file.create_dataset("run/signal", data=stored, **how).attrs["Sampling Rate"] = 50
        got = cells(binary, tmp_path / "a.h5", COLUMNS[:2])
        assert same(got[COLUMNS], values) and row_at(binary, tmp_path / "a.h5", 2) == 100


def test_vectors_records_names_and_times(binary, tmp_path):
    x, y, z = SIGNAL.T
    times, notes = 3 + np.arange(ROWS) / 4, ["é", "b"] * (ROWS // 2)
    vectors = save(tmp_path / "a.h5", t=times, imu__x=x, imu__y=y[:, None], imu__z=z, imu__note=notes, gains=[1, 2, 3])
    got = cells(binary, vectors, ["x", "y"])
    assert same(got[["time", "x", "y", "z"]], np.c_[times, SIGNAL]) and got["note"].tolist() == notes

    state = h5py.enum_dtype({"off": 0, "on": 7}, basetype="i1")
    records = np.zeros(ROWS, [("x", ">f8"), ("acc", "f8", 2), ("at", [("z", "f8")]), ("state", state), ("note", "S3")])
    records["x"], records["acc"], records["at"]["z"], records["state"][1::2], records["note"] = (
        x,
        SIGNAL[:, 1:],
        z,
        7,
        "a",
    )
    got = cells(binary, save(tmp_path / "b.h5", log=records), ["x", "acc_1"])
    assert same(got[["x", "acc_1", "acc_2", "at.z"]], np.c_[SIGNAL, z])
    assert got["state"].tolist() == ["off", "on"] * (ROWS // 2) and set(got["note"]) == {"a"}

    named = save(tmp_path / "c.h5", data=SIGNAL, channel_names=["a", "b", "c"], trigger=x > 0, info__fs=8.0)
    rows, notices = read(binary, named)
    assert "3 features: a, b, c" in notices and same(rows["trigger"], x > 0) and row_at(binary, named, 2) == 16
    assert read(binary, stdin=gzip.compress(named.read_bytes()))[0].equals(rows)


def test_doubt_is_an_error_that_names_the_choices(binary, tmp_path):
    path = save(
        tmp_path / "a.h5", acc=SIGNAL, gyro=-SIGNAL, slow__x=SIGNAL[::2, 0], slow__fs=5, cube=np.ones((9, 9, 9))
    )
    assert "acc (300x3), gyro (300x3), slow/x (150); name one with --table" in refusal(binary, path)
    got = cells(binary, path, ["acc_1", "acc_2"], "--table", "acc,gyro")
    assert same(got[["acc_3", "gyro_1"]], np.c_[SIGNAL[:, 2], -SIGNAL[:, 0]])
    assert row_at(binary, path, 2, "--table", "slow") == 10
    assert "a second" not in read(binary, path, "--table", "acc")[1]
    assert "more than two axes" in refusal(binary, path, "--table", "cube")
    assert "does not have the 300 rows" in refusal(binary, path, "--table", "acc,slow/x")
    assert "fs = 5, rate = 6; give --rate" in refusal(binary, save(tmp_path / "b.h5", x=SIGNAL, fs=5, rate=6))


def test_links_lead_neither_in_circles_nor_to_other_files(binary, tmp_path):
    other = save(tmp_path / "other.h5", secret=np.ones((ROWS, 2)))
    with h5py.File(save(tmp_path / "a.h5", run__signal=SIGNAL), "a") as file:
        file["run/up"], file["run/again"] = file["/"], h5py.SoftLink("/run")
        file["broken"], file["outside"] = h5py.SoftLink("/none"), h5py.ExternalLink(other, "secret")
    assert same(cells(binary, tmp_path / "a.h5", COLUMNS[:2])[COLUMNS], SIGNAL)
    with h5py.File(tmp_path / "b.h5", "w") as file:
        file.create_dataset("x", (100,), "f8", external=[(str(other), 0, 800)])
    assert "HDF5" in refusal(binary, tmp_path / "b.h5")


def test_a_small_file_cannot_take_much_memory(binary, tmp_path):
    path = tmp_path / "a.h5"
    for shape in [(10**7, 3), (2**40, 2**20)]:
        with h5py.File(path, "w") as file:
            file.create_dataset("x", shape, "f8", chunks=(100, 3))
        assert "limit of 64 MiB" in refusal(binary, path)
    assert "limit of 32 deep" in refusal(binary, save(path, **{"a/" * 40 + "x": SIGNAL}))
    pd.DataFrame({"x": np.ones(5000), "note": ["a" * 50_000] * 5000}).to_hdf(path, key="a", mode="w")
    assert len(pickle.dumps(pd.read_hdf(path))) < 1 << 20 and "limit of" in refusal(binary, path)


def test_what_is_not_read_is_named(binary, tmp_path):
    path = tmp_path / "a.h5"
    pd.DataFrame(np.ones((ROWS, 3))).to_hdf(path, key="a", complib="blosc", complevel=5)
    assert "save it with gzip" in refusal(binary, path)
    assert "SLEAP project" in refusal(binary, save(path, videos_json=[b"{}"], instances=SIGNAL))
    with h5py.File(save(path, x=SIGNAL), "a") as file:
        file.attrs["_NCProperties"] = "version=2"
    assert "NetCDF" in refusal(binary, path)
    path.write_bytes(save(path, x=SIGNAL).read_bytes()[:-100])
    assert "cut off" in refusal(binary, path)


def test_times_and_rates_are_the_signals_own(binary, tmp_path):
    path = save(tmp_path / "a.h5", x=SIGNAL, time=np.arange(ROWS) * 4, video__rate=30)
    with h5py.File(path, "a") as file:
        file["time"].attrs["units"] = "milliseconds since start"
    (tmp_path / "m.csv").write_text("start_s,end_s,label\n0.399,0.401,a\n")
    answers, notices = read(binary, path, "--labels", tmp_path / "m.csv")
    assert (answers["basis"].tolist().index("given"), "video" in notices) == (100, False)
    assert row_at(binary, save(tmp_path / "b.h5", eeg=SIGNAL, eeg_fs=10, video__fs=30), 1) == 10
