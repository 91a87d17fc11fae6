"""Small parameters keep their regions, and rounding residues are read as zero."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from udl_grader import regions

DTYPES = pytest.mark.parametrize("dtype", [np.float32, np.float64])
SCALES = pytest.mark.parametrize("scale", [1e-7, 2.0**-24, 1e-17, 1e-25, 1e9, 1e20])
LINES, OFFSETS = np.array([[1, 0], [0, 1], [1, 1]]), np.array([0, 0, -1])


def count_regions(weights, biases, dtype, domain=None):
    weights, biases = ([np.array(part, dtype) for part in parts] for parts in (weights, biases))
    result = regions.count(weights, biases, domain)
    return result.activation, result.linear


def test_small_float32_output_weights_keep_their_regions():
    weights = [np.float32([[1, 0], [0, 1], [1, 1]]), np.float32([[1e-7] * 3])]
    assert regions.count(weights, [np.float32([0, 0, -1]), np.float32([1])]).linear == 7


@DTYPES
@SCALES
def test_weights_that_are_small_beside_the_bias_are_kept(dtype, scale):
    assert count_regions([LINES, [[scale] * 3]], [OFFSETS, [1]], dtype) == (7, 7)
    assert count_regions([LINES * scale, [[1] * 3]], [OFFSETS, [1]], dtype) == (7, 7)
    assert count_regions([[[1], [scale]], [[1, 1]]], [[0, 1], [0]], dtype) == (3, 3)


@DTYPES
@SCALES
@pytest.mark.parametrize("has_domain", [False, True])
def test_inputs_may_have_different_scales(dtype, scale, has_domain):
    domain = [(-3 / scale, 3 / scale), (-3, 3)] if has_domain else None
    assert count_regions([LINES * [scale, 1], [[1] * 3]], [OFFSETS, [0]], dtype, domain) == (7, 7)


@DTYPES
@given(seed=st.integers(0, 10**6), mode=st.sampled_from(["units", "layers", "outputs", "inputs"]))
def test_rescaling_does_not_change_the_counts(dtype, seed, mode):
    rng, widths = np.random.default_rng(seed), [2, 3, 3, 2]
    weights = [rng.integers(-3, 4, (n, m)) * 1.0 for m, n in itertools.pairwise(widths)]
    biases = [rng.integers(-3, 4, n) * 1.0 for n in widths[1:]]
    domain = np.array([(-4.0, 4.0)] * 2) if seed % 2 else None
    expected = count_regions(weights, biases, dtype, domain)
    max_exponent = 40 if dtype == np.float32 else 100
    for index in {"inputs": [0], "outputs": [3]}.get(mode, [1, 2]):
        size = 1 if mode == "layers" else widths[index]
        scales = 2.0 ** rng.integers(-max_exponent, max_exponent, size) * np.ones(widths[index])
        if index > 0:
            weights[index - 1] *= scales[:, None]
            biases[index - 1] *= scales if index < 3 else 1
        elif domain is not None:
            domain *= scales[:, None]
        if index < 3:
            weights[index] /= scales
    assert count_regions(weights, biases, dtype, domain) == expected


@DTYPES
@pytest.mark.parametrize("radius", [1, 2.5])
def test_trigonometric_zeros_are_read_as_zero(dtype, radius):
    angles = dtype([np.pi / 2, 3 * np.pi / 2])
    normals = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    assert count_regions([normals, [[1, 1]]], [[0, 1], [0]], dtype) == (3, 3)


@DTYPES
def test_cancellation_residues_are_read_as_zero(dtype):
    residue = dtype(0.1) + dtype(0.6) - dtype(0.7) or dtype(0.1) + dtype(0.2) - dtype(0.3)
    assert residue
    assert count_regions([LINES, [[1] * 3]], [[0, 0, residue], [0]], dtype) == (6, 6)
    assert count_regions([LINES, [[1, 1, residue]]], [OFFSETS, [0]], dtype) == (7, 4)
    parallel = [[1, 0], [0, 1], [residue, 1]]
    assert count_regions([parallel, [[1] * 3]], [OFFSETS, [0]], dtype) == (6, 6)


@pytest.mark.parametrize("dtype_name", ["float64", "float32", "float16", "bfloat16"])
def test_torch_parameters_are_accepted(dtype_name):
    torch = pytest.importorskip("torch")

    def create_parameter(values):
        return torch.nn.Parameter(torch.tensor(values, dtype=getattr(torch, dtype_name)))

    weights = [list(create_parameter(LINES)), create_parameter([[1, 1, 1]])]
    biases = torch.nn.ParameterList([create_parameter(OFFSETS), create_parameter([0])])
    result = regions.count(weights, biases, create_parameter([[-3, 3], [-3, 3]]))
    assert (result.linear, len(result.pieces)) == (7, 7)
