"""Tables as people save them."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from planish import read_table
from planish._core import core
from planish.reading import parsing
from planish.reading.quoting import fields

DATES = pd.date_range("2018-09-08", periods=12)
CLOSE = np.round(995.25 + 1.5 * np.arange(12), 2)


def text(date="{:%Y-%m-%d}".format, number=str, sep=",", header=("Date", "Close")):
    rows = [header, *((date(d), number(c)) for d, c in zip(DATES, CLOSE, strict=True))]
    return "".join(sep.join(row) + "\n" for row in rows)


def with_line(number, line, base=None):
    lines = (base or text()).splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number - 1 :]])


def read(content, **options):
    return read_table(
        io.BytesIO(content if isinstance(content, bytes) else content.encode()), **options
    )


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


CHINESE = ("日期", "收盘价")
TITLE = "浦发银行 日线 前复权 每日收盘价格\n"
SHAPES = {
    "clean": text(),
    "semicolons and decimal commas": text(number=german, sep=";"),
    "tabs": text(sep="\t"),
    "bars": text(sep="|"),
    "spaces": text(sep="   "),
    "padding": text(sep=" , ", header=(" Date", "Close ")),
    "quoted thousands": text(date='"{:%b %d, %Y}"'.format, number='"{:,.2f}"'.format),
    "quoted decimal commas": text(number=lambda v: f'"{german(v)}"'),
    "spaces in numbers": text(number=lambda v: german(v).replace(".", "\u00a0"), sep=";"),
    "currency": text(number='"${:,.2f}"'.format),
    "exponents": text(number="{:.6E}".format),
    "compact dates": text(date="{:%Y%m%d}".format),
    "unpadded dates": text(date=lambda d: f"{d.year}/{d.month}/{d.day}"),
    "chinese dates": text(date=lambda d: f"{d.year}年{d.month}月{d.day}日"),
    "day first": text(date="{:%d.%m.%Y}".format),
    "month first": text(date="{:%m/%d/%y}".format),
    "month names": text(date="{:%d-%b-%y}".format),
    "long dates": text(date='"{:%A, %B %d, %Y}"'.format),
    "midnights": text(date="{:%m/%d/%Y} 12:00:00 AM".format),
    "crlf": text().replace("\n", "\r\n"),
    "cr": text().replace("\n", "\r"),
    "trailing separators": text().replace("\n", ",\n"),
    "bom": text().encode("utf-8-sig"),
    "utf-16": text(sep="\t").encode("utf-16"),
    "gbk": (TITLE + text(header=CHINESE)).encode("gbk"),
    "comments": with_line(7, "# 2018-01-01,5", "# a, b\n#\n" + text()),
    "header as a comment": "# " + text(),
    "titles": "Daily prices\nExported:,2024-01-31\nSource,A vendor\n,\n" + text(),
    "separator hint": "sep=;\n" + text(sep=";"),
    "footer": text() + "\nTotal,12042\n12 rows\n",
    "empty rows": with_line(1, "", with_line(5, ",", with_line(8, "  "))),
    "wrapped cells": text(header=("Date", '"Close\n"')),
    "a block of details": "Station,Oslo\nUnit,Krone\n\n" + text(),
    "offsets at midnight": text(date=lambda d: f"{d:%Y-%m-%d} 00:00:00+0{1 + d.day % 2}:00"),
    "units": with_line(2, "yyyy-mm-dd,USD"),
    "tickers": with_line(2, "Ticker,600000\nDate,", text(header=("Price", "Close"))),
    "tabs above commas": (TITLE + text(header=("  日期\t  收盘价",)) + "数据来源:某软件").encode(
        "gbk"
    ),
}


@pytest.mark.parametrize("content", SHAPES.values(), ids=list(SHAPES))
def test_every_shape_gives_the_clean_table(content):
    table = read(content)
    assert tuple(table) in (("Date", "Close"), CHINESE)
    assert_array_equal(table.iloc[:, 0], DATES)
    assert_array_equal(table.iloc[:, 1], CLOSE)


def test_types_and_missing_values():
    table = read(
        ',name,rides,share,open\n1,NA b,5,1.5%,TRUE\n2,null,#N/A,-,FALSE\n3,"c, d",(7),2%,TRUE\n'
    )
    assert list(table) == ["column 1", "name", "rides", "share", "open"]
    assert table["column 1"].dtype == np.int64
    assert_array_equal(table[["rides", "share"]], [[5, 1.5], [np.nan, np.nan], [-7, 2]])
    assert table["name"].fillna("").tolist() == ["NA b", "", "c, d"]


def test_numbers_keep_every_digit():
    values = np.random.default_rng(0).lognormal(0, 9, (500, 2))
    assert_array_equal(read(pd.DataFrame(values).to_csv(index=False, header=False)), values)


def test_other_columns_settle_the_decimal_mark():
    assert read("a;b\n1.234;0,5\n2.345;1,5")["a"].tolist() == [1234, 2345]
    assert read('a,b\n"1,234",0.5\n"2,345",1.5')["a"].tolist() == [1234, 2345]


def test_offsets_and_repeated_names():
    table = read(
        "Price,Close,Close\nTicker,A,B\nDate,,\n"
        "2020-03-06 09:00-05:00,1,2\n2020-03-09 09:00-04:00,3,4"
    )
    assert list(table) == ["Date", "Close A", "Close B"]
    assert table["Date"].dt.hour.tolist() == [14, 13]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('y,tags\n1.234,"1,2"\n2.345,red\n3.456,blue', {"y": [1.234, 2.345, 3.456]}),
        ("id,y\n#1,2\n#2,3\nA3,4\nTotal,9", {"y": [2, 3, 4]}),
        ("y\n1\nNA\n\n3", {"y": [1, np.nan, 3]}),
        ("Country,2019,2020\nUS,1.5,2\nUK,3,4", {"2019": [1.5, 3]}),
        ("y,note\n" + "1,\n" * 300 + "2,ok", {"y": [1] * 300 + [2]}),
        ("m,y\nJan-20,1\nFeb-20,2", {"m": pd.to_datetime(["2020-01-01", "2020-02-01"])}),
    ],
)
def test_rows_are_neither_lost_nor_made_up(content, expected):
    for name, values in expected.items():
        assert_array_equal(read(content)[name], values)


def test_excel(tmp_path):
    frame = pd.DataFrame({"Date": DATES, "Close": CLOSE})
    frame.to_excel(tmp_path / "book.xlsx", index=False, startrow=2)
    assert read_table(tmp_path / "book.xlsx").to_dict("list") == frame.to_dict("list")


LONG = "x,y\n" + "".join(f"{i},{i / 4}\n" for i in range(1000))
AMBIGUOUS = "Date,Close\n01/02/2024,1\n01/03/2024,2\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (AMBIGUOUS, "line 2: '01/02/2024' in Date reads both .*dayfirst=True"),
        ("d,y\n18/09/30,1\n18/10/01,2\n18/10/02,3", "line 2: .* may start with its year"),
        (
            "d,y\n13/02/2024,1\n14/02/2024,1\n02/15/2024,2",
            "line 4: .* is not a date like the others",
        ),
        (with_line(6, "2018-02-30,5"), "line 6: '2018-02-30' in Date is not a date"),
        (with_line(2, "2018-01-01,5 approx"), "line 2: '5 approx' in Close is not a number"),
        (with_line(2, "2018-01-0l,5"), "line 2: '2018-01-0l' in Date"),
        (text() + "2018-09-2o,5", "line 14: '2018-09-2o' in Date"),
        (with_line(2, "#DIV/0!,5"), "line 2: '#DIV/0!' in Date"),
        (text() + "soon,5", "line 14: 'soon' in Date"),
        (with_line(6, "Date,Close"), "line 6: 'Date' in Date"),
        (with_line(900, "3,inf", LONG), "line 900: 'inf' in y is not a number"),
        (
            with_line(900, '3,"1,5"', LONG),
            "line 900: '1,5' in y does not have the column's decimal mark",
        ),
        (with_line(900, "3,1,5", LONG), "line 900 has more fields than the 2 names of the header"),
        (with_line(900, '3,"1', LONG), "line 900: a quotation mark is never closed"),
        (
            "# note\nyear,value\n1958,3,315.7\n1958,4,317.4",
            "line 3 has more fields than the 2 names",
        ),
        (
            "a;b\n1;1.234\n2;2.345",
            "line 2: '1.234' in b could have decimals or thousands; give decimal=",
        ),
        ("a,b\n1,5%\n2,0.06", "line 3: .* mixes percentages"),
        ("d,y\n24/01/15,1\n24/01/16,2", "line 2: .* may start with its year"),
        ("x,y\n<1,<0.5\n<2,<0.5\n3,1\n4,2\n5,3", "line 2: '<1' in x"),
        (with_line(2, "2018-01-01;5"), "line 2: '2018-01-01;5' has 1 of the 2 fields"),
        (text() + "2018-09-30;5", "line 14: '2018-09-30;5' has 1 of the 2 fields"),
        (with_line(6, "########,5"), "line 6: '########' in Date"),
        (with_line(6, "2018091,5", text(date="{:%Y%m%d}".format)), "line 6: '2018091' in Date"),
        ('x,y,n\n1,2,pipe\n2,3,"\n3,4,"\n4,5,d', "line 3: a quotation mark is never closed"),
        ('x,y,n\n1,2,"two\nlines"\n2,much,a\n3,4,b', "line 4: 'much' in y"),
        ("Price\n1,5\n2,7", "could be one number or two"),
        ("a;b\n1;2,821\n2;998", "could have decimals or thousands"),
        ("", "is empty"),
        ("just,words\nand,more", "has no rows of numbers or dates"),
        (b"PK\x03\x04 broken", "not a readable Excel workbook"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_options_settle_it():
    assert read(AMBIGUOUS, dayfirst=True)["Date"].dt.month.tolist() == [2, 3]
    assert read(AMBIGUOUS, dayfirst=False)["Date"].dt.day.tolist() == [2, 3]
    assert read("a;b\n1;1.234\n2;2.345", decimal=",")["b"].tolist() == [1234, 2345]
    assert list(read("é:b\n1:2".encode("cp1252"), encoding="cp1252", sep=":")) == ["é", "b"]
    assert list(read(AMBIGUOUS, columns=[" CLOSE"])) == ["Close"]
    with pytest.raises(ValueError, match=r"cannot be read as text .* encoding="):
        read("é,b\n1,2".encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize("sep", [",", "\t", " ", "¦"])
def test_the_quick_count_of_fields_is_that_of_the_split(sep):
    rng = np.random.default_rng(0)
    lines = ["".join(rng.choice([sep, sep, '"', '""', "a", " "], 12)) for _ in range(3000)]
    counts = core.field_counts("\n".join(lines).encode(), sep)
    assert counts.tolist() == [len(fields(line, sep)) for line in lines]


def test_a_file_that_is_parsed_in_parts(monkeypatch):
    monkeypatch.setattr(parsing, "_BYTES_A_PART", 500)
    content = with_line(700, "7,5*", with_line(300, "", with_line(40, "3,", LONG)))
    expected = np.insert(np.arange(1000) / 4, [38, 696], [np.nan, 5])
    assert_array_equal(read(content)["y"], expected)
    with pytest.raises(ValueError, match="line 900 has more fields"):
        read(with_line(900, "3,1,5", content))
