"""Files that could be misread without a word, and the options that get past each refusal."""

import datetime
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from numpy.testing import assert_allclose, assert_array_equal

from planish import read_table
from planish.cli import main

NAN = np.nan


def read(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return read_table(io.BytesIO(data), **options)


@pytest.fixture
def smooth(capsys, tmp_path):
    """Smooth a text or a path by local lines, and give the result and the notes."""

    def call(content, *options, code=0):
        if not isinstance(content, Path):
            (tmp_path / "in.csv").write_text(content, "utf-8")
            content = tmp_path / "in.csv"
        assert main(["smooth", str(content), "--span", "1", "--degree", "1", *options]) == code
        out, err = capsys.readouterr()
        return err if code else (pd.read_csv(io.StringIO(out)), err)

    return call


def prices(rows, sep=",", quote=""):
    cells = [("Date", "Open", "Close", "Volume")]
    cells += [(f"2020-01-{i % 28 + 1:02}", 100 + i, 101 + i, 5000) for i in range(rows)]
    return [sep.join(f"{quote}{cell}{quote}" for cell in row) for row in cells]


@pytest.mark.parametrize("style", [(",", ""), (";", '"'), ("\t", ""), (" ", ""), (" ", '"')])
@pytest.mark.parametrize(("rows", "line"), [(3, 3), (6, 2), (6, 7), (900, 500), (900, 901)])
def test_a_short_row_is_refused(style, rows, line):
    lines = prices(rows, *style)
    lines[line - 1] = lines[line - 1].rpartition(style[0])[0]
    text = "\n".join(lines)
    if style[0] == " ":  # Aligned columns would show which cell is blank.
        text = text.replace("\n" + lines[1 + (line == 2)], "\n   " + lines[1 + (line == 2)], 1)
    with pytest.raises(ValueError, match=f"line {line}: .* 3 of the 4 .*skip={line}.*ragged=True"):
        read(text)
    assert len(read(text, skip=line)) == rows - 1
    assert np.flatnonzero(read(text, ragged=True)["Volume"].isna()).tolist() == [line - 2]


def test_a_habit_of_dropping_empty_cells():
    text = "x,y,z,note\n1,2,3\n2,3,4,split\n3,4,5\n4,5,6\n5,6,7\n"
    assert read(text)["z"].tolist() == [3, 4, 5, 6, 7]
    assert read(text).attrs["notes"] == ["4 short rows taken as lacking the last cells"]
    with pytest.raises(ValueError, match="line 7: '6,8' has 2 of the 4 fields"):
        read(text + "6,8")


@pytest.mark.parametrize("sep", [",", ";", "\t"])
def test_a_short_row_where_lines_close_with_a_separator(sep):
    text = "x,y,z,\n1,2,3,\n2,3,,\n3,4,5,\n4,5,6,\n5,6,7".replace(",", sep)
    assert_array_equal(read(text)["z"], [3, NAN, 5, 6, 7])
    with pytest.raises(ValueError, match=r"line 4: .* has 2 of the 3 fields"):
        read(text.replace(f"3{sep}4", "3"))


@pytest.mark.parametrize("columns", [["y"], ["y", "z"]])
def test_a_remark_does_not_hide_a_blank(columns):
    text = "x   y   z\n1  11  91\n2  12  92\n3      93  Provisional\n4  14  94\n"
    assert_array_equal(read(text, columns=columns)["y"], [11, 12, NAN, 14])


def test_blanks_in_aligned_columns():
    table = read("x   y    z\n1   10   7\n2        8\n3   1.5  9\n4        6\n5   12\n")
    assert_array_equal(table[["y", "z"]].T, [[10, NAN, 1.5, NAN, 12], [7, 8, 9, 6, NAN]])
    with pytest.raises(ValueError, match=r"line 3: .* has 2 of the 3 fields"):
        read("x y z\n1 10000 7\n2    8\n30000 1 9\n4    6\n")


def column(values, **options):
    return read("x;y\n" + "".join(f"{i};{y}\n" for i, y in enumerate(values)), **options)["y"]


@pytest.mark.parametrize(
    ("others", "code"),
    [
        ([310, 311, 312, 314], -99.99),
        ([310, 311, 312, 314], -9),
        ([0, 12, 480, 0, 33], -99.9),
        ([-25, -3, 8, 19, 11, 2], -99.9),
        ([-20, 4000, 15, 2500], -999),
        ([0.2, 0.5, 0.3], -9.99),
        ([1, 2, 3], "-9999.00"),
    ],
)
def test_codes_of_nines(others, code):
    assert_array_equal(column([*others, code, code]), [*others, NAN, NAN])
    assert column([*others, code], missing="none").iloc[-1] == float(code)


@pytest.mark.parametrize(
    "values",
    [[-9.9, -2, 3, 8, 15], [-99, -80, -95], [-9, -8, -8], [-99, -20, 3500, 800], [-98, 310, 311]],
)
def test_nines_that_may_be_values(values):
    assert column(values).tolist() == values


def test_codes_are_named_in_the_notes(smooth):
    text = "x,y\n0,310\n1,311\n2,312\n3,-99.99\n4,314\n5,315\n6,-999\n"
    result, notes = smooth(text)
    assert_allclose(result["fitted"], 310 + np.arange(7))
    assert "-99.99 in y taken as missing 1 time (--missing none keeps it)" in notes
    assert smooth(text, "--missing", "none")[0]["y"][3] == -99.99
    assert "missing='none'" in read(text).attrs["notes"][0]


def test_other_codes_need_the_option(smooth):
    text = "x,y\n0,1\n1,9999.0\n2,M\n3,4\n4,5\n5,6\n6,7\n"
    assert "line 4: 'M' in y is not a number; take it as missing with --missing='M'" in smooth(
        text, code=1
    )
    result, _ = smooth(text, "--missing", "M", "--missing", "9999")
    assert_allclose(result["fitted"], range(1, 8))
    assert read("d,y\n2020-01-01,1\n1900-01-01,2", missing="1900-01-01")["d"].isna()[1]


def test_marks_among_numbers():
    cells = ["1", "***", "----", "9.0*", "8.5#", "..", "7 Provisional"]
    assert_array_equal(column(cells), [1, NAN, NAN, 9, 8.5, NAN, 7])
    assert read("y,stars\n1,*\n2,***\n")["stars"].tolist() == ["*", "***"]


@pytest.mark.parametrize("sep", [",", "   "])
@pytest.mark.parametrize("rows", [2, 400])
def test_a_trailing_remark(sep, rows):
    text = "x y\n" + "1 2\n" * rows + "3 4 Provisional\n5 6* Provisional\n"
    table = read(text.replace(" ", sep))
    assert table["y"].tolist() == [2] * rows + [4, 6]
    assert table.attrs["notes"] == ["2 trailing remarks skipped ('Provisional')"]


def test_a_cell_of_several_lines_may_end_with_the_separator():
    table = read('x,note,y\n1,"Dear all,\nthanks,",2\n2,b,3\n')
    assert table.to_numpy().tolist() == [[1, "Dear all, thanks,", 2], [2, "b", 3]]


def test_a_line_of_a_workbook_is_its_row():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["A title\nof two lines"], ["x", "y"], [1, 2], [2, "soon"], [3, 4]):
        book.active.append(row)
    book.save(file)
    with pytest.raises(ValueError, match="line 4: 'soon'"):
        read(file.getvalue())
    assert read(file.getvalue(), header=2, skip=4)["y"].tolist() == [2, 4]


