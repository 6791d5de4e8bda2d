import pytest

import erm01
from erm01 import InputError, PUWarning

pytestmark = pytest.mark.filterwarnings("error::erm01.PUWarning")


@pytest.fixture
def read(tmp_path):
    def read(labels, chance=None, **options):
        extra = ("", "") if chance is None else (",propensity", f",{chance}")
        lines = [f"{7 * row},{label}{extra[1]}" for row, label in enumerate(labels.split(","))]
        (tmp_path / "data.csv").write_text("\n".join([f"x,s{extra[0]}", *lines]))
        return erm01.read_instance(tmp_path / "data.csv", **options)

    return read


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ("1,,0", {"propensity": 1}),
        ("1,NA,-1", {"chance": "100%"}),
        ("yes,unknown,no", {"propensity": 1}),
        ("+,,-", {"propensity": 1}),
        ("bad,?,good", {"propensity": 1, "positive": "bad"}),
        ("1,-9,0", {"propensity": 1, "missing": -9}),
    ],
)
def test_an_unknown_outcome_is_refused_or_dropped(read, labels, options):
    with pytest.raises(InputError, match=r"Row 3, .* unknown outcome.*drop_missing=True"):
        read(labels, **options)
    with pytest.warns(PUWarning, match="Dropped 1 of 3 rows for an unknown outcome"):
        instance = read(labels, **options, drop_missing=True)
    assert (instance.X.tolist(), instance.s.tolist()) == ([[0], [14]], [True, False])


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ("1,,0", {"propensity": 0.5}),
        ("1,,0", {"chance": 0.5}),
        ("1,,NA", {"propensity": 1}),
        ("major,none,minor", {"propensity": 1, "positive": "major"}),
    ],
)
def test_other_blanks_are_unlabelled(read, labels, options):
    assert read(labels, **options).s.tolist() == [True, False, False]


def test_a_sweep_of_propensities_takes_blanks_for_unlabelled(cli, tmp_path):
    (tmp_path / "data.csv").write_text("x,s\n1,1\n2,\n5,0\n")
    assert cli("sensitivity", "data.csv", "--family=stump", "--propensities=0.5").code == 0


@pytest.mark.parametrize("labels", ["F,L", "P,F", "P,L", "F,N", "Y,N,P", "L,0"])
def test_initials_that_are_no_pair_are_refused(read, labels):
    with pytest.raises(InputError, match=r"could mean either class.*positive="):
        read(labels)
    with pytest.raises(InputError, match="pos_label="):
        erm01.sar_risk([0] * len(labels.split(",")), labels.split(","), propensity=1)
    assert read(labels, positive=labels[0]).s[0]


@pytest.mark.parametrize("labels", ["T,F", "P,N", "P,U", "L,U", "L,", "Y,0", "yes.,no"])
def test_pairs_are_read(read, labels):
    assert read(labels).s.tolist() == [True, False]


def test_python_refuses_what_files_do():
    with pytest.raises(InputError, match="Either 'F' or 'L'"):
        erm01.ExactPUClassifier(propensity=1).fit([[0], [1]], ["F", "L"])
    with pytest.raises(InputError, match=r"row 1 holds 'Bad\.', which is nearly 'bad'"):
        erm01.sar_risk([0, 0, 0], ["bad", "Bad.", "good"], propensity=1, pos_label="bad")
    with pytest.raises(InputError, match=r"row 1 holds '', .* unknown outcome"):
        erm01.sar_risk([0, 0, 0], ["bad", "", "good"], propensity=1, pos_label="bad")


def test_case_and_a_full_stop_make_no_other_class(read):
    assert read(">50K,>50k.,<=50K,<=50K.", positive=">50K").s.tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    "labels",
    [
        "bad,bad!,good",
        "fraud,fruad,",
        "charged off,Charged-Off,paid",
        "yes,Y,no",
        "décès,deces,vie",
        "churn,churned,no",
    ],
)
def test_a_near_spelling_of_the_positive_label_is_refused(read, labels):
    with pytest.raises(InputError, match=r"Row 3, .* which is nearly"):
        read(labels, positive=labels.split(",")[0])


@pytest.mark.parametrize(
    "labels",
    [
        "A+,A-,A",
        "typical,atypical,none",
        "stage II,stage III,well",
        "typeA,typeB,well",
        "c1,c2,c11",
        "bad,bid",
        "Y,T,E",
    ],
)
def test_classes_may_be_alike(read, labels):
    assert read(labels, positive=labels.split(",")[0]).s.sum() == 1
