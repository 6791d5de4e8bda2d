"""No proof, however it was made or altered, may show a bound above the optimum."""

import gzip
import io
from functools import cache, partial

import numpy as np
import pytest

import erm01
from awkward import table
from erm01_checker import ProofError, claim
from erm01_checker.objectives import RISK, Objective
from erm01_checker.risk import population_of, risk_of_costs, risk_of_labels
from proof_checks import mutants, proof_for
from proof_fields import FIRST_HEAD, RULES, fields_of, proof_of, uncompressed
from vertices import least_cost

NO_FLOATS = np.empty(0)
SIGNS, DIRECTION, STATED = RULES + 1, RULES + 2, RULES + 4  # among the fields of a hyperplane's proof
by_hand = partial(proof_of, head=FIRST_HEAD)  # version 1 has the same steps, and fewer fields before them


def check(file, X, risk):
    return claim.check(file, X, Objective(RISK, risk))


def labelled_risk(*labelling):
    return risk_of_labels(population_of(*labelling), 1)


def shown(proof, X, cost):
    """The bound on the summed cost."""
    X = np.asarray(X, float)
    return check(
        io.BytesIO(proof), X, risk_of_costs(np.asarray(cost, float), np.ones(len(X)))
    ).lower_bound * len(X)


CASES = {
    "boxes": ("continuous", 0, (40, 2), None),
    "conflicts": ("continuous", 1, (22, 5), None),
    "lemmas": ("sparse", 0, (40, 3), None),
    "ties and signs": ("ordinal", 2, (30, 3), None),
    "relations": ("groups", 1, (30, 3), None),
    "circuits": ("binary", 0, (17, 7), None),
    "subsets": ("mixed", 1, (40, 5), 3),
}


@cache
def genuine(name):
    """Its classifier is poor and its stated bound low, so that nothing but its steps limits what it shows."""
    kind, seed, shape, size = CASES[name]
    X, cost = table(kind, seed, *shape)
    X = np.c_[X, X[:, 0] - X[:, 1]] if name == "relations" else X
    signs = np.eye(X.shape[1], dtype=int)[0] * ("signs" in name)
    optimum, constant = (
        least_cost(X, cost, size, signs),
        np.eye(X.shape[1] + 1)[-1] * np.sign(cost.sum() + 0.1),
    )
    held = {j: sign for j, sign in enumerate(signs) if sign}
    rule = erm01.LinearClassifier(constant[:-1], constant[-1])
    fields = fields_of(proof_for(rule, optimum / len(X), X, cost, max_features=size, signs=held))
    fields[STATED][1] = -1e9
    assert shown(proof_of(fields), X, cost) == pytest.approx(optimum, abs=1e-7)
    return X, cost, optimum, fields


@pytest.mark.parametrize("name", CASES)
def test_no_mutant_shows_more_than_the_optimum(name):
    X, cost, optimum, fields = genuine(name)
    rng, refused, tried = np.random.default_rng(0), 0, 0
    # The first fields choose the family, and a smaller family may well have a higher optimum.
    for place in rng.permutation(np.arange(DIRECTION, len(fields)))[:45]:
        dropped = fields[:place] + fields[place + 1 :]
        for mutant in [
            dropped,
            *([*fields[:place], field, *fields[place + 1 :]] for field in mutants(fields[place], rng)),
        ]:
            tried += 1
            try:
                assert shown(proof_of(mutant), X, cost) <= optimum + 1e-9
            except ProofError:
                refused += 1
    assert tried / 3 < refused < tried


@pytest.mark.parametrize("name", CASES)
def test_on_other_labels_or_rows_it_shows_no_more_than_their_optimum(name):
    X, cost, _, fields = genuine(name)
    rng, fields, accepted = np.random.default_rng(1), list(fields), 0
    for trial in range(6):
        other_X, other = X.copy(), cost.copy()
        row = rng.integers(len(X))
        if trial < 2:
            other[row] *= [-1, 0.25][trial]
        elif trial < 4:
            other *= rng.uniform(0.5, 1, len(X))
        else:
            other_X[row, rng.integers(X.shape[1])] += 3
        fields[STATED] = np.array([other.sum() * (fields[DIRECTION][-1] > 0) / len(X), -1e9])
        try:
            bound, accepted = shown(proof_of(fields), other_X, other), accepted + 1
        except ProofError:
            continue
        assert bound <= least_cost(other_X, other, CASES[name][3], fields[SIGNS]) + 1e-9
    assert accepted


