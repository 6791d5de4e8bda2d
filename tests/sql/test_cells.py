"""Each type of column gives in SQL the very features that it gives in `predict`."""

import unicodedata
import warnings

import numpy as np
import pandas as pd
import pytest

import erm01
from databases import DIALECTS, selected
from erm01.columns.document import encoding_document, encoding_from
from erm01.columns.tables import encoded, encoded_to_fit
from erm01.sql.dialects import database_for
from erm01.sql.features import Features

pytestmark = [
    pytest.mark.parametrize("dialect", DIALECTS),
    pytest.mark.filterwarnings("ignore::erm01.PUWarning"),
]

GAPS = [None, "", " ", "NA", "n/a", "NaN", "null", "?", ".", "-", "\u2014", "#DIV/0!", "<NA>"]
CODES = [
    sign * code for code in (96, 98, 99, 99.9, 99.09, 777, 888, 969, 997, 999, 999.99) for sign in (1, -1)
]
CODES += [-7, -9, -9.9, 7777, 7778, 9998, 99999, -32768, 65535, 2147483647, 1e20, -3.4028235e38, 9990, 1e30]
GRADES = pd.Categorical(["low", "mid", "very high", None], ["low", "mid", "very high"], ordered=True)
MANY = [f"kind {j}" for j in range(22)] * 2 + ["kind 1", None]


def encoding_of(cells, missing=None):
    return encoded_to_fit(pd.DataFrame({"c": cells}), np.ones(len(cells)), True, missing).encoding


def in_sql(encoding, dialect, cells, kind):
    """A row of features for each cell, or None for one that is unreadable."""
    database = database_for(dialect)
    features = Features(database, encoding, encoding.features)
    values = [database.written(features.value(j)) for j in range(len(encoding.features))]
    unreadable = "".join(map(database.written, features.unreadable.values())) or "NULL"
    rows = selected([unreadable, *values], dialect, {"c": cells}, {"c": kind})
    return [None if row[0] else list(row[1:]) for row in rows]


def assert_read_alike(encoding, dialect, cells, kind="TEXT"):
    with warnings.catch_warnings(action="ignore"):
        expected = encoded(pd.DataFrame({"c": cells}, dtype=object), encoding, lenient=True).values.tolist()
    given = in_sql(encoding, dialect, cells, kind)
    assert [row for row in zip(cells, given, expected, strict=True) if row[1] != row[2]] == []


