"""LAS well logs, against lasio."""

import lasio
import numpy as np
import pytest
from reading import cells, read, refusal, same

CURVES = ["GR", "RHOB", *(f"R{number}" for number in range(10))]
HEAD = "~V\nVERS. 2.0 :\nWRAP. {} :\n~W\nNULL. -1 :\n~C\nDEPT.M :\nGR.GAPI :\nRHOB.G/C3 :\n~A\n"


@pytest.mark.parametrize("version", [1.2, 2.0])
@pytest.mark.parametrize("wrap", [False, True])
def test_a_log_equals_lasios(version, wrap, binary, tmp_path):
    log, rng = lasio.LASFile(), np.random.default_rng(0)
    log.well["NULL"].value = -5.5
    log.append_curve("DEPT", 1500 - np.arange(60) / 8, unit="M")
    for name in CURVES:
        log.append_curve(name, np.where(rng.uniform(size=60) < 0.1, np.nan, rng.normal(size=60)), "OHMM", "a: b.c")
    log.other = "Logged twice.\n1 2 3"
    log.write(str(tmp_path / "a.las"), version=version, wrap=wrap)
    expected = lasio.read(tmp_path / "a.las").df().reset_index()
    assert same(cells(binary, tmp_path / "a.las", CURVES[:2])[expected.columns], expected)
    rows, notices = read(binary, stdin=b"# From the archive\n" + (tmp_path / "a.las").read_bytes())
    assert "12 features" in notices and same(rows["DEPT"], expected["DEPT"])


def test_version_3(binary, tmp_path):
    (tmp_path / "a.las").write_text(
        "~Version\nVERS. 3.0 :\nWRAP. NO :\nDLM . COMMA :\n~Well\nNULL. -1 :\n"
        "~Core_Definition\nTOP.M :\n~Core_Data | Core_Definition\n7\n"
        "~Log_Definition\nDEPT.M : {F}\nGR.GAPI : {F}\nRHOB. : {F}\nROCK. : {S}\n"
        '~Log_Data | Log_Definition\n1.0, 5, -1.00,"sand, fine"\n1.5,,2,shale\n'
        "~Tops_Definition\nTOP.M :\n~Tops_Data | Tops_Definition\n9\n"
    )
    got = cells(binary, tmp_path / "a.las", CURVES[:2])
    assert same(got[["DEPT", "GR", "RHOB"]], [[1, 5, np.nan], [1.5, np.nan, 2]])
    assert got["ROCK"].tolist() == ["sand, fine", "shale"]


def test_notes_in_an_old_encoding_and_the_end_of_a_dos_file(binary, tmp_path):
    text = HEAD.format("NO").replace("~C", "LOC. 45° N : place\n~C") + "1 2 3\n\x1a"
    (tmp_path / "a.las").write_bytes(text.replace("\n", "\r\n").encode("latin-1"))
    assert same(cells(binary, tmp_path / "a.las", CURVES[:2])[["DEPT", "GR", "RHOB"]], [[1, 2, 3]])


@pytest.mark.parametrize(
    "text, words",
    [
        (HEAD.format("NO") + "1 2 3\n2 3\n", "line 12: the row has 2 values where the section ~C names 3"),
        (HEAD.format("YES") + "1\n2\n2\n3 4\n", "line 14: a row should start here"),
        (HEAD.format("YES") + "1\n2 3\n2\n3\n", "line 13: the row has 2 values"),
        (HEAD.format("NO") + "1 2 3\n" + HEAD.format("NO"), "line 12: a second log"),
        (HEAD.format("NO").replace("-1", "none of them"), "line 5: NULL cannot be"),
        (HEAD.format("NO").removesuffix("~A\n"), "no section ~A"),
        ("LASF\0\0", "lidar"),
    ],
)
def test_faults_name_their_place(text, words, binary, tmp_path):
    (tmp_path / "a.las").write_text(text)
    assert words in refusal(binary, tmp_path / "a.las")


def test_logs_in_different_units_are_not_mixed(binary, tmp_path):
    (tmp_path / "a.las").write_text(HEAD.format("NO") + "1 2 3\n")
    (tmp_path / "b.las").write_text(HEAD.format("NO").replace("G/C3", "K/M3") + "2 2 3000\n")
    assert '"K/M3" here' in refusal(binary, tmp_path / "a.las", tmp_path / "b.las")