def test_a_fuzzed_file_is_refused_or_harmless():
    rng = np.random.default_rng(2)
    for name in ("lemmas", "circuits", "subsets"):
        X, cost, optimum, fields = genuine(name)
        plain = uncompressed(fields)
        for trial in range(200):
            data = bytearray(gzip.compress(plain) if trial % 4 == 0 else plain)
            at = rng.integers(0 if trial % 4 == 0 else len(uncompressed(fields[:DIRECTION])), len(data))
            data[at : at + rng.choice([1, 1, 8, 10**6])] = rng.bytes(rng.choice([0, 1, 1, 8]))
            try:
                assert shown(data if trial % 4 == 0 else gzip.compress(data, 1), X, cost) <= optimum + 1e-9
            except ProofError as error:
                assert "The proof fails at" in str(error)


# Separable, so every bound above the cost of -2 is false. The rows are in the checker's order.
SQUARE, AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [1, 1, 1, -2]
TICKS = 2**50  # in a weight of 1
CLAIM = [2, 0, 2, [0, 0], [0.0, 0.0, -1.0], [0.0, -1e9]]
SEARCH = [*CLAIM, 2, [0, 0], 2, 1]
CUBE = [1, [1, 1], [0.0, 0.0], np.eye(3), NO_FLOATS]
PLAIN_LEAF = [1, 0, 0, 1, [], 0, 0]


def packed(shares, sizes, rows, multipliers):
    return [*SEARCH, 0, 1, 0, 0, 1, [], 0, len(shares), shares, sizes, rows, np.array(multipliers, float)]


FORGERIES = {
    "a node lacks its children": [*SEARCH, 0, 1, 0, [-1, 0], 0],
    "a node without a parent": [*SEARCH, 0, 1, 0, [0, -1, 0], 0],
    "ends too soon": [*SEARCH, *CUBE, 1, [0, 1, 2, 3, 4], [0] * 5, 1, [], np.arange(5), [0] * 5],
    "a region that is not waiting": [*SEARCH, *CUBE, 1, [0, 0], [0, 0], 0],
    "the frame is singular": [
        *SEARCH,
        1,
        [1, 1],
        [0.0, 0.0],
        np.array([[1, 2, 3], [0.1, 0.2, 0.3], [0, 1, 0]]),
        NO_FLOATS,
    ],
    "a relation lacks its own column": [*SEARCH, 1, [1], 0.0, np.eye(2), [0.0, 0.0, 0.0]],
    "a conflict is none": packed([TICKS], [4], [0, 1, 2, 3], [1, 1, 1, 1]),
    "a conflict is none.": packed([TICKS], [2], [0, 1], [0, 0]),
    "a multiplier is below 0": packed([TICKS], [4], [0, 1, 2, 3], [-1, 1, 1, 1]),
    "a number is out of range": packed([TICKS], [2], [0, 1], [1e-300, 1e-300]),
    "do not cover the claim": [*CLAIM, 1, [0, 0], [2, 2]],
    "wrong type or length": [2, 0, 1, *CLAIM[3:], 1, [0, 0], [2]],
    "a sweep takes one column": [*CLAIM, 2, [0, 0], 0],
    "share a row": [*SEARCH, 0, 0, 7, [1, 1], 0, *PLAIN_LEAF, 1, 0, 0, 1, [7, 7], 0, 0],
    "nested too deeply": [*SEARCH, *[0, 0, 7, [1, 1]] * 10_000],
    "the tree is too deep": [*SEARCH, 0, 1, 0, [-1, *[0, -1] * 5000, 0, 0], 0],
    "too many assumptions": [*SEARCH, 0, 1, 0, [-1, *[0, -1] * 1500, 0, 0], 0],
    "each for the first time": [*SEARCH, 0, 1, 0, [-1, 0, 0], 1, [], [1, 1], [0, 0]],
    "each for the first time.": [*SEARCH, 0, 1, 0, [-1, 0, 0], 2, *[[], 1, 0] * 2],
    "uses too many columns": [2, 0, 1, [0, 0], [1.0, 1.0, -1.5], [-0.5, -1e9], 0],
    "breaks a sign": [2, 0, 2, [-1, 0], [1.0, 1.0, -1.5], [-0.5, -1e9], 0],
    "within rounding of a row": [2, 0, 2, [0, 0], [0.1, 0.2, -0.3], [-0.5, -1e9], 0],
    "a higher bound than it shows": [*CLAIM[:5], [0.0, 0.0], 0],
    "region 0 falls short": [*CLAIM[:5], [0.0, 0.0], *SEARCH[6:], 0, *PLAIN_LEAF],
    "on the columns \\(0, 1\\)": [*CLAIM[:5], [0.0, 0.0], 2, [1, 1], 0],
    "more after the last step": [*CLAIM, 0, 0],
}