def test_a_word_pushed_out_by_a_decimal_comma_is_no_remark():
    with pytest.raises(ValueError, match=r"line 4 has more fields.*skip=4"):
        read("x,y,town\n1,2,Oslo\n2,3,Bern\n3,4,5,Rome\n")


@pytest.mark.parametrize("volume", ["0", ""])
def test_days_without_trading(smooth, volume):
    closes = [50, 51, 52, 0, 54, 55]
    rows = [f"2020-01-0{i + 1},{y},{y},{100 if y else volume}\n" for i, y in enumerate(closes)]
    text = "Date,Close,Visitors,Volume\n" + "".join(rows)
    result, notes = smooth(text)
    assert_allclose(result["fitted"], 50 + np.arange(6))
    assert result["Close"].tolist() == closes
    assert "1 with zero volume" in notes
    assert "left out: none" in smooth(text, "--y", "Visitors")[1]


MONTHS = pd.date_range("2023-09-01", periods=15, freq="MS")


@pytest.mark.parametrize(
    ("header", "layout"),
    [
        ("Year,Month,Day,Level", "%Y,%m,%d,{}"),
        ("Level;day;month;YEAR", "{};%d;%b;%Y"),
        ("yyyy mm tmax", "%Y %m {}"),
        ("年,月,气温", "%Y,%m,{}"),
        ("Month,Level", "%Y%m,{}"),
        ("Date,Level", "%Y.%m,{}"),
        (",Level", "%Y%m,{}"),
    ],
)
def test_dates_in_parts_and_months_as_numbers(smooth, header, layout):
    rows = [month.strftime(layout).format((month - MONTHS[0]).days) for month in MONTHS]
    result, _ = smooth("\n".join([header, *rows]))
    assert result.iloc[:, 0].tolist() == list(MONTHS.strftime("%Y-%m-%d"))
    assert_allclose(result["fitted"], (MONTHS - MONTHS[0]).days, atol=1e-9)


