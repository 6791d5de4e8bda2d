"""Arrow reads long files, and must give just what reading row by row gives."""

import warnings
from functools import cache

import numpy as np
import pytest

from erm01 import InputError, read_instance
from erm01.files.formats import delimited, header

# Each takes the place of a row far below those that show the columns' types.
LATE_ROWS = [
    "0.5,7,oak,1",
    '"0.5","7","o,k",1',
    " 0.5 , 7 , oak ,1",
    '0.5,7, "oak",1',
    '0.5,7,"o\nk",1',
    '0.5,7,"oak,1',
    "NA,?,,",
    "nan,-,n/a,NA",
    "1e999,7,oak,1",
    "+.5,007,oak,1.0",
    "0.5,1.200,oak,1",
    '0.5,"1,200",oak,1',
    "0.5,0x10,oak,1",
    "0.5,1_0,oak,1",
    "0.5,9007199254740993,oak,1",
    "1.000000000000000111022302462515654042363166809082031251,7,oak,1",
    "5%,$7,oak,yes",
    "0.5,7,oak,2",
    "0.5,7,oak",
    "0.5,7,oak,1,",
    "",
    ",,,",
    "# a remark",
    "x,count,tree,s",
    ",,Total,",
    ",,Source: a survey,",
]


@pytest.fixture(scope="module", autouse=True)
def cells_are_judged_once():
    """Every case looks for its header among the same first rows."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(header, "is_number", cache(header.is_number))
        yield


def outcome(path, monkeypatch, bulk_bytes, **options):
    monkeypatch.setattr(delimited, "BULK_BYTES", bulk_bytes)
    with warnings.catch_warnings(record=True, action="always") as told:
        try:
            instance = read_instance(path, **options)
        except InputError as error:
            return str(error)
    return instance.features, instance.X.tobytes(), instance.s.tolist(), [str(each.message) for each in told]


@cache
def rows():
    random = np.random.default_rng(0)
    return [f"{random.normal()!r},{row % 9},{('oak', 'elm')[row % 3 > 0]},{row % 2}" for row in range(205)]


@pytest.mark.parametrize("row", LATE_ROWS)
@pytest.mark.parametrize("marks", [",.", ";,", "\t."])
def test_both_ways_agree(tmp_path, monkeypatch, row, marks):
    path = tmp_path / "data.csv"
    for lines, options in (([row, "0.25,,oak,0"], {"exclude": "tree"}), ([row], {"encode": True})):
        text = "\r\n".join(["Survey", "", "x,count,tree,s", *rows(), *lines, ""])
        path.write_bytes(text.translate(str.maketrans(",.", marks)).encode())
        assert outcome(path, monkeypatch, 0, **options) == outcome(path, monkeypatch, 2**40, **options)


@pytest.mark.parametrize("marks", [",.", ";,"])
def test_a_clean_file_is_read_in_bulk_and_keeps_its_text(tmp_path, monkeypatch, marks):
    monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    monkeypatch.setattr(delimited, "grid_columns", None)
    text = "\n".join(["x,count,tree,s", *rows(), "NA,007,oak,1\n"])
    (tmp_path / "data.csv").write_text(text.translate(str.maketrans(",.", marks)))
    instance = read_instance(tmp_path / "data.csv", encode=True, one_hot="count")
    assert instance.X[:-1, 0].tolist() == [float(row.split(",")[0]) for row in rows()]
    assert instance.named_X[["x is missing", "count is 007"]].values.sum(axis=0).tolist() == [1, 1]
