import gzip
import io
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest

from erm01 import InputError, read_instance
from erm01.disk import limits

pytestmark = pytest.mark.filterwarnings("error::erm01.PUWarning")

X = [[1.234, 3.0], [-0.1, 0.0], [5.678, 7.0]]
ROWS = [["x1", "x2", "s"], [1.234, 3, 1], [-0.1, 0, 0], [5.678, 7, 1]]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


def assert_sample(instance):
    assert (instance.features, instance.X.tolist(), instance.s.tolist()) == (
        ("x1", "x2"),
        X,
        [True, False, True],
    )


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": ROWS},
        {"about": [["s", "the label"], ["x1", "a length"]], "data": ROWS, "empty": []},
        {"data": [["Survey"], [], *([None, *row] for row in ROWS)]},
        {"data": [ROWS[0], [1.234, "3", True], ["-0,1", 0, None], [5.678, "7,0", "yes"]]},
    ],
)
def test_workbooks(tmp_path, sheets):
    assert_sample(read_instance(workbook(tmp_path / "book.xlsx", **sheets)))


def test_two_sheets_of_data_need_a_choice(tmp_path):
    path = workbook(tmp_path / "book.xlsx", train=ROWS[:2], Test=ROWS)
    with pytest.raises(InputError, match=r"'train', 'Test' .* sheet="):
        read_instance(path)
    with pytest.raises(InputError, match="no sheet 'other'"):
        read_instance(path, sheet="other")
    assert_sample(read_instance(path, sheet="test"))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1, 2, "#DIV/0!"], "column 's' .* spreadsheet error"),
        ([date(2024, 1, 2), 2, 1], "column 'x1' holds '2024"),
    ],
)
def test_a_bad_cell_of_a_workbook_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=f"Row 6, {message}"):
        read_instance(workbook(tmp_path / "book.xlsx", data=[*ROWS, [], row]))


def test_opendocument(tmp_path):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<office:body><table:table table:name="data">{rows}</table:table></office:body>'
        )
    assert_sample(read_instance(tmp_path / "book.ods"))


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_axis([7, 3, 4]),
        FRAME.assign(s=[True, False, True]),
        FRAME.assign(s=pd.array([1, None, 1], dtype="Int64")),
        FRAME.assign(s=pd.Categorical(["yes", "no", "yes"])),
    ],
)
def test_parquet(tmp_path, frame):
    frame.to_parquet(tmp_path / "data.parquet")
    assert_sample(read_instance(tmp_path / "data.parquet"))


def test_npz(tmp_path):
    path = tmp_path / "data.npz"
    np.savez_compressed(path, X=X, s=[True, False, True], propensity=0.5, feature_names=["x1", "x2"])
    assert_sample(read_instance(path))
    assert read_instance(path).propensity[0] == 0.5
    np.savez(path, X=X, s=[1, 0, 1], y=[1, 1, 1])
    assert (read_instance(path).features, read_instance(path).truth.all()) == (("x0", "x1"), True)
    np.savez(path, X=X, s=[1, 0])
    with pytest.raises(InputError, match="X has 3, s has 2"):
        read_instance(path)


def test_an_npz_that_promises_more_than_it_holds_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.npz", "w") as archive, archive.open("X.npy", "w") as stream:
        np.lib.format.write_array_header_1_0(
            stream, {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
        )
    with pytest.raises(InputError, match="'X' is damaged, or too large"):
        read_instance(tmp_path / "data.npz")


def test_npz_is_never_unpickled(tmp_path):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    np.savez(tmp_path / "data.npz", X=np.array([Touch()], dtype=object), s=[1])
    with pytest.raises(InputError, match="'X' holds pickled objects"):
        read_instance(tmp_path / "data.npz")
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize("name", ["data.svm", "data.txt"])
def test_svmlight(tmp_path, name):
    (tmp_path / name).write_text("# a comment\n+1 1:1.234 2:3\n-1 1:-0.1\n+1 1:5.678 2:7 # another\n")
    assert_sample(read_instance(tmp_path / name))


def test_the_content_decides_the_format(tmp_path):
    (tmp_path / "data.csv").write_bytes(
        gzip.compress(workbook(tmp_path / "book.xlsx", data=ROWS).read_bytes())
    )
    assert_sample(read_instance(tmp_path / "data.csv"))


@pytest.mark.parametrize("write", [FRAME.to_parquet, FRAME.to_excel, lambda stream: np.savez(stream, X=X)])
def test_a_file_cut_short_is_refused(tmp_path, write):
    write(stream := io.BytesIO())
    (tmp_path / "data").write_bytes(stream.getvalue()[:-40])
    with pytest.raises(InputError, match="damaged"):
        read_instance(tmp_path / "data")


@pytest.mark.parametrize(
    ("limit", "unit"), [("MAX_ROWS", "rows"), ("MAX_COLUMNS", "columns"), ("MAX_CELLS", "cells")]
)
def test_every_format_keeps_the_limits(tmp_path, monkeypatch, limit, unit):
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    FRAME.to_parquet(tmp_path / "data.parquet")
    workbook(tmp_path / "data.xlsx", data=ROWS)
    np.savez(tmp_path / "data.npz", X=X, s=[1, 0, 1])
    (tmp_path / "data.svm").write_text("1 1:1 2:1\n" * 3)
    monkeypatch.setattr(limits, limit, 2)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=f"more than 2 {unit}"):
            read_instance(path)


def test_the_size_limit_holds_after_decompression(tmp_path, monkeypatch):
    text = b"x,s\n" + b"1,0\n" * 5000
    (tmp_path / "data.csv").write_bytes(text)
    (tmp_path / "data.csv.gz").write_bytes(gzip.compress(text))
    np.savez_compressed(tmp_path / "data.npz", X=np.zeros((5000, 1)), s=np.zeros(5000))
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="more than 10,000 bytes"):
            read_instance(path)
