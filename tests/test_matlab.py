"""MAT-files as SciPy and hdf5storage write them, against what was saved."""

import struct
import zlib

import h5py
import hdf5storage
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from reading import cells, read, refusal, row_at, same

ROWS = 200
SIGNAL = np.random.default_rng(0).normal(size=(ROWS, 3))
COLUMNS = ["column_1", "column_2", "column_3"]


@pytest.fixture(params=["6", "7", "7.3"])
def save(request, tmp_path):
    def save(**variables):
        path = tmp_path / "a.mat"
        path.unlink(missing_ok=True)
        if request.param == "7.3":
            hdf5storage.savemat(str(path), variables, store_python_metadata=False)
        else:
            scipy.io.savemat(path, variables, do_compression=request.param == "7")
        return path

    return save


def cell(*items):
    array = np.empty(len(items), object)
    array[:] = items
    return array


@pytest.mark.parametrize("dtype", ["f8", "f4", "i2", "u1", "i8"])
def test_a_matrix_either_way_round(dtype, save, binary):
    values = (np.abs(SIGNAL) * 50).astype(dtype)
    for stored in [values, values.T]:
        path = save(signal=stored, Fs=250.0, subject="s1", gains=np.ones(3))
        assert same(cells(binary, path, COLUMNS[:2])[COLUMNS], values) and row_at(binary, path, 0.5) == 125


def test_a_square_matrix_keeps_its_rows(save, binary):
    assert same(cells(binary, save(x=SIGNAL[:3]), COLUMNS[:2])[COLUMNS], SIGNAL[:3])


def test_labels_show_which_axis_has_the_rows(save, binary):
    rows, notices = read(binary, save(x=SIGNAL.T, label=np.array([1.0, 2.0, 1.0])))
    assert "200 features" in notices and rows["prediction"].tolist() == ["1", "2", "1"]


def test_vectors_are_named_columns(save, binary):
    times, notes = 5 + np.arange(ROWS) / 8, ["é", "walk"] * (ROWS // 2)
    got = cells(binary, save(x=SIGNAL[:, :1], y=SIGNAL[:, 1], t=times, note=cell(*notes), empty=np.zeros(0)), "xy")
    assert same(got[["time", "x", "y"]], np.c_[times, SIGNAL[:, :2]]) and got["note"].tolist() == notes


def test_a_struct_with_names_and_times_in_milliseconds(save, binary, tmp_path):
    eeg = {"data": SIGNAL.T, "srate": 100.0, "times": np.arange(ROWS) * 10.0, "labels": cell("Fz", "Cz", "Pz")}
    path = save(EEG=eeg, events=np.ones((4, 2)))
    assert same(cells(binary, path, ["Fz", "Cz"], "--table", "EEG.data")[["Fz", "Cz", "Pz"]], SIGNAL)
    rows, notices = read(binary, path)
    assert same(rows["time_ms"], eeg["times"]) and "left out events (4x2)" in notices


def test_doubt_is_an_error_that_names_the_choices(save, binary):
    path = save(trial=cell(SIGNAL, -SIGNAL[:150]))
    assert "trial{1} (200x3), trial{2} (150x3); name one with --table" in refusal(binary, path)
    assert same(cells(binary, path, COLUMNS[:2], "--table", "trial{2}")[COLUMNS], -SIGNAL[:150])
    assert "z (complex) cannot be read" in refusal(binary, save(z=SIGNAL * 1j, t=np.arange(ROWS)))
    assert "more than two axes" in refusal(binary, save(epochs=np.ones((4, ROWS, 3))))
    assert "no vector or matrix" in refusal(binary, save(fs=100.0))


def test_what_is_not_read_is_named(binary, tmp_path):
    path = tmp_path / "a.mat"
    scipy.io.savemat(path, {"x": scipy.sparse.eye(9).tocsc()})
    assert "x (sparse) cannot be read" in refusal(binary, path)
    path.write_bytes(path.read_bytes()[:-20])
    assert "cut off" in refusal(binary, path)
    scipy.io.savemat(path, {"x": SIGNAL}, format="4")
    assert "with -v7" in refusal(binary, path)


def test_a_small_file_cannot_take_much_memory(binary, tmp_path):
    path = tmp_path / "a.mat"
    scipy.io.savemat(path, {})
    packed = zlib.compress(struct.pack("<II", 14, 80 << 20) + bytes(80 << 20))
    path.write_bytes(path.read_bytes() + struct.pack("<II", 15, len(packed)) + packed)
    assert "limit of 64 MiB" in refusal(binary, path)
    path.unlink()
    hdf5storage.savemat(str(path), {"loop": cell(SIGNAL, SIGNAL)}, store_python_metadata=False)
    with h5py.File(path, "a") as file:
        inner = file.create_dataset("#refs#/inner", (2,), h5py.ref_dtype)
        inner[0] = inner[1] = file["loop"][0, 0] = inner.ref
    assert "limit of 32 deep" in refusal(binary, path)
