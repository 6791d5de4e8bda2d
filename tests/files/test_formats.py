import gzip
import io
import zipfile
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from erm01 import InputError, PUWarning, read_instance
from erm01.disk import limits
from sample_table import ARFF, FRAME, ROWS, X, assert_sample, workbook

pytestmark = pytest.mark.filterwarnings("error::erm01.PUWarning")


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


def test_parquet_with_far_dates_and_binary_text(tmp_path):
    far = pa.array([0, 2**62, 5], pa.timestamp("us"))
    pq.write_table(pa.table({**FRAME, "s": [b"yes", b"no", b"yes"], "seen": far}), tmp_path / "data.parquet")
    assert_sample(read_instance(tmp_path / "data.parquet", exclude="seen"))
    assert len(read_instance(tmp_path / "data.parquet", one_hot="seen").one_hot["seen"]) == 3
    with pytest.raises(InputError, match="names its own columns; leave out no_header"):
        read_instance(tmp_path / "data.parquet", no_header=True)


def test_codes_that_a_file_declares_to_be_categories_are_no_measurements(tmp_path):
    (tmp_path / "data.arff").write_text(ARFF.replace("REAL", "{0,3,7}"))
    FRAME.astype({"x2": "category"}).to_parquet(tmp_path / "data.parquet")
    for path in tmp_path.iterdir():
        assert read_instance(path, encode=True).features == ("x1", "x2 is 0", "x2 is 3", "x2 is 7")
        with pytest.warns(PUWarning, match="'x2' is declared to hold unordered categories"):
            assert_sample(read_instance(path))


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata(tmp_path, version):
    path = tmp_path / "data.dta"
    FRAME.to_stata(path, write_index=False, version=version, value_labels={"s": {0: "no", 1: "yes"}})
    assert_sample(read_instance(path))
    pd.DataFrame({"x": [1, None, 3], "tree": pd.Categorical(["oak", "oak", None]), "s": [1, 0, 0]}).to_stata(
        path, write_index=False, version=version
    )
    instance = read_instance(path, encode=True)
    assert instance.features == ("x", "x is missing", "tree is oak", "tree is missing")
    assert instance.X.tolist() == [[1, 0, 1, 0], [2, 1, 1, 0], [3, 0, 0, 1]]


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (FRAME.to_feather, "Feather"),
        (FRAME.to_json, "JSON"),
        (partial(FRAME.to_json, orient="records", lines=True), "JSON"),
        (FRAME.to_html, "HTML"),
        (FRAME.to_pickle, "pickle"),
        (partial(FRAME.to_csv, compression="bz2"), "bzip2"),
        (partial(FRAME.to_csv, compression="xz"), "xz"),
        (lambda path: path.write_bytes(b"$FL2@(#) SPSS DATA FILE"), "SPSS"),
        (lambda path: path.write_bytes(gzip.compress(b"X\n\0\0\0\3\0\4")), "R data"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, write, name):
    write(tmp_path / "data")
    with pytest.raises(InputError, match=f"This is an? [^;]*{name}.* does not read"):
        read_instance(tmp_path / "data")


def test_too_many_cells_are_refused_before_the_rows_are_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 3000)
    (tmp_path / "data.csv").write_text("a,b,s\n" + "1,2,0\n" * 300 + "ragged,1\n" + "1,2,0\n" * 1000)
    with pytest.raises(InputError, match="more than 3,000 cells"):
        read_instance(tmp_path / "data.csv")
    (tmp_path / "data.csv").write_text("a,b,s\n" + "1,2,0\n\n\n" * 900)
    assert len(read_instance(tmp_path / "data.csv").X) == 900


def test_a_repeated_label_in_stata_joins_only_its_own_values(tmp_path):
    labels = {"job": {1: "clerk", 2: "nurse"}, "told": {1: "ok", 8: "refused", 9: "refused"}}
    frame = pd.DataFrame({"job": [1, 2, 2], "told": [1, 8, 9], "s": [0, 1, 0]})
    frame.to_stata(tmp_path / "data.dta", write_index=False, value_labels=labels)
    instance = read_instance(tmp_path / "data.dta", one_hot="job,told")
    assert instance.one_hot == {"job": ("clerk", "nurse"), "told": ("ok", "refused")}


def test_a_panic_of_a_reader_is_an_error_of_that_file(tmp_path, monkeypatch):
    def panic(*_):
        raise type("PanicException", (BaseException,), {})("out of range")

    monkeypatch.setattr("erm01.files.formats.workbook.read_other", panic)
    (tmp_path / "book.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(InputError, match=r"damaged .*out of range"):
        read_instance(tmp_path / "book.xls")


@pytest.mark.parametrize(
    "coding", [{}, {"use_dictionary": False, "column_encoding": {"terms": "DELTA_BYTE_ARRAY"}}]
)
def test_the_limit_counts_the_unpacked_text_of_the_parquet_columns_in_use(tmp_path, monkeypatch, coding):
    path = tmp_path / "data.parquet"
    pq.write_table(pa.table({"x": [1, 2] * 100, "terms": ["a" * 1000] * 200, "s": [0] * 200}), path, **coding)
    monkeypatch.setattr(limits, "MAX_BYTES", 50_000)
    with pytest.raises(InputError, match="'terms', the file unpacks to more than 50,000 bytes"):
        read_instance(path, encode=True)
    assert (
        read_instance(path, exclude="terms").features == read_instance(path, features="x").features == ("x",)
    )


def test_parquet_decimals_with_a_gap(tmp_path):
    path = tmp_path / "data.parquet"
    pq.write_table(pa.table({"x": [Decimal("1.250"), None, Decimal("1.250")], "s": [0, 1, 0]}), path)
    assert read_instance(path, encode=True, decimal=",").X.tolist() == [[1.25, 0], [1.25, 1], [1.25, 0]]
