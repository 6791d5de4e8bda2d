"""The scorecard search against trying every card, with costs and totals in exact whole numbers."""

import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import erm01
from card_tables import KINDS
from erm01_solvers.compiling.jit import load_kernels
from erm01_solvers.scorecards import driver, explorer
from erm01_solvers.scorecards.driver import card_explorer
from erm01_solvers.scorecards.thresholds import plain_threshold
from erm01_solvers.search import candidates, cluster
from erm01_solvers.search.control import WORK_PER_SECOND, Control, Stopped
from erm01_solvers.search.journal import Journal
from rehearsal import Rehearsal

pytestmark = pytest.mark.filterwarnings("ignore:Whole points cannot")


def case(kind, seed, rows=None):
    """Costs are thirds, which floats cannot hold."""
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    columns = int(rng.integers(2, 7 if kind == "binary" else 5))
    W, X = KINDS[kind](rng, (rows or int(rng.integers(2, 60)), columns))
    score = (W - W.mean(axis=0)) / (W.std(axis=0) + 1e-9) @ rng.normal(size=columns)
    side = np.where(score + rng.choice([0, 0.5, 2]) * rng.normal(size=len(X)) > 0, -1, 1)
    thirds = side * [np.full(len(X), 3), np.where(side < 0, 17, 3), rng.integers(0, 9, len(X))][seed % 3]
    options = {
        "max_features": int(rng.integers(1, columns + 2)),
        "max_points": int(rng.integers(1, {2: 12, 3: 5, 4: 3}.get(columns, 2) + (columns < 6))),
        "signs": {j: int(rng.choice([-1, 1])) for j in range(columns) if rng.random() < 0.2},
    }
    return W, X, thirds, options


def every_card(W, X, cost, max_features, max_points, signs):
    """Each with its least cost, as (cost, columns, summed points, points). One column compares its floats."""
    yield min(cost.sum(), 0), 0, 0, (0,) * X.shape[1]
    for points in product(range(-max_points, max_points + 1), repeat=X.shape[1]):
        count = np.count_nonzero(points)
        if 0 < count <= max_features and all(points[j] * sign >= 0 for j, sign in signs.items()):
            totals = W @ points if count > 1 else X @ np.sign(points)
            yield ((totals > totals[:, None]) @ cost).min(), count, np.abs(points).sum(), points


def assert_best(kind, seed, rows=None, **more):
    W, X, thirds, options = case(kind, seed, rows)
    result = erm01.solve_costs(X, thirds / 3, family="scorecard", **options, **more)
    card, cards = result.classifier, sorted(every_card(W, X, thirds, **options))
    found = thirds @ card.predict(X), np.count_nonzero(card.coef), np.abs(card.coef).sum()
    assert (result.status, found) == ("optimal", cards[0][:3]), seed
    tied = [points for *rank, points in cards if tuple(rank) == found]
    assert tuple(card.coef) == min(tied, key=lambda p: (*np.flatnonzero(p), *filter(None, p))), seed
    if found[1] > 1 and kind != "tiny":  # the threshold parts the exact totals as it does the computed ones
        for row, positive in zip(X, card.predict(X), strict=True):
            terms = [
                *(int(p) * Fraction(x) for p, x in zip(card.coef, row, strict=True)),
                Fraction(card.intercept),
            ]
            assert sum(terms) * (1 if positive else -1) > 1e-14 * sum(map(abs, terms))


@pytest.fixture
def unaided(monkeypatch):
    """With no heuristic to find the best card, a rule that prunes too much loses it."""
    monkeypatch.setattr(driver, "rounded_fits", lambda *_: ())
    monkeypatch.setattr(explorer.CardExplorer, "_anneal", lambda *_: 0)


@pytest.fixture
def in_crumbs(monkeypatch):
    """Every call hands back its parts after one box or subset."""
    monkeypatch.setattr(candidates, "FULL_BUDGET", 0)
    monkeypatch.setattr(explorer, "PASSES_PER_CALL", 0)
    monkeypatch.setattr(explorer, "ANNEALING_WORK", 0)


@pytest.mark.parametrize("kind", KINDS)
def test_the_search_alone_finds_the_best_and_simplest_card(kind, unaided):
    for seed in range(24):
        assert_best(kind, seed, threads=1)


