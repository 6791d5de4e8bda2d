import gzip
import io
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from erm01 import InputError, PUWarning, read_instance
from erm01.files.formats import delimited
from erm01.files.options import FileOptions

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "größe,area,s,propensity\n1.5,1200.25,1,0.57\n-2,30,0,0.5\n0.1,4,1,1\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def rows_changed(change, text=CLEAN):
    return "".join(change(number, line) + "\n" for number, line in enumerate(text.splitlines()))


def labelled(yes, no):
    return CLEAN.replace(",1,", f",{yes},").replace(",0,", f",{no},")


@pytest.fixture(params=["row by row", "in bulk"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BULK_BYTES", 0 if request.param == "in bulk" else 2**40)

    def read(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_instance(path, **options)

    return read


def assert_clean(instance):
    assert [name.lower() for name in instance.features] == ["größe", "area"]
    assert instance.X.tolist() == [[1.5, 1200.25], [-2, 30], [0.1, 4]]
    assert instance.s.tolist() == [True, False, True]
    assert instance.propensity[instance.s].tolist() == [0.57, 1]


SAVED_AGAIN = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": SEMICOLONS,
    "decimal commas and tabs": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": rows_changed(lambda _, line: '"' + line.replace(";", '","') + '"', SEMICOLONS),
    "thousands points": SEMICOLONS.replace("1200", "1.200"),
    "thousands spaces": SEMICOLONS.replace("1200", "1\u202f200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "currency before": CLEAN.replace("1200.25", '"$1,200.25"').replace(",30,", ",$ 30,"),
    "currency after": SEMICOLONS.replace("1200,25", "1.200,25\u00a0€").replace(";4;", ";4€;"),
    "negative amount": CLEAN.replace("-2", "-£2"),
    "amount in brackets": CLEAN.replace("-2", "(£2.00)"),
    "letters": labelled("P", "U"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "exponents": CLEAN.replace("1200.25", "1.20025E+03"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "decomposed accents": CLEAN.replace("ö", "o\u0308"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "title": "Trial 7, as of March; all sites\n\n" + CLEAN,
    "title and semicolons": "Size, area, s and more\n\n" + SEMICOLONS,
    "details": "label,s\nrows,3\n,,,\n" + CLEAN,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "code fence": f"```csv\n{CLEAN}```\n",
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "comment": CLEAN.replace("\n-2", "\n# checked\n-2"),
    "numpy header": "# " + CLEAN,
    "numpy header and spaces": "# " + CLEAN.replace(",", " "),
    "names": CLEAN.replace("area,s,propensity", " Area , S,PROPENSITY "),
    "trailing separators": rows_changed(lambda _, line: line + ","),
    "trailing separators in the body": rows_changed(lambda row, line: line + "," * bool(row)),
    "pandas index": rows_changed(lambda row, line: f"{row - 1 if row else ''},{line}"),
    "pandas index saved twice": rows_changed(lambda row, line: f"{row or 'Unnamed: 0'},{line}"),
    "two pandas indexes": rows_changed(lambda row, line: f"{row or ''},{row or 'Unnamed: 0'},{line}"),
    "R write.csv": rows_changed(lambda row, line: f'"{row or ""}",{line}'),
    "R write.table": rows_changed(lambda row, line: f'"{row}" ' * bool(row) + line.replace(",", " ")),
    "yes and no": labelled("Yes", "no"),
    "booleans": labelled("TRUE", "FALSE"),
    "minus one": labelled("+1", "-1"),
    "float labels": labelled("1.0", "0.0"),
    "blank label": labelled("1", ""),
    "NA label": labelled("1", "NA"),
    "percentages": CLEAN.replace("0.57", "57%").replace(",1\n", ",100 %\n"),
    "percent in the name": CLEAN.replace("ity", "ity (%)").replace("0.57", "57").replace(",1\n", ",100\n"),
    "no propensity where unlabelled": CLEAN.replace("0,0.5", "0,unknown"),
}


@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_a_file_saved_another_way_reads_the_same(read, form):
    assert_clean(read(SAVED_AGAIN[form]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("\n", "\ncm,m²,,\n", 1), "Row 2 .* units"),
        (CLEAN.replace("\n", "\n[cm],-,0/1,-\n", 1), "Row 2 .* units"),
        (rows_changed(lambda row, line: f'"{3 * row}",' * bool(row) + line), "taken for a row name"),
        (CLEAN.replace("\n-2", "\ngröße,area,s,propensity\n-2"), "Row 3 repeats the header"),
        (CLEAN.replace("\n", "\n\ufeffgröße,Area,s,propensity\n", 1), "Row 2 repeats the header"),
        (CLEAN + "Total,1234.25,2,\n", "Row 5 .* total"),
        (CLEAN + "\nSource: our survey\n", "Row 6 .* note"),
        (rows_changed(lambda row, line: f"{line},{'seen' if row else 'Notes'}"), "'Notes' holds notes"),
        (rows_changed(lambda row, line: f"{line},{'' if row else 'spare'}"), "'spare' is empty"),
        (rows_changed(lambda row, line: f"{f'P{row}' if row else 'patient_id'},{line}"), "is an identifier"),
    ],
)
def test_what_is_left_out_is_told(read, content, message):
    with pytest.warns(PUWarning, match=message):
        assert_clean(read(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,s\n", "no rows"),
        ("1,2,0\n3,4,1\n", "Row 1 holds numbers, not names"),
        ("red,3.5,oak,hit\nblue,?,elm,miss\nred,2,oak,hit\n", "Row 1 holds data.* header.*no_header=True"),
        ("x,s,n,t\nb,s,y,t\nx,f,n,f\n", "Row 1 holds data"),
        ("red,3.5,oak\nblue,?,elm\n", "are 'red', '3.5', 'oak'. If that row is data.*no_header=True"),
        ("a,b,s\n1,2,0\nb,a,s\n2,1,1\n", "Row 3 repeats the header with its names in another order"),
        ("net sum;tax paid;ok\n1 000;2 000;1\n", "The columns are 'net sum', 'tax paid', 'ok'"),
        ("home town\tok\nNew York\tnot yet\n", "The columns are 'home town', 'ok'"),
        ("x,s\n$5,1\n€6,0\n", "'x' mixes the currencies"),
        ("x,s\n1.250 €,1\n7 €,0\n", "which is 1.25 or 1250"),
        ("x,s\n1,1\n2,#SPILL!\n", "Row 3, column 's' .* spreadsheet error"),
        ("x,s\n1,1\n#CALC!,0\n", "Row 3, column 'x' holds '#CALC!': a missing value"),
        ("x,label\n1,0\n", "no column 's'; .*label=. The columns are 'x', 'label'"),
        ("x,x,s\n1,2,0\n", "2 columns are named 'x'"),
        ("x,z,s\n1,2,1\n3,4\n", "Row 3 has 2 cells, but the header has 3"),
        ("id,x,s\n#1,2,1\n#2,4\n", "Row 3 has 2 cells"),
        ("x,s\n1,5,1\n2,5,0\n7,1\n", "Row 2 has 3 cells"),
        ('x,s,z\n1,0,"a\n2,1,3\n4,0,5\n', "Row 2 opens a quote"),
        ("x;s\n1,234;1\n7;0\n", "Row 2, column 'x' holds '1,234', which is 1234 or 1.234; give decimal='.'"),
        ("x;s\n1.234;1\n7;0\n", "'1.234', which is 1.234 or 1234"),
        ("x;s\n1,5;1\n2.5;0\n", "Row 3, column 'x' holds '2.5', but the decimal mark is ','"),
        ("x,s\n1,1\n2020_01,0\n", "Row 3, column 'x' holds '2020_01', not a number"),
        ("x,s\n1,1\n\nred,0\n", "Row 4, column 'x' holds 'red'.*exclude=.'x'.*one_hot=.'x'"),
        ("x,s\n1,1\n,0\n", "Row 3, column 'x' is blank.*drop_missing=True"),
        ("x,s\n1,1\n1e999,0\n", "Row 3, column 'x' .* infinite"),
        ("x,s\n10%,1\n20,0\n", "Row 3, column 'x' holds '20' among percentages"),
        ("x,s\n1,1\n2,2\n", "Row 3, column 's' holds '2'.*positive="),
        ("x,s\n1,1\n2,#N/A\n", "Row 3, column 's' .* spreadsheet error"),
        ("x,s\n1,1\n2,0\n3,-1\n", "Row 4, column 's' holds '-1', and row 3 holds 0"),
        ("x,s,propensity\n1,0,\n2,1,\n", "Row 3, column 'propensity' is blank, and the row is labelled"),
        ("x,s,propensity\n1,1,0\n", "Row 2, column 'propensity' holds '0'"),
        ("x,s,propensity\n1,1,35\n", "holds '35'.*% sign"),
        ("x,s,propensity (%)\n1,1,0.5\n", "a percentage or a fraction"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut short"),  # the bytes name the test
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=rf"data\.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "options", "value"),
    [
        ("x;s\n1,234;1\n", {"decimal": ","}, 1.234),
        ("x;s\n1,234;1\n", {"decimal": "."}, 1234),
        ("x;z;s\n1.234;0,5;1\n", {}, 1234),
        ("x;z;s\n1.234;0.5;1\n", {}, 1.234),
        ('x,z,s\n"1,234",0.5,1\n', {}, 1234),
        ('x,s\n"$1,234",1\n', {}, 1234),
        ('x,z,s\n"1,234","12,34,567",1\n', {}, 1234),
        ("x;z;s\n1.234;7,50-;1\n", {}, 1234),
        ("x,s\n1.234,1\n", {}, 1.234),
        ("x,s\n1.234,1,\n", {}, 1.234),
    ],
)
def test_an_ambiguous_number_follows_the_option_or_the_other_columns(read, content, options, value):
    assert read(content, **options).X[0, 0] == value


def test_lakhs_and_a_ledgers_trailing_minus_are_numbers(read):
    content = 'x,z,s\n"\u20b912,34,567.5","1,200.50-",1\n"-1,00,000",3.25,0\n'
    assert read(content, encode=True).X.tolist() == [[1234567.5, -1200.5], [-100000, 3.25]]


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(
    values=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), mark=st.sampled_from(".,")
)
def test_numbers_come_back_bit_for_bit(tmp_path_factory, values, mark):
    path = tmp_path_factory.mktemp("floats") / "data.csv"
    path.write_text("x;z;s\n" + "".join(f"{value!r};0.5;0\n".replace(".", mark) for value in values))
    assert read_instance(path, missing="x=").X[:, 0].tobytes() == np.array(values).tobytes()


def test_a_halfway_number_rounds_by_its_last_digit(read):
    halfway = "1.00000000000000011102230246251565404236316680908203125"
    assert read(f"x,s\n{halfway},0\n{halfway}1,0\n").X[:, 0].tolist() == [1, np.nextafter(1, 2)]


def test_a_category_named_like_a_total_stays(read):
    instance = read("grade,x,s\ngood,1,1\npoor,2,0\ngood,3,0\naverage,4,1\n", one_hot="grade")
    assert instance.one_hot == {"grade": ("average", "good", "poor")}


@pytest.mark.parametrize("last", ["oak", "ash"])
def test_a_last_row_with_nothing_but_a_category_is_no_note(read, last):
    assert len(read(f"tree,x,s\noak,1,1\nelm,2,0\noak,3,0\n{last},,\n", encode=True).X) == 4


def people(first="A1,temp,5", last="A9,temp,7"):
    middle = [f"A{row},{('temp', 'fixed')[row % 2]},{row}" for row in range(2, 9)]
    return "\n".join(["name,job,pay", first, *middle, last, ""])


def row_count(text):
    return len(delimited.read(text.encode(), FileOptions(), {"pay"}).columns[0].rows)


@pytest.mark.parametrize(
    "row", ["A1,temp,unknown", "A1,new,3+", "A1,,refused", ",,<5", ",,unknown", "-,-,-", "Ann,temp,m"]
)
def test_a_first_row_that_can_be_data_is_no_row_of_units(row):
    assert row_count(people(first=row)) == 9


@pytest.mark.parametrize(
    "row", ["A9,,", "Ann Lee,,", ",self employed,", "Total,temp,7", "Mean,,3", "Sum,new,90"]
)
def test_a_last_row_that_can_be_data_is_no_note_or_total(row):
    assert row_count(people(last=row)) == 9


@pytest.mark.parametrize(
    "row",
    [
        *(
            "Total,,40",
            "Mean,,5",
            "Total,,40\nAverage,,5.0",
            "Source: payroll,,",
            "(8 rows)",
            "our own survey",
        ),
        *("\nour survey,,", "All figures are before tax,,"),
    ],
)
def test_a_total_or_a_note_that_is_no_data_is_left_out(row):
    with pytest.warns(PUWarning, match="is taken for a (total|note)"):
        assert row_count(people(last=row)) == 8


@pytest.mark.parametrize(("row", "message"), [("Total,,", "a total or a record"), ("A9", "has 1 cells")])
def test_a_last_row_that_may_be_either_is_refused(row, message):
    with pytest.raises(InputError, match=f"Row 10 .*{message}"):
        row_count(people(last=row))


def test_without_a_header_an_id_with_a_hash_is_no_comment(read):
    assert (
        len(read("#A,oak,yes\n#B,elm,no\nC,oak,no\n", no_header=True, label=3, one_hot="2", exclude="1").X)
        == 3
    )


@pytest.mark.parametrize(
    "text",
    [
        '"a" "b" "out"\n"1" 1 2 0\n"2" 3 4 1',
        'a b out\n1 "x, y" 0\n3 "z, w" 1',
        "a b out\nred 1,5 no\ntan 2,5 yes",
    ],
)
def test_a_wrong_label_name_lists_the_columns_of_a_file_with_spaces(read, text):
    with pytest.raises(InputError, match="'a', 'b', 'out'"):
        read(text)


def test_a_cell_may_hold_a_line_break(read):
    assert read('x,memo,s\n1,"a,\nb",1\n2,c,0\n', exclude="memo").X.tolist() == [[1], [2]]


def test_numbered_column_names_are_a_header(read):
    assert read("0,1,2,s\n5,6,7,1\n8,9,10,1\n").features == ("0", "1", "2")


@pytest.mark.parametrize("name", ["größe", "€", "Âge", "°C", "œ"])
@pytest.mark.parametrize("rows", ["1,0", "1,0\n2,1\n"])
def test_short_files_read_in_every_encoding_and_a_legacy_one_is_named(read, name, rows):
    text = f"{name},s\n{rows}"
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        assert read(text.encode(encoding)).features == (name,)
    with pytest.warns(PUWarning, match="read as (Windows-1252|ISO-8859-1).*encoding="):
        assert read(text.encode("cp1252")).features == (name,)
    assert read(text.encode("cp1252"), encoding="cp1252").features == (name,)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["x\n1", "€\n1\n"])
def test_a_few_characters_of_utf_16_ask_for_their_encoding(encoding, text):
    with pytest.raises(InputError, match="name its encoding with encoding="):
        delimited.read(text.encode(encoding), FileOptions(), {"s"})
    (column,) = delimited.read(text.encode(encoding), FileOptions(encoding=encoding), {"s"}).columns
    assert (column.name, column.cells.tolist()) == (text.split()[0], ["1"])


@pytest.mark.parametrize("label", ["3", "column_3", "Column 3"])
@pytest.mark.parametrize(
    "text", ["1.5,oak,1\n2,elm,0\n", "# trees\n1,5;oak;1\n2;elm;0\n", "1.5 oak 1\n2 elm 0"]
)
def test_a_file_without_a_header_keeps_its_first_row(read, text, label):
    instance = read(text, no_header=True, label=label, encode=True)
    assert instance.features == ("column_1", "column_2 is elm", "column_2 is oak")
    assert (instance.X.tolist(), instance.s.tolist()) == ([[1.5, 0, 1], [2, 1, 0]], [True, False])


def test_a_legacy_byte_far_down_decides_the_encoding(read):
    with pytest.warns(PUWarning, match="not Unicode"):
        instance = read(
            ("c,s\n" + "abcdefgh,0\nabcdefgh,1\n" * 15_000 + "é,1\n").encode("cp1252"), one_hot="c"
        )
    assert instance.features == ("c=abcdefgh", "c=é")


def test_a_byte_that_windows_1252_leaves_unused_is_read(read):
    with pytest.warns(PUWarning, match="not Unicode"):
        assert read(b"a\x9d,s\n1,0\n").features == ("a\x9d",)


def test_another_encoding_can_be_named(read):
    assert read("вес,s\n1,0\n".encode("cp1251"), encoding="cp1251").features == ("вес",)


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert_clean(read_instance("-"))


def test_rows_keep_their_numbers_across_chunks(read):
    lines = [f"{row % 7},{row % 2}\n" for row in range(20_000)]
    assert read("x,s\n" + "".join(lines)).X[:, 0].tolist() == [row % 7 for row in range(20_000)]
    lines[19_000] = "oops,1\n"
    with pytest.raises(InputError, match="Row 19002, column 'x'"):
        read("x,s\n" + "".join(lines))