def test_months_as_numbers_need_their_heading_and_their_shape():
    assert read("Date,y\n1871.09,1\n1871.1,2\n1871.11,3")["Date"].dt.month.tolist() == [9, 10, 11]
    assert read("Date,y\n1871.1,1\n1871.2,2\n1871.12,3")["Date"].dt.month.tolist() == [1, 2, 12]
    for text in ("Price\n2024.01\n2024.02", "Date\n2024.04\n2024.21", "Date\n2024.1\n2024.2"):
        assert read(text).dtypes.iloc[0].kind == "f"


@pytest.mark.parametrize(
    "names", ["Year+Day", "Year+Quarter", "Year+Week", "Year+Month+Hour", "Date+Minute"]
)
def test_a_join_does_not_contradict_a_heading(names):
    text = "Date,Year,Quarter,Month,Week,Day,Hour,Minute\n2020-02-03,2020,1,2,6,3,4,5\n"
    with pytest.raises(ValueError, match=f"cannot join {names.split('+')[-1]}: it would count as"):
        read(text, columns=names)


def test_mm_after_the_hour_is_the_minute():
    table = read("YY MM DD hh mm\n2020 01 02 03 04\n", columns="YY+MM+DD+hh+mm")
    assert table.iloc[0, 0] == pd.Timestamp("2020-01-02 03:04")


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("Time,Date,Close", "0{0}:00,2020-01-02,{0}", []),
        ("Time,Date,Close", "0{0}:00,2020-01-02,{0}", ["--x", "Time+Date"]),
        ("Date,Symbol,Time,Close", "2020-01-02,A,0{0}:00,{0}", []),
        ("Date,Hour,Level", "2020-01-02,{0},{0}", []),
    ],
)
def test_times_of_day_in_any_column(smooth, header, row, options):
    result, _ = smooth("\n".join([header, *map(row.format, range(6))]), *options)
    assert result.iloc[5, 0] == "2020-01-02T05:00:00"
    assert_allclose(result["fitted"], range(6), atol=1e-9)


def test_monthly_amounts_are_no_months():
    assert read("Monthly rent\n1850.10\n1900.05\n")["Monthly rent"].tolist() == [1850.1, 1900.05]


def test_joining_columns_by_name(smooth):
    text = "a,b,c,h,y\n1659,1,31,6,1\n1659,2,1,18,2\n1659,,2,0,5\n1659,2,3,6,3\n"
    result, _ = smooth(text, "--x", "A+B+C+H")
    assert result["a+b+c+h"][1] == "1659-02-01T18:00:00"
    assert_allclose(result["fitted"], [1, 2, NAN, 3])
    assert read(text, columns=["a+b", "y"])["a+b"].dt.month.tolist()[:2] == [1, 2]
    assert "line 2: '31' in c is not a month" in smooth(text, "--x", "a+c", code=1)
    assert "line 2: '31' in c is past" in smooth(
        text.replace(",1,31", ",2,31"), "--x=a+b+c", code=1
    )