TEXTS = {
    "numbers": ([1.5, 2, 30, None], ["7", " 7.25 ", "+3", "-.5", "5.", "1e3", "1E-2", "007", "None", *GAPS]),
    "thousands": (["1,250.5", "20", None], ["1,250", "-12,345,678.25", "999.5", "1e3", *GAPS]),
    "commas": (["1,5", "1.200,25", None], ["2,75", "1.250", "-1.234.567,5", "12", ",5", *GAPS]),
    "percent": (["61%", "5.5%", None], ["57%", "7 %", "-0.1%", "110%", "0", "0.29", *GAPS]),
    "dollars": (["$1,250", "$3.50", None], ["$2,000.75", "-$5", "$ 12", "7", "USD 8", "US$9", *GAPS]),
    "euros": (["12,50 \u20ac", "3 \u20ac", None], ["1.200,5 \u20ac", "\u20ac4", "5 EUR", "6,25", *GAPS]),
    "months": (
        ["36 months", "60 months", None],
        [" 36 months", "1 Month", "6mo", "2 mths", "48", "999 months"],
    ),
    "degrees": (["36 \u00b0C", "38.5 \u00b0C", None], ["37 \u00b0C", "-4\u00b0c", "20", ""]),
    "flags": ([0, 1, 1, None], ["yes", "NO", "Yes", "", None]),
    "far codes": ([1, 2, 30, None], list(map(str, CODES))),
    "codes within reach": ([-60, 2, 700, None], list(map(str, CODES))),
    "codes of a constant": ([5, 5, None], list(map(str, CODES))),
    "learnt codes": ([1, 2, 3, 4, 5, 6, 7, 98, 98], ["98", "98.0", "97", "99", "3"]),
    "dates": (
        ["2023-07-16", "2021-01-02", None],
        [
            "2024-02-29",
            "1969-12-31 23:59:59.9999",
            "2023-07-16T00:00",
            "1815-06-18",
            "9999-12-31",
            "NaT",
            *GAPS,
        ],
    ),
    "day first": (
        ["16/07/2023", "02/01/2021", None],
        ["03/04/2023", "3/4/2023", "08.09.1950", "2023-03-04", ""],
    ),
    "month first": (["07/16/2023", "1/2/2021", None], ["03/04/2023", "12/31/1999 14:30", "00/00/0000"]),
    "timestamps": (
        ["2023-07-16 14:30", "2021-01-02 01:00", None],
        [
            "2023-07-16 14:30:59.999999",
            "2023-07-16T14:30:00.1",
            "1950-01-01 00:00:00.000001",
            "2023-07-16",
            "",
        ],
    ),
    "zones": (
        ["2023-07-16T14:30:00Z", "2021-01-02T01:00:00Z", None],
        ["2023-07-16T14:30:00+02:00", "2023-07-16 23:30:00.25-05:30", "2023-07-16T14:30:00Z", None],
    ),
    "times": (["14:30", "09:00", None], ["00:00", "23:59:59", "12:00:00.5", *GAPS]),
    "ranks": (GRADES, ["low", "MID", "Very  High.", " very\thigh ", *GAPS]),
    "bands": (["18-24", "25-34", "35-44", None], ["25-34", " 35-44", ""]),
    "yes or no": (
        ["yes", "no", None],
        ["Y", "true", "T", "1", "1.0", "0", "No", "maybe", "10", "yes.", *GAPS],
    ),
    "categories": (
        ["fixed", "part time", "none", "AA", "Aa", None],
        [
            "FIXED",
            " fixed..",
            "Part\u00a0  Time\n",
            "parttime",
            "None",
            "AA",
            "Aa.",
            "aa",
            "new",
            "NaT",
            *GAPS,
        ],
    ),
    "a region and a sign": (["NA", "EU", "", "APAC"], ["NA", "NA.", "na", "n.a.", "eu", "apac", "?"]),
    "signs": (["+", "-", None], ["+", "-", "--", "-.", "+."]),
    "other scripts": (
        [
            "\u041c\u043e\u0441\u043a\u0432\u0430",
            "\u00c9cole [1]*",
            "Stra\u00dfe",
            "\u6771\u4eac",
            "Izmir",
            "\u0130zmir",
        ],
        [
            *(
                "\u043c\u041e\u0421\u041a\u0412\u0410",
                "\u00e9COLE [1]*",
                "\u00e9cole 1",
                "ecole [1]*",
                "STRASSE",
            ),
            *(
                unicodedata.normalize("NFD", "\u00c9cole [1]*"),
                "\u6771\u4eac\u3000",
                "IZMIR",
                "\u0130zmir",
                None,
            ),
        ],
    ),
    "padded codes": (
        ["01007", "20500", "00042", None],
        ["01007", "1007", "1007.0", "042", "001007", "205", ""],
    ),
    "diagnoses": (
        ["250.0", "250.00", "250", "V10", "E8", "V2", "V3"],
        ["250.0", "250.00", "250", "250.000", "v10"],
    ),
    "rare": (MANY, ["kind 1", "KIND 9", "kind 21", "other", *GAPS]),
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_column_of_text(dialect, name):
    trained, cells = TEXTS[name]
    assert_read_alike(encoding_of(trained), dialect, cells)


TYPED = {
    "floats": (
        [1.5, 2, None],
        "DOUBLE",
        [0.1 + 0.2, 5e-324, -1e300, 1 / 3, 1e15, float("nan"), None, *CODES],
    ),
    "long integers": ([1, 2, None], "BIGINT", [2**53 + 1, 2**63 - 1, -(2**63), 7, None]),
    "decimals": ([1.5, 2, None], "DECIMAL(38, 18)", ["1.1", "2.675", "8.41", "123456.789", None]),
    "booleans": ([True, False, None], "BOOLEAN", [True, False, None]),
    "yes as true": (["yes", "no", None], "BOOLEAN", [True, False, None]),
    "after commas": (["1,5", "2,25", None], "DOUBLE", [1.25, 1.234, 0.1 + 0.2, 1e-7, None]),
    "after dollars": (["$1,250", "$3.50", None], "DOUBLE", [1250.5, 0.1 + 0.2, None]),
    "fractions": (["61%", "5.5%", None], "DOUBLE", [0.57, 0.1 + 0.2, None]),
    "codes as integers": (["01007", "20500", None], "INTEGER", [1007, 20500, 5, None]),
    "codes as floats": (
        pd.Categorical([1, 10, 2.5, None]),
        "DOUBLE",
        [1.0, 10.0, 100.0, 2.5, float("nan"), None],
    ),
    "dates": (["16/07/2023", "02/01/2021", None], "DATE", ["2023-04-03", "1960-01-01", None]),
    "timestamps": (
        ["2023-07-16 14:30", None],
        "TIMESTAMP",
        ["2023-07-16 14:30:00.000001", "2020-01-01", None],
    ),
    "zones": (["2023-07-16T14:30Z", None], "TIMESTAMPTZ", ["2023-07-16 14:30:00.5+02:00", None]),
    "times": (["14:30", "09:00", None], "TIME", ["14:30:01", None]),
}


@pytest.mark.parametrize("name", TYPED)
def test_a_column_with_a_type(dialect, name):
    trained, kind, cells = TYPED[name]
    assert_read_alike(encoding_of(trained), dialect, cells, kind)


@pytest.mark.parametrize(
    ("trained", "missing", "cells"),
    [
        ([1, 2, 3, -1], ["-1", "Refused", "2.5"], ["-1", "-1.00", "REFUSED", "2.50", "2"]),
        ([1, 2, 3], {"c": []}, ["-9999", "999"]),
        (["3 days", "0 days", "5 days"], ["0 days"], ["0 Days", "0", "4 days"]),
        (["a", "unknown", "unknown."], ["Unknown", "-1"], ["UNKNOWN", "unknown.", "-1", "-1.0", "a"]),
        (["1900-01-01", "2023-07-16"], ["1900-01-01"], ["1900-01-01 00:00:00", "1900-01-02"]),
    ],
)
def test_named_codes_are_gaps(dialect, trained, missing, cells):
    assert_read_alike(encoding_of(trained, missing), dialect, cells)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("numbers", ["abc", "12abc", "1-2", "1.2.3", "inf", "0x10", "1_000", "12%", "1,5", "1 2", "--5"]),
        ("thousands", ["1,25", "0,125", "1234,567", "1.250,5", "1,250.5,000"]),
        ("commas", ["1.5", "1,250.5", "1,2,3", "0.125"]),
        ("percent", ["61", "$5"]),
        ("dollars", ["\u20ac5", "($5)", "$"]),
        ("months", ["3 years", "months", "5 mmo"]),
        (
            "dates",
            ["2023-02-30", "2023-13-01", "03/04/2023", "Jul 16, 2023", "45123", "now", "2023-07-16T10:00Z"],
        ),
        ("day first", ["07/16/2023", "16/07/23", "16/07/20234"]),
        ("zones", ["2023-07-16 14:30:00", "2023-07-16"]),
        ("times", ["25:00", "2:30 PM", "2023-07-16"]),
        ("ranks", ["extreme", "1"]),
    ],
)
def test_a_cell_that_cannot_be_read_is_never_guessed(dialect, name, cells):
    given = in_sql(encoding_of(TEXTS[name][0]), dialect, cells, "TEXT")
    assert [cell for cell, row in zip(cells, given, strict=True) if row is not None] == []


