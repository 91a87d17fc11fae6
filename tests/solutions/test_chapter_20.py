"""Tests of the chapter 20 references against torch and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from udl_solutions.ch20 import capacity, landscape, notebooks, random_data


@pytest.fixture
def rng():
    np.random.seed(0)
    return np.random.default_rng(0)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_random_data_preserves_moments_and_label_counts(rng):
    x, y = rng.exponential(2, (40, 4000)), np.arange(4000) // 400
    noise, labels = random_data.train_data_x_randomized(x), random_data.train_data_y_permuted(y)
    assert (noise.mean(), noise.var()) == pytest.approx((2, 4), rel=0.03)
    assert_array_equal(np.sort(labels), y)
    assert np.mean(labels == y) == pytest.approx(0.1, abs=0.02)


def test_networks_have_similar_parameter_counts(torch):
    models = notebooks.model_2_layer(), notebooks.model_3_layer(), notebooks.model_4_layer()
    assert [sum(p.numel() for p in m.parameters()) for m in models] == [15210, 15235, 15319]


def test_the_mask_is_the_notebooks_example(torch):
    assert notebooks.get_mask(torch.tensor([5.0, 6, 0, 1, 7]), 0.4).tolist() == [1, 1, 0, 0, 1]


def test_sign_step_increases_linear_loss_by_l1_norm(torch):
    gradient, x = torch.tensor([2.0, -3, 0]), torch.tensor([1.0, 5, -1])
    assert float(gradient @ (notebooks.fgsm_attack(x, 0.5, gradient) - x)) == 2.5


def test_global_masks_are_those_of_torch(rng, torch):
    prune = pytest.importorskip("torch.nn.utils.prune")
    layers = [torch.nn.Linear(3, 4), torch.nn.Linear(4, 2)]
    masks = capacity.global_magnitude_masks([layer.weight.detach().numpy() for layer in layers], 7)
    prune.global_unstructured(
        [(layer, "weight") for layer in layers], prune.L1Unstructured, amount=7
    )
    for mask, layer in zip(masks, layers, strict=True):
        assert_array_equal(mask, layer.weight_mask)


def test_random_features_fit_random_labels_with_minimum_norm(rng):
    x, y = rng.normal(size=(3, 5)), rng.choice([-1.0, 1], 5)
    beta, Omega = rng.normal(size=(20, 1)), rng.normal(size=(20, 3))
    h, w = (beta + Omega @ x).clip(0), capacity.random_feature_weights(x, y, beta, Omega)
    assert_allclose(w @ h, y)
    assert np.linalg.matrix_rank(np.column_stack([h, w])) == 5


def test_descent_in_a_subspace_finds_its_nearest_point(rng):
    phi_0, basis = rng.normal(size=6), rng.normal(size=(6, 2))
    phi = capacity.subspace_descent(lambda phi: phi, phi_0, basis, 0.05, 500)
    assert_allclose(phi, phi_0 - basis @ np.linalg.lstsq(basis, phi_0)[0])


def test_linear_term_does_not_change_barrier():
    losses, barrier = landscape.linear_path_barrier(
        lambda phi: (phi[0] ** 2 - 1) ** 2 + phi[0], np.array([-1.0]), np.array([1.0]), 3
    )
    assert (losses.tolist(), barrier) == ([-1, 1, 1], 1)


def test_curvature_share_is_invariant_to_change_of_basis(rng):
    basis = rng.normal(size=(5, 5))
    assert landscape.positive_curvature_share(basis * [3, 1, 0, -1, -2] @ basis.T) == 0.4


def test_attack_on_logistic_model_maximizes_loss_within_epsilon():
    w, x = np.array([2.0, -1, 0]), np.array([0.5, 0.1, 0.3])
    attacked = landscape.iterated_sign_attack(lambda x: -w / (1 + np.exp(w @ x)), x, 0.25, 0.1, 5)
    assert_allclose(attacked, [0.25, 0.35, 0.3])