@pytest.mark.parametrize("kind", ["binary", "ordinal", "real", "scales", "outliers"])
def test_many_rows_settle_and_narrow_the_thresholds(kind, unaided):
    for seed in range(30, 34):
        assert_best(kind, seed, rows=250, threads=1)


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("kind", ["binary", "tenths", "neighbours", "real"])
def test_any_threads_and_budgets_give_that_same_card(kind, threads, in_crumbs):
    for seed in range(40, 46):
        assert_best(kind, seed, threads=threads)


@pytest.mark.parametrize("kind", ["binary", "ordinal", "sevenths", "real"])
def test_open_parts_hold_every_better_card_under_a_true_bound(kind, unaided, in_crumbs):
    load_kernels(Control())
    for seed in range(50, 58):
        W, X, cost, options = case(kind, seed)
        signs = np.array([options["signs"].get(j, 0) for j in range(X.shape[1])])
        built = card_explorer(X, cost * 1.0, signs, options["max_features"], options["max_points"], 1e-9)
        least = min(every_card(W, X, cost, **options))[0]
        best, waiting = built.constant(), built.all_parts()
        while waiting:
            assert min(best.cost, *(part.bound for part in waiting)) * built.tick <= least
            assert all(type(number) is int for part in waiting for number in (part.bound, *part.numbers))
            left, best, _ = pickle.loads(pickle.dumps(built)).explore(waiting.pop(seed % 2 - 1), best, 0)
            waiting += left
        assert best.cost * built.tick == least


@pytest.mark.parametrize("threads", [1, 3])
def test_a_work_limit_leaves_a_true_bound_and_repeats(threads, unaided, in_crumbs):
    stopped = raised = 0
    for seed in range(60, 72):
        W, X, cost, options = case("ordinal", seed, rows=80)
        least = min(every_card(W, X, cost, **options))[0] / len(X)
        for work in (0, 2e4, 5e4, 2e5):
            first, again = (
                erm01.solve_costs(
                    X, cost, family="scorecard", **options, threads=threads, work_limit=work / WORK_PER_SECOND
                )
                for _ in range(2)
            )
            assert first.lower_bound <= least + 1e-12 and least <= first.risk + 1e-12
            assert (first.classifier, first.lower_bound) == (again.classifier, again.lower_bound)
            stopped += first.status == "work_limit"
            raised += first.status == "work_limit" and first.lower_bound > np.minimum(cost, 0).mean()
    assert stopped > 12 and raised > 6


def test_heuristics_find_a_good_card_where_no_proof_is_in_reach():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(400, 60))
    y = X[:, :12] @ rng.integers(1, 40, 12) > 0
    options = {
        "family": "scorecard",
        "max_features": 30,
        "max_points": 10**6,
        "work_limit": 0.1,
        "threads": 1,
    }
    result = erm01.solve(X, y, propensity=1, **options)
    assert result.risk < 0.03 and result.lower_bound == 0


def test_the_search_for_a_simpler_tie_ends_by_counted_work(monkeypatch):
    monkeypatch.setattr(candidates, "WORK_ON_TIES", 5e7)
    rng = np.random.default_rng(2)
    X, y = rng.normal(size=(40, 150)), np.arange(40) % 2
    options = {"family": "scorecard", "max_features": 20, "time_limit": None, "threads": 2}
    first, again = (erm01.solve(X, y, propensity=1, **options) for _ in range(2))
    assert (first.status, first.risk, first.classifier) == ("optimal", 0, again.classifier)
    assert np.count_nonzero(first.classifier.coef) <= 10


@pytest.mark.parametrize("dealt", [False, True])
def test_work_on_ties_is_capped_over_all_runs_and_workers(dealt, monkeypatch):
    monkeypatch.setattr(candidates, "WORK_ON_TIES", 1e8)
    monkeypatch.setattr(cluster, "SHORTEST_BATCH", 3_000_000)
    X, cost = np.random.default_rng(2).normal(size=(40, 150)), np.arange(40) % 2 * 2.0 - 1
    state = None
    for _ in range(20):
        control = Control(work_limit=0.05)
        control.journal, control.cluster = Journal(state), Rehearsal() if dealt else None
        solution = driver.best_card(X, cost, control, np.zeros(150, np.int64), 20, 5, 1e-9)
        if not control.out_of_work:
            break
        state = control.journal.state()
    assert state and not control.out_of_work and solution.bound == -20


