"""Which files of a folder are its recordings, where some are containers."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest
import scipy.io
import soundfile

ROWS = 4000
TABLE = pd.DataFrame(np.random.default_rng(0).uniform(-0.4, 0.4, (ROWS, 2)), columns=["x", "y"])
HEAD = "~V\n~C\nDEPT.M :\nx. :\ny. :\n~A\n"
WRITERS = {
    "csv": lambda path: TABLE.to_csv(path, index=False),
    "xlsx": lambda path: TABLE.to_excel(path, index=False),
    "h5": lambda path: TABLE.to_hdf(path, key="a"),
    "mat": lambda path: scipy.io.savemat(path, TABLE.to_dict("list")),
    "las": lambda path: path.write_text(HEAD + TABLE.to_csv(sep=" ", header=False)),
    "mp3": lambda path: soundfile.write(path, TABLE, 8000),
    "ogg": lambda path: soundfile.write(path, TABLE, 8000),
}


@pytest.mark.parametrize(
    "names",
    [
        "a.h5 b.h5 a.csv b.csv",
        "a.mat b.mat animals.csv",
        "a.las b.las",
        "a.xlsx b.xlsx",
        "a.mp3 b.ogg animals.xlsx",
        "a.csv b.csv calibration.mat animals.xlsx",
    ],
)
def test_the_recordings_are_told_from_what_lies_beside_them(names, binary, tmp_path):
    (tmp_path / "data").mkdir()
    for name in names.split():
        WRITERS[name.split(".")[1]](tmp_path / "data" / name)
    (tmp_path / "marks.csv").write_text("file,start_row,end_row,label\na,100,1500,rest\na,2000,3500,walk\n")
    command = [binary, "propagate", "data", "--labels", "marks.csv"]
    done = subprocess.run(command, cwd=tmp_path, check=False, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert pd.read_csv(io.StringIO(done.stdout))["key"].value_counts().to_dict() == {"a": ROWS, "b": ROWS}
