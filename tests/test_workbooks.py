"""Workbooks as openpyxl writes them, against what it reads and against the same cells as CSV."""

import csv
import datetime as dt
import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900
from reading import cells, read, refusal, same

ROWS = [[round(0.1 * row + 0.01, 2), *np.random.default_rng(row).normal(size=2).round(6).tolist()] for row in range(40)]
TABLE = [["time", "x", "y"], *ROWS]


def save(path, epoch=CALENDAR_WINDOWS_1900, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.epoch = epoch
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_cells_equal_openpyxls(epoch, binary, tmp_path):
    start, step = dt.datetime(2024, 2, 28, 23, 59, 59), dt.timedelta(milliseconds=250)
    rows = [
        [start + row * step, (start + row * step).time(), row * dt.timedelta(hours=7, seconds=1.5), row % 2 == 0, x, y]
        + [f'a, "{row}" é']
        for row, (_, x, y) in enumerate(ROWS)
    ]
    rows[3][4], rows[4][4], rows[5][4] = None, "#N/A", "1.5"
    path = save(tmp_path / "a.xlsx", epoch, data=[["at", "clock", "span", "on", "x", "y", "note"], *rows])
    got, expected = cells(binary, path, ["x", "y"]), pd.read_excel(path, engine="openpyxl")
    assert pd.to_datetime(got["at"], format="ISO8601").tolist() == expected["at"].tolist()
    assert [dt.time.fromisoformat(text) for text in got["clock"]] == expected["clock"].tolist()
    assert pd.to_timedelta(got["span"]).tolist() == expected["span"].tolist()
    assert (got["on"] == "TRUE").tolist() == expected["on"].tolist()
    assert same(got["x"].replace("#N/A", ""), expected["x"]) and same(got["y"], expected["y"])
    assert got["note"].tolist() == expected["note"].tolist()


@pytest.mark.parametrize(
    "rows",
    [
        TABLE,
        ROWS,
        [["Pump 3, March"], [], ["Rate", 10], [], *TABLE],
        [TABLE[0], ["s", "mV", "mV"], *ROWS],
        [*TABLE[:9], [], *TABLE[9:]],
        [[None, *row] for row in [[], *TABLE]],
        [[str(cell) for cell in row] for row in TABLE],
    ],
)
def test_a_sheet_reads_as_its_csv(rows, binary, tmp_path):
    left = min(next(index for index, cell in enumerate(row) if cell is not None) for row in rows if any(row))
    with open(tmp_path / "a.csv", "w", newline="") as file:
        csv.writer(file).writerows((row[left:] + [None] * 3)[:3] for row in rows)
    (tmp_path / "marks.csv").write_text("start_row,end_row,label\n2,5,a\n20,25,b\n")
    sheet = save(tmp_path / "a.xlsx", data=rows)
    (got, said), (expected, told) = (
        read(binary, path, "--labels", tmp_path / "marks.csv") for path in [sheet, tmp_path / "a.csv"]
    )
    assert got.equals(expected) and said.replace("a.xlsx", "a.csv") == told


def test_only_a_column_of_midnights_is_one_of_dates(binary, tmp_path):
    day = dt.datetime(2024, 1, 31)
    rows = [["day", "at", "x", "y"], [day, day, 1, 2], [day, day.replace(hour=6), 3, 4]]
    got = cells(binary, save(tmp_path / "a.xlsx", data=rows), ["x", "y"])
    assert got.loc[0, ["day", "at"]].tolist() == ["2024-01-31", "2024-01-31 00:00:00"]


def test_marks_in_a_sheet(binary, tmp_path):
    data = save(tmp_path / "a.xlsx", data=TABLE)
    marks = [["Scored on Monday"], [], ["start", "end", "label"], [0.15, 0.45, "a"], [], [2.05, 2.25, "b"]]
    rows, _ = read(binary, data, "--labels", save(tmp_path / "marks.xlsx", marks=marks))
    given = rows["prediction"][rows["basis"] == "given"]
    assert given.to_dict() == {2: "a", 3: "a", 4: "a", 21: "b", 22: "b"}


def test_the_first_sheet_with_a_table_is_read_unless_another_is_named(binary, tmp_path):
    path = save(tmp_path / "a.xlsx", empty=[], about=[["Pump 3"], ["Rate", 10]], first=TABLE, second=TABLE[:8])
    rows, notices = read(binary, path)
    assert len(rows) == 40 and '"first"; --table picks another: empty, about, second' in notices
    assert len(read(binary, path, "--table", "Second")[0]) == 7
    assert "give one of empty, about, first, second" in refusal(binary, path, "--table", "third")


def test_a_workbook_from_a_pipe_or_gzipped(binary, tmp_path):
    path = save(tmp_path / "a.xlsx", data=TABLE)
    for stdin in [path.read_bytes(), gzip.compress(path.read_bytes())]:
        assert read(binary, stdin=stdin)[0].equals(read(binary, path)[0])


def test_a_decimal_comma_is_for_text_and_leaves_numbers_as_they_are(binary, tmp_path):
    path = save(tmp_path / "a.xlsx", data=[["x", "y"], [1.234, "2,5"], ["1,5", 2.125]])
    assert cells(binary, path, ["x", "y"], "--decimal", "comma")["x"].tolist() == ["1,234", "1,5"]


def test_faults_name_their_place(binary, tmp_path):
    error = save(tmp_path / "a.xlsx", data=[[], *TABLE, [4, "#DIV/0!", 1]])
    assert 'line 43, column "x": "#DIV/0!" is not a number' in refusal(binary, error)
    formula = save(tmp_path / "b.xlsx", data=[*TABLE, [4, 1, "=B2"]])
    assert '"data"!C42 was never calculated' in refusal(binary, formula)
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.writestr("a.csv", "x\n1\n")
    assert "zip archive" in refusal(binary, tmp_path / "c.zip")
    error.write_bytes(error.read_bytes()[:-100])
    assert "cut off" in refusal(binary, error)


def test_a_small_workbook_cannot_take_much_memory(binary, tmp_path):
    far = openpyxl.load_workbook(save(tmp_path / "far.xlsx", data=TABLE))
    far["data"]["XFD1048576"] = 1
    far.save(tmp_path / "far.xlsx")
    assert "XFD1048576" in refusal(binary, tmp_path / "far.xlsx")
    with zipfile.ZipFile(save(tmp_path / "bomb.xlsx", data=TABLE), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(80 << 20))
    (tmp_path / "bomb.xlsx.gz").write_bytes(gzip.compress(b"PK\3\4" + bytes(80 << 20)))
    for name in ["far.xlsx", "bomb.xlsx", "bomb.xlsx.gz"]:
        assert "limit of 64 MiB" in refusal(binary, tmp_path / name)


def test_a_note_beside_the_table_does_not_hide_its_header(binary, tmp_path):
    rows = [TABLE[0], [*ROWS[0], None, "sensor moved"], *ROWS[1:]]
    assert "line 2: the row has 5 cells where the table has 3" in refusal(binary, save(tmp_path / "a.xlsx", data=rows))


def test_what_pandas_adds_to_a_sheet_is_no_row(binary, tmp_path):
    columns = pd.MultiIndex.from_product([["acc", "gyro"], ["u", "v"]])
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=columns)
    pd.concat([frame, frame.describe()]).to_excel(tmp_path / "a.xlsx")
    assert read(binary, tmp_path / "a.xlsx")[0]["index"].tolist() == [str(row) for row in range(30)]
