"""Tests of the chapter 10 references against the notebooks' output, SciPy and torch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, signal

from udl_solutions.ch10 import images, layers, networks, resampling, signals

X = [5.2, 5.3, 5.4, 5.1, 10.1, 10.3, 9.9, 10.3, 3.2, 3.4, 3.3, 3.1]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize(
    ("convolve", "omega", "expected_sum"),
    [
        (signals.conv_3_1_1_zp, [0.33] * 3, 71.1),
        (signals.conv_5_1_1_zp, [0.2] * 5, 69.6),
        (signals.conv_3_1_2_zp, [0.33] * 3, 68.3),
    ],
)
def test_convolution_sums_match_the_notebook_output(convolve, omega, expected_sum):
    assert round(convolve(X, omega).sum(), 1) == expected_sum


def test_1d_convolutions_are_correlations():
    omega = [-1.0, 0.5, -0.2]
    expected = np.correlate(X, omega, "same")
    assert_allclose(signals.conv_3_1_1_zp(X, omega), expected)
    assert_allclose(signals.conv_3_2_1_zp(X[:-1], omega), np.correlate(X[:-1], omega, "same")[::2])
    assert_allclose(signals.conv_3_1_2_zp(X, omega), np.correlate(X, [-1, 0, 0.5, 0, -0.2], "same"))
    assert_allclose(signals.get_conv_mat_3_1_1_zp(12, omega) @ X, expected)


def test_2d_convolution_against_scipy(rng):
    image, weights = rng.normal(size=(2, 3, 6, 7)), rng.normal(size=(4, 3, 3, 2))
    padded = np.pad(image, [(0, 0), (0, 0), (2, 2), (2, 2)])
    expected = np.array([[signal.correlate(i, w, "valid")[0] for w in weights] for i in padded])
    assert_allclose(images.conv_numpy_4(image, weights, 2, 2), expected[..., ::2, ::2], atol=1e-12)


def test_resampling_matches_the_notebook_output():
    patch = np.array([[1, 3, 5, 3], [6, 2, 0, 8], [4, 6, 1, 4], [2, 8, 0, 3]])
    assert_array_equal(resampling.downsample(patch), [[1, 5], [4, 1]])
    assert_array_equal(resampling.meanpool(patch), [[3, 4], [5, 2]])
    assert_array_equal(pooled := resampling.maxpool(patch), [[6, 8], [8, 4]])
    assert_array_equal(resampling.duplicate(pooled), np.kron(pooled, np.ones((2, 2))))
    unpooled = [[0, 0, 0, 0], [6, 0, 0, 8], [0, 0, 0, 4], [0, 8, 0, 0]]
    assert_array_equal(resampling.max_unpool(pooled, patch), unpooled)


def test_bilinear_against_scipy(rng):
    x = rng.integers(0, 256, (3, 5), dtype=np.uint8)
    exact = ndimage.map_coordinates(x, np.indices((6, 10)) / 2, float, 1, "grid-constant")
    assert_array_equal(resampling.bilinear(x), np.ceil(exact))


def test_the_layer_and_its_gradients_against_torch(rng, torch):
    arrays = [rng.normal(size=shape) for shape in ((2, 11), (3, 1), (3, 2, 3))]
    x, beta, omega = tensors = [torch.tensor(a, requires_grad=True) for a in arrays]
    out = torch.conv1d(x, omega, beta[:, 0], stride=3, dilation=2, padding=1)
    assert_allclose(layers.conv1d_layer(*arrays, 3, 2, 1), out.detach())
    dl_dF = rng.normal(size=out.shape)
    out.backward(torch.tensor(dl_dF))
    actual_gradients = layers.conv1d_layer_backward(*arrays, 3, 2, 1, dl_dF)
    for gradient, tensor in zip(actual_gradients, tensors, strict=True):
        assert_allclose(gradient, tensor.grad)


def test_transposed_convolution_is_the_adjoint(rng):
    x, omega, z = rng.normal(size=9), rng.normal(size=3), rng.normal(size=4)
    assert_allclose(layers.transposed_conv1d(z, omega, 2) @ x, z @ np.correlate(x, omega)[::2])


def test_merged_kernel_equals_two_convolutions(rng):
    x, first, second = rng.normal(size=20), rng.normal(size=3), rng.normal(size=4)
    merged = layers.merged_conv_kernel(first, second, 2)
    assert_allclose(np.correlate(x, merged)[::2], np.correlate(np.correlate(x, first)[::2], second))


def test_receptive_fields_match_impulse_responses():
    stack, responses, spans = [(3, 2, 1), (2, 3, 2), (4, 1, 3)], np.eye(100), []
    for size, stride, dilation in stack:
        ones, bias = np.ones((1, 1, size)), np.zeros((1, 1))
        responses = [
            layers.conv1d_layer(np.array([x]), bias, ones, stride, dilation, 0)[0]
            for x in responses
        ]
        spans.append(np.ptp(np.flatnonzero(np.array(responses)[:, 0])) + 1)
    assert layers.receptive_field_sizes(stack) == spans


def test_parameter_counts_match_torch(torch):
    def count_parameters(model):
        return sum(parameter.numel() for parameter in model.parameters())

    assert layers.conv_network_parameters(40, [(15, 3, 2)] * 3, 10) == 2050
    assert count_parameters(networks.mnist1d_conv_model()) == 2050
    assert count_parameters(networks.mnist_network()) == 21840