def test_ctrl_c_among_the_ties_ends_a_whole_study(monkeypatch):
    def interrupted_once_proved(explorer, best, parts, control, *others, **named):
        outcome = candidates.best_candidate(explorer, best, parts, control, *others, **named)
        control.interrupted = True
        return outcome

    monkeypatch.setattr(driver, "best_candidate", interrupted_once_proved)
    with pytest.raises(KeyboardInterrupt):
        erm01.sensitivity([[0], [1]], [0, 1], family="scorecard")


def test_a_stop_while_a_long_table_is_prepared_leaves_the_card_of_a_sample(monkeypatch):
    def only_the_sample(X, *others):
        if len(X) == 500:
            raise Stopped
        return card_explorer(X, *others)

    monkeypatch.setattr(driver, "SAMPLED_ROWS", 100)
    for seed in range(3):
        assert_best("ordinal", seed, rows=500)
    monkeypatch.setattr(driver, "card_explorer", only_the_sample)
    X = np.random.default_rng(3).normal(size=(500, 4))
    result = erm01.solve(X, X @ [1, 2, 0, -1] > 1, propensity=1, family="scorecard")
    assert result.lower_bound == pytest.approx(0) and result.risk < 0.1


def test_rounding_is_no_gap():
    X = [[0.1, 0.2], [0.3, 0.0], [0.0, 0.3], [0.0, 0.0], [0.3, 0.3]]
    assert 0.1 + 0.2 > 0.3
    result = erm01.solve(X, [1, 0, 0, 0, 1], propensity=1, family="scorecard", max_points=1)
    assert (result.status, result.risk) == ("optimal", 1 / 5)


def test_a_gap_just_wider_than_rounding_is_found():
    X = [[0.1, 0.2 + 2e-12], [0.3, 0.0], [0.0, 0.3], [0.0, 0.0], [0.3, 0.3]]
    result = erm01.solve(X, [1, 0, 0, 0, 1], propensity=1, family="scorecard", max_points=1)
    assert (result.status, result.risk) == ("optimal", 0)


@pytest.mark.parametrize("labels", [[0, 1], [1, 0]])
def test_one_column_parts_neighbouring_floats(labels):
    X = [[1.0, 7.0], [np.nextafter(1, 2), 7.0]]
    assert erm01.solve(X, labels, propensity=1, family="scorecard").classifier.predict(X).tolist() == labels


@pytest.mark.filterwarnings("ignore:mean")
def test_costs_that_are_equal_but_for_rounding_tie():
    """At these propensities, so many labelled rows gain exactly what so many unlabelled ones lose."""
    for propensity, labelled, unlabelled in (0.3, 3, 17), (0.7, 7, 13), (0.6, 3, 7), (0.9, 9, 11):
        s = [1] * labelled + [0] * unlabelled
        for rest in ([0] * 40, [1] * 5):
            X = [[1.0]] * len(s) + [[0.0]] * len(rest)
            result = erm01.solve(X, s + rest, propensity=propensity, family="scorecard")
            assert result.status == "optimal" and not result.classifier.coef.any()


@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1, 1e9, 1e200])
def test_a_small_gain_is_no_tie_in_any_unit(unit):
    cost = np.array([1, -1 - 1e-7, 1]) * unit
    result = erm01.solve_costs([[0], [0], [1]], cost, family="scorecard")
    assert (result.status, result.classifier.coef.tolist()) == ("optimal", [-1])


@pytest.mark.parametrize(
    ("low", "high", "step", "threshold"),
    [
        (3, 4, 1, 3.5),
        (-6, -2, 1, -3.5),
        (0.2, 0.4, 0.1, 0.35),
        (0.61234, 0.79, 0, 0.7),
        (1, 1 + 2**-52, 1, 1),
    ],
)
def test_thresholds_are_short_and_off_the_grid(low, high, step, threshold):
    assert plain_threshold(low, high, step) == threshold
