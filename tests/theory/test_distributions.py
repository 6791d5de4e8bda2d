from itertools import product

import numpy as np
import pytest

from erm01 import InputError, LinearClassifier, Stump
from erm01.theory import Assouad, Gaussians, Massart, simulate, vc_dimension

DISTRIBUTIONS = [
    Massart(d=1, margin=0.8, family="stump"),
    Massart(d=3, margin=0.5, family="stump"),
    Massart(d=1, margin=1),
    Massart(d=2, margin=0.6),
    Massart(d=5, margin=0.3),
    Gaussians(d=1),
    Gaussians(d=3, separation=1),
    Gaussians(d=2, separation=3, family="stump"),
    Assouad(d=3, margin=0.4, mass=0.2, bits=(1, 0, 1)),
    Assouad(d=5, margin=0.7, mass=0.1, bits=(0, 1, 1, 0), family="stump"),
]


def classifiers(d):
    rng = np.random.default_rng(d)
    yield from (LinearClassifier(rng.normal(size=d), rng.normal()) for _ in range(4))
    yield from (LinearClassifier(sign * np.ones(d), shift) for sign in (1, -1) for shift in (0, 0.7))
    yield from (LinearClassifier(np.zeros(d), intercept) for intercept in (-1, 0, 1))
    for feature, threshold, above in product({0, d - 1}, (-np.inf, -0.4, 0, 1.5), (True, False)):
        yield Stump(feature, threshold, above, d)


def assert_mean(values, expected):
    assert abs(values.mean() - expected) <= 4 * values.std() / np.sqrt(len(values)) + 1e-12


@pytest.mark.parametrize("distribution", DISTRIBUTIONS, ids=repr)
def test_the_closed_forms_match_monte_carlo(distribution):
    sample = simulate(distribution, 200_000, seed=1)
    bayes = distribution.bayes_classifier.predict(sample.X)
    assert np.array_equal(bayes, sample.eta > 0.5)
    assert_mean(sample.y, distribution.prior)
    assert_mean(bayes != sample.y, distribution.bayes_risk)
    assert_mean((sample.y - sample.eta) * sample.eta, 0)
    for classifier in classifiers(distribution.d):
        extra_errors = (classifier.predict(sample.X) != sample.y).astype(int) - (bayes != sample.y)
        assert_mean(extra_errors, distribution.excess_risk(classifier))


@pytest.mark.parametrize("distribution", DISTRIBUTIONS, ids=repr)
def test_the_bayes_classifier_is_in_the_family_and_has_no_excess(distribution):
    bayes = distribution.bayes_classifier
    assert isinstance(bayes, Stump if distribution.family == "stump" else LinearClassifier)
    assert distribution.excess_risk(bayes) == pytest.approx(0, abs=1e-15)


@pytest.mark.parametrize("angle", [1e-9, 1e-4, 0.3, 2, np.pi])
@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_a_turned_halfspace_loses_the_margin_on_a_wedge(angle, scale):
    turned = LinearClassifier(scale * np.array([np.cos(angle), np.sin(angle)]), 0)
    excess = Massart(d=2, margin=0.5, family="stump").excess_risk(turned)
    assert excess == pytest.approx(0.5 * angle / np.pi, rel=1e-5, abs=0)


@pytest.mark.parametrize("family", ["linear", "stump"])
def test_every_member_of_assouads_family_has_its_bayes_classifier(family):
    d = 5
    for bits in product((0, 1), repeat=vc_dimension(d, family=family) - 1):
        member = Assouad(d=d, family=family, margin=0.5, mass=0.1, bits=bits)
        assert member.excess_risk(member.bayes_classifier) == 0
        assert member.excess_risk(Stump(0, -np.inf, False, d)) == pytest.approx(0.05 * sum(bits))


def test_assouads_family_takes_the_proofs_mass_and_margin():
    wide = Assouad.for_sample(800, d=3, margin=0.5, propensity=0.5)
    narrow = Assouad.for_sample(800, d=3, margin=0.01, propensity=0.5)
    assert (wide.margin, wide.mass, wide.bits) == (0.5, pytest.approx(1 / 450), (1, 1, 1))
    assert (narrow.margin, narrow.mass) == pytest.approx((0.1, 1 / 18))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Massart(margin=0), "margin is 0"),
        (lambda: Massart(d=0), "d is 0"),
        (lambda: Massart(family="tree"), "family is 'tree'"),
        (lambda: Gaussians(separation=np.inf), "separation is inf"),
        (lambda: Assouad(d=2, margin=0.5, mass=0.6, bits=(1, 1)), "at most 1/2"),
        (lambda: Assouad(d=2, margin=0.5, mass=0.1, bits=(1, 2)), "each 0 or 1"),
        (lambda: Assouad(d=2, margin=0.5, mass=0.1, bits=(1,)), "give 2 of them"),
        (lambda: Assouad.for_sample(5, propensity=0.5), "raise n"),
        (lambda: Massart(d=2).excess_risk(Stump(0, 0, True, 3)), "3 columns"),
        (lambda: Massart().excess_risk("x > 0"), "give a LinearClassifier"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
