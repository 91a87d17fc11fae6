"""Tests of the chapter 8 references against the book's figures, closed forms and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, spatial

from udl_solutions.ch08 import dimensions, evaluation, mnist, trade_off


@pytest.fixture
def rng():
    np.random.seed(0)
    return np.random.default_rng(0)


def test_model_parameter_count_and_weight_deviation():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    model = mnist.mnist1d_model().apply(mnist.weights_init)
    assert sum(parameter.numel() for parameter in model.parameters()) == 15_210
    kaiming = torch.nn.init.kaiming_normal_(torch.empty(100, 40))
    assert model[0].weight.std().item() == pytest.approx(kaiming.std().item(), rel=0.1)


def test_line_fit_deviation_matches_regression_theory(rng):
    _, std = trade_off.get_model_mean_variance(50, 1000, 1, 20)
    assert_allclose(std, 20 * np.sqrt((1 + 12 * (trade_off.GRID - 0.5) ** 2) / 50), rtol=0.1)


def test_four_units_minimize_the_error_as_in_figure_8_9(rng):
    bias, variance = trade_off.bias_and_variance(range(1, 13), 15, 100, 0.3)
    assert (bias + variance).argmin() + 1 == 4
    assert bias[0, 0] == pytest.approx(0.308, abs=0.01)


def test_distances_and_volumes_match_scipy_and_closed_forms(rng):
    x = rng.normal(size=(7, 30))
    distances = spatial.distance.pdist(x.T)
    assert dimensions.distance_ratio(x) == pytest.approx(distances.max() / distances.min())
    compute_volume = dimensions.volume_of_hypersphere
    assert_allclose([compute_volume(6, d) for d in (1, 2, 3)], [6, 9 * np.pi, 36 * np.pi])
    proportion = dimensions.get_prop_of_volume_in_outer_1_percent(100)
    assert proportion == pytest.approx(1 - compute_volume(0.99, 100) / compute_volume(1, 100))


def test_splits_use_each_example_once(rng):
    parts = evaluation.split_dataset(-np.arange(10)[None], np.arange(10), 2, 3)
    assert [len(y) for y in parts[1::2]] == [5, 2, 3]
    assert sorted(np.hstack(parts[1::2])) == list(range(10))
    assert_allclose(-np.hstack(parts[::2])[0], np.hstack(parts[1::2]))
    folds = [[part.tolist() for part in pair] for pair in evaluation.k_fold_splits(5, 2)]
    assert folds == [[[3, 4], [0, 1, 2]], [[0, 1, 2], [3, 4]]]


def test_noise_bias_and_variance_sum_to_the_total_error(rng):
    predictions, y = rng.normal(size=(5, 8)), rng.normal(size=(3, 8))
    total = np.mean((predictions[:, None] - y) ** 2)
    assert sum(evaluation.noise_bias_variance(predictions, y)) == pytest.approx(total)
    assert evaluation.noise_bias_variance(np.array([[1], [5]]), np.zeros((2, 1))) == (0, 9, 4)


def test_percent_error_counts_misclassified_examples():
    assert evaluation.percent_error(np.eye(4), np.array([0, 1, 2, 0])) == 25


def test_the_fit_interpolates_with_the_smallest_norm(rng):
    x, y, beta, Omega = (rng.normal(size=shape) for shape in [(3, 6), 6, (30, 1), (30, 3)])
    omega, hidden = evaluation.fit_random_features(x, y, beta, Omega), (beta + Omega @ x).clip(0)
    assert_allclose(omega @ hidden, y)
    assert_allclose(omega @ linalg.null_space(hidden.T), 0, atol=1e-10)