@pytest.mark.parametrize("message", FORGERIES)
def test_a_forgery_is_refused_by_name(message):
    with pytest.raises(ProofError, match=message):
        shown(by_hand(FORGERIES[message]), SQUARE, AND)


def test_a_raised_share_and_a_repeated_conflict_gain_nothing():
    X, cost = [[0, 0], [0, 1], [1, 0], [1, 1], [9, 9]], [-1, 1, 1, -1, -1]
    for shares in ([TICKS], [2 * TICKS], [TICKS, TICKS], [3 * TICKS] * 1000):
        count = len(shares)
        forged = packed(shares, [4] * count, [0, 1, 2, 3] * count, [1] * 4 * count)
        try:
            assert shown(by_hand(forged), X, cost) <= -2 + 1e-9
        except ProofError as error:
            assert count == 1000 and "too large" in str(error)
    assert shown(by_hand(packed([TICKS], [4], [0, 1, 2, 3], [1] * 4)), X, cost) == pytest.approx(-2)


@pytest.mark.parametrize(("gap", "covered"), [(1e-15, True), (1e-11, False)])
def test_a_nudge_or_a_circuit_may_not_close_a_gap_that_a_hyperplane_clears(gap, covered):
    """The middle row lies off the others' line. Without the second column, one row must be lost."""
    X, cost = np.array([[1, 1], [2, 2 + 2 * gap], [3, 3]]), np.array([-1.0, 1, -1])
    fields = fields_of(proof_for(erm01.LinearClassifier(np.zeros(2), -1.0), -1 / 3, X.round(), cost))
    fields[STATED][1] = -1e9
    for proof in (proof_of(fields), by_hand(packed([TICKS], [3], [0, 1, 2], [1, 2, 1]))):
        try:
            bound = shown(proof, X, cost)
        except ProofError:
            bound = -2
        assert bound == pytest.approx(-1 if covered else -2)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (b"", "not an erm01 proof"),
        (b'{"coef": [1, 2]}', "not an erm01 proof"),
        (gzip.compress(b"erm01 proof 4\n", mtime=0), "later version"),
        (gzip.compress(FIRST_HEAD + b"\3\xff\xff\xff\xff" + bytes(10**7), mtime=0), "too long"),
        (gzip.compress(FIRST_HEAD + bytes(10**7), mtime=0), "wrong type or length"),
        (by_hand([*CLAIM, 0])[:-3], "cut or altered"),
        (by_hand([*CLAIM, 0])[:-8] + bytes(8), "cut or altered"),
    ],
    ids=range(7),
)
def test_a_damaged_file(file, message):
    with pytest.raises(ProofError, match=message):
        shown(file, SQUARE, AND)


def test_damage_at_the_end_is_found_before_any_step():
    X, cost, _, fields = genuine("conflicts")
    with pytest.raises(ProofError, match="at its start: the file is cut"):
        shown(proof_of(fields)[:-3], X, cost)


