import json
from pathlib import Path

import numpy as np
import pytest

from erm01 import InputError, PUWarning, read_instance

pytestmark = pytest.mark.filterwarnings("error::erm01.PUWarning")

FOUND = "rain,soil\n700.5,clay\n820,clay\n760,peat\n"
SITES = "Soil;RAIN\nsand;410,5\nclay;\npeat;790\nsand;520\n"
JOINED = "rain,soil,s\n700.5,clay,1\n820,clay,1\n760,peat,1\n410.5,sand,0\n,clay,0\n790,peat,0\n520,sand,0\n"
RISK = "--prior", 0.3, "--sampling", "case-control", "--family", "stump", "--encode"


@pytest.fixture
def read(cli):
    def read(found=FOUND, sites=SITES, **options):
        Path("found.csv").write_text(found)
        Path("sites.csv").write_text(sites)
        return read_instance("found.csv", unlabelled="sites.csv", **options)

    Path("joined.csv").write_text(JOINED)
    return read


def test_two_files_read_as_one(read):
    two, one = read(encode=True), read_instance("joined.csv", encode=True)
    assert (two.features, two.X.tolist(), two.s.tolist()) == (one.features, one.X.tolist(), one.s.tolist())
    assert two.columns["label"] is None


def test_each_file_gives_its_own_part(read):
    instance = read(
        "kind,x,propensity,w\nnewt,1,0.5,2\nfrog,2,,1\n",
        "w,x,y,kind\n3,5,1,site\n4,6,0,site\n",
        label="kind",
        positive="newt",
        sample_weight="w",
    )
    assert (instance.X.tolist(), instance.s.tolist()) == ([[1], [2], [5], [6]], [True, False, False, False])
    assert (instance.sample_weight.tolist(), instance.truth) == ([2, 1, 3, 4], None)
    np.testing.assert_array_equal(instance.propensity, [0.5, np.nan, np.nan, np.nan])
    assert read("x\n1\n", "x,y\n5,1\n6,0\n").truth.tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("sites", "options", "message"),
    [
        (SITES, {"exclude": "soil"}, "Row 3 of sites.csv, column 'rain' is blank"),
        ("rainn,soil\n1,a\n", {}, "sites.csv: It lacks 'rain'.*Did you mean 'rainn'.*exclude=.'rain'"),
        (SITES, {"label": "kind"}, "no column 'kind'"),
        (SITES, {"positive": "newt"}, "no column 's'"),
        ("soil\nclay\n", {"sample_weight": "rain"}, "sites.csv: .*both files need the weights"),
        ("", {}, "sites.csv: The file is empty"),
        (FOUND, {}, "also the file given as unlabelled"),
    ],
)
def test_files_that_do_not_fit_are_refused(read, sites, options, message):
    with pytest.raises(InputError, match=message):
        read(sites=sites, **options)


@pytest.mark.parametrize(
    ("sites", "message"),
    [("x,area\n5,1\n", "Only sites.csv has 'area'"), ("x,s\n5,1\n", "'s' holds '1', but all its rows count")],
)
def test_what_the_second_file_loses_is_told(read, sites, message):
    with pytest.warns(PUWarning, match=message):
        assert read("x\n1\n", sites).s.tolist() == [True, False]


def test_a_file_of_positives_alone_points_to_the_option(cli):
    Path("found.csv").write_text("x,s\n1,1\n2,1\n4,1\n")
    assert "name it with --unlabelled" in cli("solve", "found.csv", *RISK).err
    Path("found.csv").write_text(FOUND)
    assert "unlabelled rows with --unlabelled" in cli("solve", "found.csv", *RISK).err


@pytest.mark.parametrize(
    ("command", "field"),
    [
        (["solve", *RISK], "classifier"),
        (["sensitivity", "--priors", *RISK[1:]], "steps"),
        (["compare", "--folds", 2, *RISK], "features"),
        (["compare", "--test", "joined.csv", *RISK], "features"),
    ],
)
def test_every_command_takes_the_second_file(read, cli, command, field):
    read(encode=True)
    (two,) = cli(*command, "found.csv", "--unlabelled", "sites.csv", "--format", "json").records
    (one,) = cli(*command, "joined.csv", "--format", "json").records
    # Only a model of the two files has met a decimal comma, which it notes for SQL.
    as_joined = json.dumps(two[field]).replace(', "unusual": "###,#"', "")
    assert (two["n"], json.loads(as_joined)) == (7, one[field])


def test_a_stored_result_belongs_to_the_content_of_both_files(read, cli):
    read(encode=True)
    command = "solve", "found.csv", "--unlabelled", "sites.csv", *RISK, "--out", "results"
    assert ["already finished" in cli(*command).err for _ in range(2)] == [False, True]
    Path("sites.csv").write_text(SITES + "sand;300\n")
    assert "already finished" not in cli(*command).err
    assert "also an input" in cli(*command, "--save", "sites.csv").err
