"""Tests of the chapter 21 references against SciPy and closed forms."""

from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from udl_exercises.ch21.loans import POPULATIONS, SCORES
from udl_solutions.ch21 import explanations, fairness, loans

X = np.array([[0.3], [0.8], [0.6], [0.3]])


def test_loan_probability_is_the_tail_probability():
    probability = loans.compute_probability_get_loan(SCORES, 700 * stats.norm.pdf(SCORES), 0.505)
    assert_allclose(probability, stats.norm.sf(0.505), atol=1e-4)


def test_thresholds_are_quantiles():
    curves = [stats.norm.pdf(SCORES, mean, 0.5) for mean in (0, 0, 1, 1)]
    for find_thresholds, rate in (
        (loans.demographic_parity_thresholds, 0.6),
        (loans.equal_opportunity_thresholds, 0.8),
    ):
        assert_allclose(
            find_thresholds(SCORES, *curves), stats.norm.isf(rate, [0, 1], 0.5), atol=0.01
        )


def test_thresholds_match_the_notebook_populations():
    assert_allclose(
        loans.demographic_parity_thresholds(*POPULATIONS.args), [-1.66, 0.24], atol=0.01
    )
    assert_allclose(loans.equal_opportunity_thresholds(*POPULATIONS.args), [-0.4, 0.05], atol=0.01)


def test_fairness_metrics_match_a_worked_example():
    y, y_hat = np.array([1, 1, 0, 0, 1, 0, 0, 0]), np.array([1, 0, 0, 0, 1, 1, 1, 0])
    group = np.repeat([0, 1], 4)
    assert_allclose(fairness.group_error_rates(y, y_hat, group), [[1 / 2, 1], [0, 2 / 3]])
    assert_allclose(fairness.demographic_parity_gap(y_hat, group), 3 / 4 - 1 / 4)
    assert_allclose(fairness.equalized_odds_gap(y, y_hat, group), 2 / 3)


def test_the_area_is_the_mann_whitney_statistic():
    y = np.repeat([0, 1], [30, 20])
    scores = np.random.default_rng(0).normal(y).round(1)
    u_statistic = stats.mannwhitneyu(scores[30:], scores[:30]).statistic
    assert_allclose(fairness.area_under_roc(scores, y), u_statistic / 600)


def test_curves_of_a_product_model_are_linear():
    black_box = SimpleNamespace(get_output=lambda x: x.prod(axis=0, keepdims=True))
    values, outputs = explanations.ice_plot(black_box, X, 1)
    assert_allclose(outputs, 0.054 * values)
    examples = np.array([[1.0, 2], [3, 5]])
    curves, mean = explanations.partial_dependence_curves(
        lambda x: x.prod(axis=0), examples, 0, values
    )
    assert_allclose([*curves, mean], np.outer([3, 5, 4], values))


def test_lime_recovers_a_plane():
    slopes = np.array([[1.0, -2, 3, 0.5]])
    black_box = SimpleNamespace(get_output=lambda x: 7 + slopes @ x)
    beta, phi, points, _ = explanations.lime_explanation(black_box, X)
    assert np.abs(points - X).max() <= 0.05
    assert_allclose([beta, *phi[0]], [7, *slopes[0]])


def test_the_weighted_fit_is_that_of_polyfit():
    x = np.linspace(-1, 3, 9)
    beta, phi = explanations.distance_weighted_lime(x[None], np.exp(x), np.ones((1, 1)), 0.7)
    expected = np.polyfit(x, np.exp(x), 1, w=stats.norm.pdf(x, 1, 0.7) ** 0.5)
    assert_allclose([*phi, beta], expected)