@pytest.mark.parametrize(
    "above",
    ["A star after a value marks an estimate.", "Oxford weather station", "All in Celsius."],
)
@pytest.mark.parametrize("gap", [" ", "    "])
def test_a_sentence_is_no_header(above, gap):
    table = "yyyy mm tmax\n1853 1 8.4\n1853 2 3.2\n".replace(" ", gap)
    assert list(read(f"{above}\n{table}")) == ["yyyy", "mm", "tmax"]


@pytest.mark.parametrize(
    ("header", "row"),
    [("Name,Value,Note", "a,1,b"), ("Name,2019,2020", "a,1,2"), ("Item,Qty,2019", "a,1,")],
)
def test_a_dated_title_is_no_header(header, row):
    table = read(f"Updated,2020-05-02,\n{header}\n{row}\n{row}\n")
    assert (list(table), len(table)) == (header.split(","), 2)


def test_the_header_option(smooth):
    text = "# note\nyear,month,ppm\n1958,3,315,-1\n1958,4,316,-1\n1958,5,317,-1\n"
    assert "give --header 2 if the names belong to the first 3" in smooth(text, code=1)
    assert list(read(text, header=2)) == ["year", "month", "ppm", "column 4"]
    assert smooth(text, "--header", "2", "--y", "ppm")[0]["ppm"].tolist() == [315, 316, 317]
    assert list(read(text, header="none")) == [f"column {i}" for i in (1, 2, 3, 4)]
    assert list(read("1,2\n3,4\n5,6\n", header=1)) == ["1", "2"]
    assert list(read("words\n" * 300 + "a;b\nm;s\n1;2\n", header=301)) == ["a", "b"]
    aligned = "#        mean   #days\n#  (ppm)\n1958    315.7     -1\n1959    316.9     12\n"
    assert list(read(aligned, header=1)) == ["column 1", "mean", "#days"]
    for line, message in ((0, "counted from 1"), (9, "line 9 is empty or past the end")):
        with pytest.raises(ValueError, match=message):
            read(text, header=line)


def test_names_that_comments_spread_over_the_columns(smooth):
    above = "# Made for a test\n#\n#      decimal    mean\n#       date\n"
    text = above + "".join(f"1958   1958.{i}    31{i}.5\n" for i in range(4))
    for x, y in (("decimal date", "Mean"), ("decimal", "mean"), ("column 2", "column 3")):
        result, _ = smooth(text, "--x", x, "--y", y)
        assert result.iloc[0, :2].tolist() == [1958, 310.5]


def test_the_skip_option(smooth):
    text = 'x,y\n1,1\n2,"2\n3,3,3\n4\n5,5\n6,6\n'
    assert smooth(text, "--skip", "3,4-5")[0]["y"].tolist() == [1, 5, 6]
    assert len(read(text, skip=range(3, 10**12))) == 1


@pytest.mark.parametrize("cell", ["today", "now", "2020", "2020-03", "2020-01-03 10:00+09:00"])
@pytest.mark.parametrize("rows", [3, 300])
def test_what_is_no_date_among_iso_dates(cell, rows):
    with pytest.raises(ValueError, match=f"line {rows + 2}: .* is not a date like the others"):
        read("d,y\n" + "2020-01-01,1\n" * rows + f"{cell},2\n2020-01-05,3\n")


@pytest.mark.parametrize(
    "cell",
    ['"a\n3,4"', '"a\n# b"', '"a\n\n""b"", 5\n6,7,8"', "a" * 200_000, '"' + "a, " * 200_000 + '"'],
    ids=lambda cell: repr(cell[:12]),
)
def test_awkward_cells(cell):
    table = read(f"x,note,y\n1,{cell},2\n2,b,3\n3,c,4\n")
    assert table[["x", "y"]].to_numpy().tolist() == [[1, 2], [2, 3], [3, 4]]


