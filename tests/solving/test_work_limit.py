import pytest

import erm01
from awkward import overlapping


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((600, 8), {"threads": 1}),
        ((600, 8), {"threads": 2}),
        ((300, 40), {"threads": 2, "max_features": 4}),
        ((200, 14), {"threads": 2}),
        ((150, 4), {"solver": "milp"}),
    ],
)
def test_a_run_that_it_stops_repeats_exactly(shape, options):
    X, s = overlapping(*shape)
    first, second = (erm01.solve(X, s, propensity=1, work_limit=0.15, **options) for _ in range(2))
    assert first.status == "work_limit" and "work_limit" in first.note
    assert (first.classifier, first.lower_bound) == (second.classifier, second.lower_bound)


@pytest.mark.parametrize("options", [{}, {"family": "stump"}, {"family": "stump", "solver": "milp"}])
def test_no_work_gives_a_valid_bound_and_enough_gives_the_optimum(options):
    X, s = overlapping(60, 2)
    none, enough = (erm01.solve(X, s, propensity=1, work_limit=limit, **options) for limit in (0, 100))
    assert (none.status, enough.status) == ("work_limit", "optimal")
    assert none.lower_bound <= enough.risk <= none.risk


def test_the_command_reports_it_as_unproved(cli):
    cli("simulate", "--n", 600, "--d", 8, "--margin", 0.3, "--to", "t.csv")
    run = cli("solve", "t.csv", "--work-limit", 0.05)
    assert run.code == 3 and "work_limit (the best so far)" in run.out and "--work-limit" in run.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"work_limit": -1}, "0 or more"),
        ({"work_limit": 1, "solver": "milp:scip"}, "does not count its work"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.solve(*overlapping(10, 1), propensity=1, **options)


def test_a_stopped_sweep_is_not_said_to_go_on_from_its_checkpoint(tmp_path):
    options = {"family": "stump", "work_limit": 0, "checkpoint": tmp_path / "run"}
    result = erm01.solve([[0], [1]], [0, 1], propensity=1, **options)
    assert result.status == "work_limit" and "checkpoint" not in result.note
