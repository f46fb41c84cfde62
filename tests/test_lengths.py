"""Files as their own libraries write them, cut anywhere or with a stale header.

Either all the whole samples are read, with a notice, or the error names the cause.
"""

import warnings

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyedflib
import pytest
import soundfile
import starmesh
import wfdb

ROWS = 9000
FLAC_BLOCK = 4096


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def read(path):
    """The rows, and whether a notice speaks of their number."""
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        rows = starmesh.read(path).rows
    return rows, any(" whole " in str(notice.message) for notice in notices)


def cuts(path, rng):
    """Cuts the file ever shorter, and gives the number of bytes that it has lost."""
    whole = path.read_bytes()
    for length in sorted([*rng.integers(1, len(whole), 40), *rng.integers(1, 100, 5), len(whole) - 2], reverse=True):
        path.write_bytes(whole[:length])
        yield len(whole) - length


def check_cuts(path, rng, whole_rows):
    """`whole_rows` gives the rows that are left after a loss of bytes, and is negative if the header is cut."""
    everything, is_told = read(path)
    assert len(everything) == ROWS and not is_told
    for lost in cuts(path, rng):
        if whole_rows(lost) < 0:
            with pytest.raises(ValueError, match="truncated"):
                read(path)
        else:
            rows, is_told = read(path)
            assert is_told and np.array_equal(rows.ravel(), everything[: whole_rows(lost)].ravel())


@pytest.mark.parametrize("kind, subtype, size", [("WAV", "PCM_U8", 1), ("WAVEX", "PCM_24", 3), ("RF64", "FLOAT", 4)])
def test_a_cut_wav(kind, subtype, size, rng, tmp_path):
    soundfile.write(tmp_path / "a.wav", rng.uniform(-1, 1, (ROWS, 2)), 8000, subtype, format=kind)
    check_cuts(tmp_path / "a.wav", rng, lambda lost: (ROWS * 2 * size - lost) // (2 * size))


@pytest.mark.parametrize("kind", [pyedflib.FILETYPE_EDF, pyedflib.FILETYPE_EDFPLUS, pyedflib.FILETYPE_BDFPLUS])
def test_a_cut_edf(kind, rng, tmp_path):
    path, rate = tmp_path / "a.edf", 100
    with pyedflib.EdfWriter(str(path), 1, kind) as file:
        file.setSamplefrequency(0, rate)
        file.writeSamples([rng.uniform(-1, 1, ROWS)])
    records = ROWS // rate
    record = (path.stat().st_size - int(path.read_bytes()[184:192])) // records
    check_cuts(path, rng, lambda lost: (records * record - lost) // record * rate)


def test_a_cut_flac(rng, tmp_path):
    path, sound = tmp_path / "a.flac", rng.uniform(-1, 1, (ROWS, 2))
    # Blocks are coded one by one, so the first few of a sound end where a file of just those does.
    ends = {}
    for count in [FLAC_BLOCK, 2 * FLAC_BLOCK, ROWS]:
        soundfile.write(path, sound[:count], 8000)
        ends[count] = path.stat().st_size
    size, start = ends[ROWS], path.read_bytes().index(b"\xff\xf8", 42)
    ends |= {0: start, -1: 0}
    check_cuts(path, rng, lambda lost: max(count for count, end in ends.items() if end <= size - lost))


@pytest.mark.parametrize("stated", [0, 1, FLAC_BLOCK, ROWS + 1])
def test_a_flac_with_a_stale_header(stated, rng, tmp_path):
    path = tmp_path / "a.flac"
    soundfile.write(path, rng.uniform(-1, 1, ROWS), 8000)
    expected, whole = soundfile.read(path)[0], path.read_bytes()
    path.write_bytes(whole[:22] + stated.to_bytes(4, "big") + whole[26:])
    rows, is_told = read(path)
    assert is_told and np.array_equal(rows[:, 0], expected)
    path.write_bytes(whole + b"TAG" + bytes(125))
    assert len(read(path)[0]) == ROWS


@pytest.mark.parametrize("fmt", ["16", "212", "24", "516"])
def test_a_stale_or_cut_wfdb_record(fmt, rng, tmp_path):
    signal = rng.integers(-2000, 2000, (ROWS + 1, 1))
    wfdb.wrsamp("r", 250, ["mV"], ["I"], d_signal=signal, fmt=[fmt], adc_gain=[1], baseline=[0], write_dir=tmp_path)
    path = tmp_path / "r.hea"
    header = path.read_text()
    for stated in [*rng.integers(1, ROWS, 5), ROWS + 1]:
        path.write_text(header.replace(f" {ROWS + 1}", f" {stated}", 1))
        rows, is_told = read(path)
        assert np.array_equal(rows, signal) and is_told == (stated <= ROWS)
    for _ in cuts(tmp_path / "r.dat", rng):
        with pytest.raises(ValueError, match="truncated"):
            read(path)


@pytest.mark.parametrize("name", ["c.npy", "fortran.npy", "a.parquet"])
def test_a_cut_table_is_refused_as_such(name, rng, tmp_path):
    values = rng.normal(size=(ROWS, 2))
    np.save(tmp_path / "c.npy", values)
    np.save(tmp_path / "fortran.npy", np.asfortranarray(values))
    pq.write_table(pa.table({"x": values[:, 0], "y": values[:, 1]}), tmp_path / "a.parquet", row_group_size=1000)
    check_cuts(tmp_path / name, rng, lambda _: -1)