@pytest.mark.parametrize(
    "cells",
    [
        ["Jul 16, 2023", "2021-01-02"],
        ["16/07/23", "02/01/21"],
        ["2023/07/16", "2021/01/02"],
        ["2023-07", "2021-01"],
        ["2023Q3", "2021Q1"],
        ["7/16/2023 9:30", "1/2/2021 10:00"],
        ["2023-07-16T14:30+0200", "2021-01-02T01:00+0100"],
        ["2:30 PM", "9:00 AM"],
        ["(\u00a33)", "\u00a35"],
        ["1 250", "20"],
        ["12,34,567.5", "20"],
        ["\u22125", "20"],
        ["3.50-", "20"],
        ["1,250.5%", "20%"],
        ["12,50\u00a0\u20ac", "3\u00a0\u20ac"],
        ["6 months", "7 mths.", "9 months"],
        ["3 days 04:00:00", "5 days 00:00:00"],
    ],
    ids=lambda cells: ascii(cells[0]),
)
def test_a_column_whose_training_cells_only_predict_reads_is_refused_by_name(dialect, cells):
    encoding = encoding_from(encoding_document(encoding_of(cells)))
    with pytest.raises(erm01.InputError, match="Column 'c' had training cells of the form"):
        in_sql(encoding, dialect, cells, "TEXT")


@pytest.mark.parametrize("name", TEXTS)
def test_a_column_that_is_not_refused_reads_its_training_cells(dialect, name):
    cells = list(pd.Series(TEXTS[name][0], dtype=object).dropna().map(str))
    assert_read_alike(encoding_of(TEXTS[name][0]), dialect, cells)


def test_one_hot_columns_match_exactly_and_take_no_gaps(dialect, tmp_path):
    (tmp_path / "t.csv").write_text("c,s\nOak,1\noak,0\nNA,0\n7,1\ntrue,0\n")
    encoding = erm01.read_instance(tmp_path / "t.csv", one_hot=["c"]).named_X.encoding
    assert_read_alike(encoding, dialect, ["Oak", " oak", "OAK", "oak.", "NA", "7.0", "True", "new"])
    assert in_sql(encoding, dialect, [None, "", "nan"], "TEXT") == [None] * 3