@pytest.mark.parametrize(
    ("encoding", "name", "cell"),
    [
        ("cp1252", "Prix", "{},13 €"),
        ("cp1252", "Price", "£{}.13"),
        ("cp1252", "Temp (°C)", "{}.13"),
        ("cp1252", "Clôture", "{}.13"),
        ("gbk", "收盘价", "{}.13"),
        ("cp932", "終値", "{}.13"),
    ],
)
def test_short_files_in_legacy_encodings(encoding, name, cell):
    first = {"gbk": "日期", "cp932": "日付"}.get(encoding, "Date")
    rows = "".join(f"2020-01-{i + 1:02};{cell.format(7000 + 37 * i)}\n" for i in range(24))
    table = read(f"{first};{name}\n{rows}".encode(encoding))
    assert_allclose(table[name], 7000.13 + 37 * np.arange(24))
    assert table.attrs["notes"] == [f"encoding {encoding.replace('gbk', 'gb18030')}"]


def test_a_cell_with_odd_letters_suggests_the_encoding():
    with pytest.raises(ValueError, match=r"is not a number.*encoding="):
        read("x,y\n1,2\n2,3\n3,£4".encode(), encoding="cp1252")


def test_large_integers_with_a_gap_keep_their_digits(smooth):
    x = [str(1_700_000_000_000_000_000 + i) for i in range(5)]
    x[2] = ""
    result, _ = smooth("x,y\n" + "".join(f"{cell},{i}\n" for i, cell in enumerate(x)))
    assert_allclose(result["fitted"], [0, 1, NAN, 3, 4], atol=1e-9)


def test_too_many_columns():
    assert list(read(",".join(["1"] * 50_000), columns=["column 7"])) == ["column 7"]
    with pytest.raises(ValueError, match="at most 100,000 columns; got 1,000,000"):
        read(",".join(["1"] * 10**6))


def workbook(path, sheets, hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(sheets) - 1
    book.save(path)
    return path


def test_dates_and_times_in_a_workbook(smooth, tmp_path):
    moments = pd.date_range("2024-03-13 22:00", periods=6, freq="h")
    rows = [(t.normalize().to_pydatetime(), t.time(), i) for i, t in enumerate(moments)]
    book = workbook(tmp_path / "a.xlsx", {"Data": [("Date", "Time", "Close"), *rows]})
    for options in ((), ("--x", "Date+Time")):
        assert_allclose(smooth(book, *options)[0]["fitted"], range(6), atol=1e-9)


def test_the_first_visible_sheet_with_data(smooth, tmp_path):
    sheets = {
        "Old": [("x", "y"), (1, 7), (2, 7)],
        "Blank": [],
        "Contents": [("Contents",), (1, "Prices"), (2, "Notes"), ("Updated", datetime.date.max)],
        "Prices": [("x", "y"), (1, 2), (2, 3)],
    }
    book = workbook(tmp_path / "a.xlsx", sheets, hidden=["Old"])
    result, notes = smooth(book)
    assert result["y"].tolist() == [2, 3]
    assert "sheet 'Prices'" in notes
    assert smooth(book, "--sheet", "old")[0]["y"].tolist() == [7, 7]
    assert "--sheet also takes 'Old'" in smooth(book, "--y", "z", code=1)
    assert "give --sheet one of ['Old'" in smooth(book, "--sheet", "New", code=1)


def test_an_old_workbook_with_stray_bytes(tmp_path):
    book = xlwt.Workbook()
    for name, y in (("Old", 7), ("New", 2)):
        sheet = book.add_sheet(name)
        sheet.visibility = name == "Old"
        for place, cell in enumerate(["x", "y", 1, y, 2, y]):
            sheet.write(*divmod(place, 2), cell)
    book.save(tmp_path / "a.xls")
    with (tmp_path / "a.xls").open("ab") as file:
        file.write(b"\r\n")
    command = [sys.executable, "-m", "planish", "smooth", tmp_path / "a.xls"]
    assert subprocess.check_output(command) == b"x,y,fitted\n1,2,2\n2,2,2\n"
