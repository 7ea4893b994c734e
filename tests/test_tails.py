"""Tail probabilities, against exact fractions and SciPy."""

from itertools import product
from math import comb

import numpy as np
import pytest
from scipy import stats

from tfcollab._base.tails import f_tail, hypergeometric_tail


def exact_tails(total, marked, drawn):
    """From 0 to ``drawn + 1``. Python rounds a ratio of integers only once."""
    ways = [comb(marked, hits) * comb(total - marked, drawn - hits) for hits in range(drawn + 1)]
    whole = sum(ways)
    return [sum(ways[least:]) / whole for least in range(drawn + 2)]


def test_every_small_draw():
    for total in range(13):
        for marked, drawn in product(range(total + 1), repeat=2):
            found = hypergeometric_tail(np.arange(drawn + 2), total, marked, drawn)
            np.testing.assert_allclose(found, exact_tails(total, marked, drawn), rtol=1e-15)


@pytest.mark.parametrize(
    "draw", [(20_000, 300, 400), (30_000, 15_000, 1_200), (2_000, 1_900, 500), (10**7, 50, 60)]
)
def test_far_tails_keep_their_digits_until_they_underflow(draw):
    found = hypergeometric_tail(np.arange(draw[2] + 2), *draw)
    np.testing.assert_allclose(found, exact_tails(*draw), rtol=1e-14, atol=1e-323)


def test_large_draws_agree_with_scipy():
    rng = np.random.default_rng(0)
    total = rng.integers(1, 100_000, 500)
    marked, drawn = rng.integers(0, total + 1, (2, 500))
    draws = stats.hypergeom(total, marked, drawn)
    least = np.rint(draws.mean() + rng.uniform(-5, 25, 500) * draws.std())
    found = hypergeometric_tail(least, total, marked, drawn)
    np.testing.assert_allclose(found, draws.sf(least - 1), rtol=1e-12)


def test_an_impossible_draw_has_no_tail():
    assert np.isnan(hypergeometric_tail(1, 10, [11, 3, -1], [3, 11, 3])).all()


@pytest.mark.parametrize("fitted", [1, 2, 7, 150])
@pytest.mark.parametrize("left", [1, 2, 9, 300, 100_000])
def test_f_tails_agree_with_scipy(fitted, left):
    ratios = np.array([0, *np.geomspace(1e-9, 1e9, 500), *np.linspace(0.5, 4, 500), np.inf, np.nan])
    expected = stats.f.sf(ratios, fitted, left)
    # The logarithm of the gamma function grows with the degrees, and so does its rounding error.
    rtol = 1e-11 + 2e-14 * left
    np.testing.assert_allclose(f_tail(ratios, fitted, left), expected, rtol=rtol, atol=1e-250)
