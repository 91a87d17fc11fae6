"""Tests of the chapter 11 references against definitions, simulation and torch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from udl_solutions.ch11 import blocks, normalization, notebooks


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_lag_zero_is_in_the_middle(rng):
    dydx = rng.normal(size=256)
    expected = [dydx[128:] @ dydx[:128], dydx @ dydx, dydx[3:] @ dydx[:-3]]
    assert_allclose(notebooks.autocorr(dydx)[[0, 128, 131]], expected)


def test_numpy_stack_matches_the_blocks_of_the_torch_network(torch):
    model = notebooks.residual_network(40, 10).double().requires_grad_(False)
    assert sum(parameter.numel() for parameter in model.parameters()) == 25310
    x, linears = torch.randn(5, 40).double(), [model[1][1], model[2][1]]
    betas, Omegas = [f.bias.numpy()[:, None] for f in linears], [f.weight.numpy() for f in linears]
    H = blocks.residual_stack_forward(model[0](x).numpy().T, betas, Omegas)
    assert_allclose(model[3](torch.tensor(H.T)), model(x))


@pytest.mark.parametrize(("scale", "normalized"), [(1, False), (0.5**0.5, False), (1, True)])
def test_predicted_variances_match_a_wide_network(rng, scale, normalized):
    H, measured_variances = rng.normal(0, 2, (500, 100)), []
    for _ in range(4):
        branch_input = normalization.batch_norm_forward(H, 1, 0, 0) if normalized else H
        H = scale * (H + rng.normal(0, (2 / 500) ** 0.5, (500, 500)) @ branch_input.clip(0))
        measured_variances.append(H.var())
    assert_allclose(
        blocks.residual_stack_variances(4, 4, scale, normalized), measured_variances, rtol=0.15
    )


def test_normalizations_match_torch(rng, torch):
    arrays = [rng.normal(size=shape) for shape in ((6, 5), (6, 1), (6, 1))]
    H, gamma, delta = tensors = [torch.tensor(values, requires_grad=True) for values in arrays]
    functional, dl_dout = torch.nn.functional, rng.normal(size=(6, 5))
    affine = {"weight": gamma[:, 0], "bias": delta[:, 0], "eps": 0.1}
    batch_norm_output = functional.batch_norm(H.T, None, None, training=True, **affine).T
    layer_norm_output = functional.layer_norm(H.T, (6,), **affine).T
    group_norm_output = functional.group_norm(H.T, 2, **affine).T
    assert_allclose(normalization.batch_norm_forward(*arrays, 0.1), batch_norm_output.detach())
    assert_allclose(normalization.group_norm_forward(*arrays, 0.1, 1), layer_norm_output.detach())
    assert_allclose(normalization.group_norm_forward(*arrays, 0.1, 2), group_norm_output.detach())
    for backward, out in (
        (normalization.batch_norm_backward, batch_norm_output),
        (normalization.layer_norm_backward, layer_norm_output),
    ):
        expected_gradients = torch.autograd.grad(
            out, tensors, torch.tensor(dl_dout), retain_graph=True
        )
        for actual, expected in zip(
            backward(*arrays, 0.1, dl_dout), expected_gradients, strict=True
        ):
            assert_allclose(actual, expected)


def test_test_time_normalization_of_a_training_example_matches_the_full_batch(rng):
    H, gamma, delta = (rng.normal(size=shape) for shape in ((3, 8), (3, 1), (3, 1)))
    single_output = normalization.batch_norm_at_test_time(H[:, :1], H, gamma, delta, 0.1)
    assert_allclose(single_output, normalization.batch_norm_forward(H, gamma, delta, 0.1)[:, :1])
