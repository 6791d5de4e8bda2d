"""A kernel gives the same as plain Python and compiled."""

import numpy as np
import pytest

import erm01
from awkward import table
from erm01_solvers.compiling import kernels, simd, simd_shorts
from erm01_solvers.compiling.native import new_dispatcher
from erm01_solvers.compiling.plain import run_plain
from erm01_solvers.compiling.simd_shorts import eight_totals
from erm01_solvers.linear.boxes.explore import SETTINGS


def scalars(singles, small, flags, large):
    total, count = 0.0, small[0]
    for value in singles:
        total += value
    count += small[1]
    small[0] += small[1]
    floats = (
        total,
        singles[0] * singles[1],
        singles[0] * 0.1,
        max(singles[1], 0.0) * singles[1],
        1.0 / (0 * large),
    )
    whole = count, small[1] << 9, small[1] & ~1, flags[0] + flags[1], large * 1000003, len(flags) << 62
    return floats, whole, (singles[0] > 0.1, ~(large > 0), np.uint64(large) >> 3)


def vectors(values, bits):
    one, other = simd.load(values, 0), simd.load(values, 8)
    below = simd.bits_below(one, other)
    simd.store(values, 0, simd.permuted(one * other + simd.splat(0.1) / other, simd.set_bits_first(below)))
    simd.store(values, 8, simd.tagged(simd.magnitude(one), 16))
    return (
        simd.total(simd.where_below(one, other, one, other)),
        simd.lowest_bit(bits),
        simd.bit_count(bits),
    )


def short_vectors(values, shorts):
    simd_shorts.store_floats(shorts, 8, simd.load(values, 0) * simd.splat(20_000))
    one, other = simd_shorts.load(shorts, 0), simd_shorts.load(shorts, 32)
    wrapped = simd_shorts.plus(simd_shorts.quarter(one), simd_shorts.splat(-40_000))
    simd_shorts.store(shorts, 32, simd_shorts.where_below(one, other, wrapped, simd_shorts.minus(one, other)))
    return simd_shorts.place_of_least(one, simd_shorts.splat(64))


def short_sums(shorts, totals):
    one, other = simd_shorts.load(shorts, 0), simd_shorts.load(shorts, 32)
    half, few, none = simd_shorts.half(one), simd_shorts.splat(3), simd_shorts.splat(0)
    simd.store(totals, 0, eight_totals(few, one, other, none, half, none, few, other))
    simd_shorts.store(shorts, 0, half)


def plain_and_compiled(function, make_arguments):
    dispatcher, outcomes = new_dispatcher(function), []
    for run in (lambda *given: run_plain(dispatcher, given, lambda: None), dispatcher):
        arguments = make_arguments()
        outcomes.append(repr((run(*arguments), [np.asarray(given).tolist() for given in arguments])))
    return outcomes


def test_scalars_round_widen_and_wrap_alike():
    plain, compiled = plain_and_compiled(
        scalars,
        lambda: (np.float32([0.1, 1 / 3, 1e-9]), np.uint8([200, 101]), np.ones(2, bool), np.int64(3**39)),
    )
    assert plain == compiled


def test_short_vectors_halve_towards_zero_and_sum_as_unsigned_alike():
    shorts, totals = np.int16([-3, 3, -1, *range(61)]), np.empty(8, np.float32)
    plain, compiled = plain_and_compiled(short_sums, lambda: (shorts.copy(), totals.copy()))
    assert (
        plain == compiled and "[[-1, 1, 0, 0," in plain and "[96.0, " in plain and " 1424.0, 0.0, " in plain
    )


def test_short_vectors_clip_and_wrap_alike():
    values, shorts = (
        np.float32([np.nan, -2, -3, 0.3, -0.3, 1, np.inf, 0]),
        np.arange(64) * 7919 % 30_000 - 15_000,
    )
    plain, compiled = plain_and_compiled(short_vectors, lambda: (values, shorts.astype(np.int16)))
    assert plain == compiled and "73" in plain[:14]


@pytest.mark.parametrize("bits", [0, 40, -8])
def test_vectors_round_alike(bits):
    plain, compiled = plain_and_compiled(
        vectors, lambda: (np.random.default_rng(abs(bits)).normal(size=16).astype(np.float32), bits)
    )
    assert plain == compiled


def fill(values):
    values[0] = 1
    for i in range(len(values)):
        values[i] = 2


def test_a_call_that_is_given_up_leaves_its_arguments_as_they_were():
    def give_up():
        raise TimeoutError

    values = np.zeros(3)
    with pytest.raises(TimeoutError):
        run_plain(new_dispatcher(fill), (values,), give_up)
    assert not values.any()


@pytest.mark.parametrize(
    ("kind", "columns", "options"),
    [
        ("lines", 2, {"proof": "run.proof"}),
        ("mixed", 4, {"max_features": 3}),
        ("mixed", 3, {"family": "tree", "max_depth": 3}),
        ("ordinal", 2, {"family": "scorecard"}),
        ("ordinal", 3, {"family": "scorecard", "bins": 3, "max_features": 4}),
    ],
)
def test_a_solve_is_the_same_either_way(kind, columns, options, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(SETTINGS, "lemma_rows", 0)
    monkeypatch.setitem(SETTINGS, "conflict_rows", [99] * 17)
    X, cost = table(kind, 0, 16, columns)
    compiled = erm01.solve(X, cost < 0, propensity=1, **options)
    monkeypatch.setenv(kernels.MODE, "plain")
    for kernel in kernels.KERNELS.values():
        monkeypatch.setattr(kernel, "is_loaded", False)
    plain = erm01.solve(X, cost < 0, propensity=1, **options)
    assert (plain.status, plain.risk) == ("optimal", compiled.risk)
