"""The frame and the order of the rows. They decide only the work, which is counted."""

import numpy as np
import pytest

from awkward import overlapping
from erm01_solvers.linear.boxes.layout import lay_out
from erm01_solvers.linear.boxes.mixing import choose_mixing
from erm01_solvers.linear.geometry.frame import locate, transform
from erm01_solvers.linear.geometry.rows import signed_rows
from erm01_solvers.sampling import interleaved


@pytest.mark.parametrize("rows", [0, 1, 2, 12, 1000])
def test_interleaving_keeps_every_row(rows):
    assert sorted(interleaved(np.arange(rows))) == list(range(rows))


def test_each_stretch_of_rows_holds_both_classes_though_the_table_is_sorted():
    X, s = overlapping(3000, 6)
    order = np.argsort(s)
    is_positive = lay_out(signed_rows(X[order], 1.0 - 2 * s[order])).rows.z[:, -1] > 0
    assert is_positive.reshape(-1, 100).mean(axis=1) == pytest.approx([s.mean()] * 30, abs=0.05)


def test_a_thorough_frame_lays_skewed_rows_along_few_axes():
    rng = np.random.default_rng(0)
    X = rng.standard_t(2, (2000, 6)) @ rng.normal(size=(6, 6))
    z, columns = signed_rows(X, rng.choice([-1.0, 1.0], 2000, p=[0.1, 0.9])).z, np.arange(7)
    centre, scale = locate(z, columns)

    def spread(thorough):
        mixing = choose_mixing(z, np.ones(len(z)), columns, centre, scale, thorough)
        slopes = transform(z, columns, centre, scale, mixing, 0.0)[0][:, 1:]
        return np.mean(np.abs(slopes).sum(axis=1) / np.linalg.norm(slopes, axis=1))

    assert spread(True) < 0.95 * spread(False)


@pytest.mark.parametrize("zeros", range(40, 61, 2))
def test_the_scale_of_amounts_holds_where_about_half_are_zero(zeros):
    amounts = np.r_[np.zeros(zeros), 0.01 * np.arange(1, 11), np.linspace(20, 100, 90 - zeros)]
    z = signed_rows(np.c_[amounts, np.arange(100)], np.ones(100)).z
    assert 0.1 < 50 * locate(z, np.arange(3))[1][0] < 10
