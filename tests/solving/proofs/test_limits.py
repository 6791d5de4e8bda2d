"""The clocks of writing and checking."""

import numpy as np
import pytest

import erm01
from awkward import overlapping
from erm01.cli.live_line import _in_words
from erm01.solving.proofs import verifying, writing
from erm01_solvers.search.control import Control

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")
X, S = overlapping(80, 3, distance=1)


@pytest.fixture
def proof(tmp_path):
    return tmp_path / "run.proof"


@pytest.mark.parametrize("family", ["linear", "tree", "scorecard"])
def test_a_check_reports_its_progress_and_keeps_to_its_limit(family, proof, monkeypatch):
    options, seen = {"propensity": 1, "family": family}, []
    erm01.solve(X, S, proof=proof, **options)
    ticks = iter(range(10**9))
    monkeypatch.setattr(verifying, "perf_counter", lambda: next(ticks))
    assert erm01.verify(proof, X, S, on_progress=seen.append, **options).optimal
    assert _in_words(seen[-1]).startswith("checking the proof")
    assert family != "tree" or 0 < seen[-1].checked <= 1
    with pytest.raises(TimeoutError, match="neither confirmed nor refuted"):
        erm01.verify(proof, X, S, time_limit=seen[-1].seconds - 2, **options)


def test_a_bad_time_limit_is_refused(proof):
    with pytest.raises(erm01.InputError, match="time_limit"):
        erm01.verify(proof, X, S, propensity=1, time_limit=-1)


@pytest.mark.parametrize(
    "objective", [{"propensity": 1}, {"propensity": 1, "objective": "f1"}, {"budget": 0.2}]
)
def test_with_no_time_left_no_column_is_sorted_and_the_proof_is_trivial(objective, proof, monkeypatch):
    def with_no_time(proofs, classifier, bound, _):
        with monkeypatch.context() as patch:
            patch.setattr(np, "unique", None)
            return write_proof(proofs, classifier, bound, Control(0))

    write_proof = writing.write_proof
    monkeypatch.setattr(writing, "write_proof", with_no_time)
    result = erm01.solve(X, S, proof=proof, **objective)
    verified = erm01.verify(proof, X, S, **objective)
    assert verified.lower_bound == pytest.approx(result.certified_bound, abs=1e-9)


def test_a_stronger_proof_is_kept_even_with_no_time_to_check_it(proof, monkeypatch):
    options = {"propensity": 1, "family": "tree", "max_depth": 3, "proof": proof}
    erm01.solve(X, S, **options)
    whole, ticks = proof.read_bytes(), iter(range(10**9))
    monkeypatch.setattr(verifying, "perf_counter", lambda: next(ticks))
    result = erm01.solve(X, S, work_limit=0, **options)
    assert proof.read_bytes() == whole and result.certified_bound is None and "was kept" in result.note
