import re
import zipfile
from datetime import date

import openpyxl
import pytest

from erm01 import InputError, read_instance
from sample_table import ROWS, X, assert_sample, workbook

pytestmark = pytest.mark.filterwarnings("error::erm01.PUWarning")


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


def rewritten(path, *changes):
    """The workbook with its XML changed, as other programs write it."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            for pattern, replacement in changes:
                text = re.sub(pattern, replacement, text)
            archive.writestr(name, text)
    return path


def test_a_strict_workbook(tmp_path):
    usual = r"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/(main|relationships)"
    path = workbook(tmp_path / "book.xlsx", data=ROWS)
    assert_sample(read_instance(rewritten(path, (usual, r"http://purl.oclc.org/ooxml/\1/\2"))))


@pytest.mark.parametrize("column", range(3))
@pytest.mark.parametrize("saved", ["<v/>", "<v>0</v>"])
def test_a_formula_that_was_never_run_is_refused_where_it_is_used(tmp_path, column, saved):
    row = [*ROWS[2][:column], "=1+0", *ROWS[2][column + 1 :]]
    path = workbook(tmp_path / "book.xlsx", data=[*ROWS[:2], row, ROWS[3]])
    rewritten(path, (r"</f><v ?(/>|></v>)", f"</f>{saved}"))
    with pytest.raises(InputError, match=f"Row 3, column '{ROWS[0][column]}' holds a formula with no saved"):
        read_instance(path, encode=True)
    if column == 1:
        assert read_instance(path, exclude="x2").X.tolist() == [[1.234], [-0.1], [5.678]]


def test_a_formula_gives_its_saved_value_even_an_empty_one(tmp_path):
    path = workbook(tmp_path / "book.xlsx", data=[*ROWS[:2], [-0.1, "=1-1", '=""'], ROWS[3]])
    saved = (
        (r"1-1</f><v ?(/>|></v>)", "1-1</f><v>0</v>"),
        ('r="C3"', 'r="C3" t="str"'),
        ('fullCalcOnLoad="1"', ""),
    )
    assert_sample(read_instance(rewritten(path, *saved)))


def test_cells_shown_as_percentages_hold_fractions(tmp_path):
    path = workbook(tmp_path / "book.xlsx", data=[["x", "s", "propensity (%)"], [1, 1, 0.57], [2, 1, 1]])
    book = openpyxl.load_workbook(path)
    book.active["C2"].number_format = book.active["C3"].number_format = "0.0%"
    book.save(path)
    assert read_instance(path).propensity.tolist() == [0.57, 1]


def test_a_workbook_without_a_header(tmp_path):
    assert (
        read_instance(workbook(tmp_path / "a.xlsx", data=ROWS[1:]), no_header=True, label=3).X.tolist() == X
    )