def test_a_proof_may_come_down_a_pipe():
    class Pipe(io.BytesIO):
        seek = None

        def seekable(self):
            return False

    risk = risk_of_costs(np.array(AND, float), np.ones(4))
    assert check(Pipe(by_hand([*CLAIM, 0])), np.array(SQUARE, float), risk).lower_bound == pytest.approx(-0.5)


def test_searches_within_searches_share_one_limit_on_memory(monkeypatch):
    monkeypatch.setattr("erm01_checker.linear.search.MOST_HELD", 10_000)
    level = [*CUBE, 1, 0, [1] * 127 + [0] * 128, 0, 0, 7, [1] * 4]  # 133 regions wait, and a lemma starts
    for levels, message in ((1, "ends too soon"), (2, "holds too much")):
        with pytest.raises(ProofError, match=message):
            shown(by_hand([*SEARCH, *level * levels]), SQUARE, AND)


def test_conflicts_count_with_their_boxes(monkeypatch):
    monkeypatch.setattr("erm01_checker.linear.packing.MOST_ENTRIES", 500)
    with pytest.raises(ProofError, match="packing is too large"):
        conflicts = [100, [0] * 100, [1] * 100, [0] * 100, np.ones(100)]
        shown(by_hand([*SEARCH, *CUBE, 1, 0, 0, 1, [], 0, *conflicts]), SQUARE, AND)


def test_assumptions_count_as_memory(monkeypatch):
    monkeypatch.setattr("erm01_checker.linear.search.MOST_HELD", 10_000)
    with pytest.raises(ProofError, match="holds too much"):
        shown(by_hand([*SEARCH, 0, 1, 0, [-1, *[0, -1] * 150, 0, 0], 0]), SQUARE, AND)


LINE = np.arange(4.0)[:, None]


def about_stumps(direction, risk):
    return by_hand([1, 1, 1, 0, np.array(direction, float), [float(risk), -1e300]])


@pytest.mark.parametrize(
    ("risk", "of_constant", "optimum"),
    [
        (risk_of_costs(np.array([1, 1, -1, -1]) * 1e-200, np.full(4, 1e-200)), 0, -5e-201),
        (labelled_risk(LINE[:, 0] > 1, np.array([5e-324, 5e-324, 1, 1]), None, 0.2, True), 0.2, -0.2),
        (labelled_risk(LINE[:, 0] > 1, np.array([1, 1, 5e-324, 5e-324]), None, 0.2, False), 0.2, -0.2),
        (labelled_risk(LINE[:, 0] > 1, np.full(4, 5e-324), np.full(4, 0.7), None, False), 5 / 7, -3 / 14),
    ],
)
def test_underflow_raises_no_bound(risk, of_constant, optimum):
    verdict = check(io.BytesIO(about_stumps([0, -1], of_constant)), LINE, risk)
    assert verdict.lower_bound <= optimum and not verdict.optimal


def test_a_vast_cost_of_tiny_weight_still_counts(tmp_path):
    (proof := tmp_path / "run.proof").write_bytes(about_stumps([0, -1], 0))
    verified = erm01.verify(
        proof, LINE, cost=[1, 1, 1, -1e200], sample_weight=[1, 1, 1, 1e-150], family="stump"
    )
    assert verified.lower_bound <= -1e50 / 3 and not verified.optimal


def test_a_heavy_row_that_is_right_opens_no_gap():
    risk = risk_of_costs(np.array([1e12, -1, 1, -2]), np.ones(4))
    assert check(io.BytesIO(about_stumps([1, -0.5], -0.5)), LINE, risk).optimal


def test_unused_columns_add_no_rounding():
    X, direction = np.c_[[1, 1 + 6e-14], np.zeros((2, 400))], np.r_[2, np.zeros(400), -2 - 6e-14]
    proof = by_hand([401, 0, 401, [0] * 401, direction, [-0.5, -1.0], 0])
    assert shown(proof, X, [1, -1]) == pytest.approx(-1)
