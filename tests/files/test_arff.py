import pytest

from erm01 import InputError, read_instance
from sample_table import ARFF, assert_sample

pytestmark = pytest.mark.filterwarnings("error::erm01.PUWarning")

KEEL = """@relation plots
@attribute x1 integer [-1, 6]
@attribute x2 real[0, 7]
@attribute s{no, yes}
@inputs x1, x2
@outputs s
@data
1.234, 3, yes
-0.1, 0, <null>
5.678, 7, yes
"""


@pytest.mark.parametrize(
    "text", [ARFF, KEEL, ARFF.replace("-0.1, 0, 'no'", "{0 -0.1}"), ARFF.replace("\n", "\r\n")]
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_arff(tmp_path, text, encoding):
    (tmp_path / "data.txt").write_bytes(text.encode(encoding))
    assert_sample(read_instance(tmp_path / "data.txt"))


@pytest.mark.parametrize(
    ("cell", "message"),
    [("?", "Row 11, column 'x1' is blank"), ("wet", "ARFF file cannot be read.* line 11")],
)
def test_a_bad_cell_of_an_arff_file_is_named(tmp_path, cell, message):
    (tmp_path / "data.arff").write_text(ARFF.replace("5.678", cell))
    with pytest.raises(InputError, match=message):
        read_instance(tmp_path / "data.arff")


@pytest.mark.parametrize(
    "change",
    [
        ("3,yes", "3,yes % it's, {first}"),
        ("{no,yes}", "{ 'no' , \"yes\", " + ",".join(f"r{k}" for k in range(60)) + " } % the label"),
        ("1.234,3,yes", "1.234\t3  yes,"),
        ("@RELATION ", "@relation\t"),
        ("-0.1, 0, 'no'", "{ 0 -0.1, 2 '\\156o' } % sparse"),
        ("-0.1, 0, 'no'", "-0.1,0,"),
        ("7,yes", "7,yes, {1}"),
    ],
)
def test_arff_as_weka_reads_it(tmp_path, change):
    (tmp_path / "data.arff").write_text(ARFF.replace(*change))
    assert_sample(read_instance(tmp_path / "data.arff"))


def test_quoted_text_and_weights_in_arff(tmp_path):
    path = tmp_path / "data.arff"
    path.write_text(
        "@relation r\n@attribute 'a b' string\n@attribute s {0,1}\n@data\n'5%, it\\'s {so}',1,{2.5}\nplain,0"
    )
    instance = read_instance(path, one_hot="a b")
    assert instance.features == ("a b=5%, it's {so}", "a b=plain")
    assert instance.sample_weight.tolist() == [2.5, 1]


@pytest.mark.parametrize("row", ["1,2", "1,2,maybe", "{7 1}", "{0 1", "1,'2,yes"])
def test_a_broken_row_of_an_arff_file_is_named(tmp_path, row):
    (tmp_path / "data.arff").write_text(ARFF + row)
    with pytest.raises(InputError, match="line 12"):
        read_instance(tmp_path / "data.arff")
