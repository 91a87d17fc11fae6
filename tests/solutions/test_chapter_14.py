"""Tests of the chapter 14 references against SciPy and closed-form results."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, stats
from scipy.cluster.vq import kmeans2
from scipy.spatial import KDTree

from udl_solutions.ch14 import fitting, metrics


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_mixture_loss_matches_scipy(rng):
    x, weights, means, sigmas = rng.normal(size=9), *np.array([[0.3, 0.7], [-1, 2], [0.5, 3]])
    expected = -np.log(stats.norm.pdf(x[:, None], means, sigmas) @ weights).sum()
    assert_allclose(fitting.mixture_negative_log_likelihood(x, weights, means, sigmas), expected)


def test_single_component_gradient_matches_closed_form(rng):
    x, one = rng.normal(size=9), np.ones(1)
    assert_allclose(fitting.mixture_mean_gradient(x, one, x.mean() + one, 2 * one), 9 / 4)


def test_a_k_means_step_matches_scipy(rng):
    X = rng.normal(size=(2, 40))
    centers, labels = kmeans2(X.T, X[:, :3].T.copy(), iter=1, minit="matrix")
    assignments, new_centers = fitting.k_means_step(X, X[:, :3])
    assert assignments.tolist() == labels.tolist()
    assert_allclose(new_centers.T, centers)


def test_inception_score_ranges_from_one_to_class_count(rng):
    assert metrics.inception_score(np.eye(5)) == pytest.approx(5)
    assert metrics.inception_score(np.tile([[0.2], [0.8]], 4)) == pytest.approx(1)
    p = rng.dirichlet(np.ones(4), 7).T
    expected = np.exp(stats.entropy(p, p.mean(axis=1, keepdims=True)).mean())
    assert metrics.inception_score(p) == pytest.approx(expected)


def test_frechet_distance_matches_scipy_sqrtm(rng):
    real, generated = rng.normal(size=(3, 20)), rng.normal(1, 2, size=(3, 15))
    C_1, C_2 = np.cov(real), np.cov(generated)
    covariance_term = np.trace(C_1 + C_2 - 2 * linalg.sqrtm(C_1 @ C_2).real)
    expected = np.sum((real.mean(axis=1) - generated.mean(axis=1)) ** 2) + covariance_term
    assert metrics.frechet_distance(real, generated) == pytest.approx(expected)
    assert metrics.frechet_distance(real, real + 2) == pytest.approx(12)


def test_precision_matches_a_k_d_tree(rng):
    real, generated = rng.normal(size=(2, 30)), rng.normal(1, size=(2, 40))
    radii = KDTree(real.T).query(real.T, [3])[0].ravel()
    inside_indices = set().union(*KDTree(generated.T).query_ball_point(real.T, radii))
    assert metrics.manifold_precision_recall(real, generated, 2)[0] == len(inside_indices) / 40


def test_collapsed_generator_has_high_precision_and_low_recall():
    real = np.arange(10.0)[None]
    assert metrics.manifold_precision_recall(real, np.array([[3.9, 4.1]]), 1) == (1, 0.1)
