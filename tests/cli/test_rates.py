import inspect
import io

import pandas as pd
import pytest

from erm01 import theory
from erm01.cli.commands.rates import rates
from loopback import local_cluster

SMALL = ("rates", "--family", "stump", "--d", "1", "--n", "50,100,200", "--repeats", "30")


def test_the_command_gives_pythons_numbers(cli):
    expected = theory.rates(family="stump", d=1, n=[50, 100, 200], repeats=30)
    as_csv, as_json, as_table = (cli(*SMALL, "--format", form) for form in ("csv", "json", "table"))
    assert (as_csv.code, as_csv.err) == (0, "")
    assert pd.read_csv(io.StringIO(as_csv.out), engine="pyarrow").equals(expected.table)
    assert as_json.records == expected.table.to_dict("records")
    assert f"{expected.slopes['slope'][0]:.2f}" in as_table.out
    assert "no numeric guarantee" in as_table.out


def test_the_command_has_pythons_defaults():
    flags = inspect.signature(rates).parameters
    for name, parameter in inspect.signature(theory.rates).parameters.items():
        default = parameter.default
        shown = ",".join(map(str, default)) if isinstance(default, tuple) else str(default)
        assert str(flags[name].default) == shown


def test_files_are_written_and_a_second_run_resumes(cli, tmp_path):
    first = cli(*SMALL, "--out", "results", "--plot", "rates.svg")
    second = cli(*SMALL, "--out", "results")
    assert first.out == second.out
    assert "6 of 6 were already finished" in second.err
    lengths = [len(pd.read_csv(tmp_path / "results" / f"{name}.csv")) for name in ("rates", "slopes", "runs")]
    assert lengths == [3, 1, 90]
    assert (tmp_path / "results" / "rates.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "rates.svg").read_text()
    assert "already finished" not in cli(*SMALL, "--out", "results", "--seed", "1").err


def test_a_threaded_cluster_gives_the_same_numbers(cli):
    tiny = (*SMALL, "--propensity", "0.01,0.5", "--format", "json")  # some samples have no label
    with local_cluster(1, threads=2) as cluster:
        remote = cli(*tiny, "--scheduler", cluster.scheduler_address)
    assert remote.code == 0
    assert "warning" not in remote.err
    assert remote.records == cli(*tiny).records


def test_unproved_solves_are_shown_and_set_the_exit_code(cli):
    run = cli(*SMALL, "--time-limit", "0", "--format", "json")
    assert run.code == 3
    assert "90 of 90 solves were not proved" in run.err
    assert [(row["unproved"], row["excess_risk"]) for row in run.records] == [(30, None)] * 3
    assert cli(*SMALL, "--time-limit", "0").out.count(" 30\n") == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--n", "100,many"], "whole numbers"),
        (["--margin", "2"], "margin is 2"),
        (["--method", "svm"], "method is 'svm'"),
        (["--against", "h"], "against is 'h'"),
        (["--plot", "rates.txt"], "end the name in"),
        (["--plot", "absent/rates.png"], "a folder that you can write to"),
    ],
)
def test_wrong_usage_is_refused_before_any_work(cli, tmp_path, arguments, message):
    run = cli("rates", "--out", "results", *arguments)
    assert run.code == 2
    assert message in run.err
    assert not (tmp_path / "results").exists()
