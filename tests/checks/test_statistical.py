"""The false-failure chances are checked against exact distributions."""

import numpy as np
import pytest
from scipy import optimize, stats

from udl_grader import (
    Wrong,
    normal_cdf,
    require_distribution,
    require_frequencies,
    require_mean,
    require_variance,
)


def is_accepted(test, *args):
    try:
        test(*args, "They")
    except Wrong:
        return False
    return True


def find_threshold(accepts, inside, outside):
    return optimize.bisect(lambda x: accepts(x) - 0.5, inside, outside)


@pytest.mark.parametrize(("trials", "chance"), [(20, 0.5), (300, 0.02), (1000, 0.3)])
def test_frequencies(trials, chance):
    refused = [
        n for n in range(trials + 1) if not is_accepted(require_frequencies, n, trials, chance)
    ]
    assert stats.binom.pmf(refused, trials, chance).sum() < 1e-8
    assert trials < 100 or int(trials * (chance + 0.12)) in refused


@pytest.mark.parametrize("count", [10, 10_000])
def test_mean_and_variance(count):
    ones = np.ones(count)
    assert (
        2
        * stats.norm.sf(
            find_threshold(lambda m: is_accepted(require_mean, m * ones, 0, 1), 0, 9) * count**0.5
        )
        < 1e-8
    )
    low, high = (
        find_threshold(lambda v: is_accepted(require_variance, v**0.5 * ones, 1), 1, far)
        for far in (0, 99)
    )
    assert stats.chi2.cdf(low * count, count) + stats.chi2.sf(high * count, count) < 1e-8
    assert count < 100 or 0.9 < low < high < 1.1


def test_distribution():
    even = (np.arange(1000) + 0.5) / 1000
    gap = find_threshold(
        lambda shift: is_accepted(require_distribution, even + shift, lambda x: x), 0, 1
    )
    assert stats.kstwo.sf(gap + 0.0005, 1000) < 1e-8
    assert is_accepted(require_distribution, stats.norm.ppf(even), normal_cdf)
    assert not is_accepted(require_distribution, 2 * stats.norm.ppf(even), normal_cdf)
