"""Right gradients are confirmed, and wrong ones are located."""

import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from function_families import create_relu_network
from udl_grader import check_gradient

SEEDS = st.integers(0, 10**6)


def create_network(seed, widths):
    return create_relu_network(np.random.default_rng(seed), np.float64, widths)


def get_wrong_entries(report):
    return [(mismatch.path, mismatch.entry) for mismatch in report.mismatches]


@given(SEEDS)
def test_one_entry_wrong_by_a_tenth_of_a_percent_is_found(seed):
    loss, gradient, at = create_network(seed, [4, 12, 10, 3])
    large_entries = np.argwhere(np.abs(gradient[1]) > 0.02 * np.abs(gradient[1]).max())
    entry = tuple(np.random.default_rng(seed).choice(large_entries))
    gradient[1][entry] *= 1.001
    assert get_wrong_entries(check_gradient(loss, gradient, at, seed=seed)) == [((1,), entry)]


def test_call_count_does_not_grow_with_the_parameter_count():
    loss, gradient, at = create_network(0, [100, 250, 250, 50])
    calls = []
    assert check_gradient(lambda p: calls.append(1) or loss(p), gradient, at)
    assert len(calls) < 400
    entry = np.unravel_index(np.argsort(np.abs(gradient[1]), axis=None)[-9000], (250, 250))
    gradient[1][entry] *= 1.001
    report = check_gradient(lambda p: calls.append(1) or loss(p), gradient, at)
    assert get_wrong_entries(report) == [((1,), entry)]
    assert len(calls) < 1000


def test_error_in_a_small_array_beside_a_large_one_is_found():
    def compute_loss(p):
        return 1e3 * np.sum(p["large"] ** 2) + 1e-3 * np.sum(p["small"] ** 2)

    x = np.arange(1.0, 5)
    at = {"large": x, "small": x}
    assert check_gradient(compute_loss, {"large": 2e3 * x, "small": 2e-3 * x}, at)
    report = check_gradient(compute_loss, {"large": 2e3 * x, "small": 2.02e-3 * x}, at)
    assert [mismatch.path for mismatch in report.mismatches] == [("small",)]


@pytest.mark.parametrize("size", [3, 3000])
@pytest.mark.parametrize("factor", [0, -1, 2])
def test_error_in_a_small_entry_beside_large_ones_is_found(size, factor):
    x, weights = np.linspace(1, 2, size), np.ones(size)
    weights[1] = 1e-8
    gradient = 2 * weights * x
    assert check_gradient(lambda x: weights @ x**2, gradient, x)
    gradient[1] *= factor
    assert get_wrong_entries(check_gradient(lambda x: weights @ x**2, gradient, x)) == [((), (1,))]


def test_message_names_the_layer_where_the_error_enters():
    loss, gradient, at = create_network(1, [3, 8, 8, 8, 8, 8, 2])
    gradient[2], gradient[6] = gradient[2].T, -gradient[6]
    gradient, at = (gradient[:6], gradient[6:]), (at[:6], at[6:])
    report = check_gradient(lambda p: loss(p[0] + p[1]), gradient, at, names=("weights", "biases"))
    assert [mismatch.path for mismatch in report.mismatches] == [(1, 0), (0, 2)]
    # The documentation shows this text.
    assert report.message.startswith("Layers 5 to 3 are right; the weights of layer 2 are not")


@pytest.mark.parametrize("function", [math.sin, math.exp])
@pytest.mark.parametrize("gradient", [math.cos, math.exp])
def test_reference_separates_the_forward_pass_from_the_backward_pass(function, gradient):
    report = check_gradient(function, gradient, 0.7, reference=math.sin)
    is_backward_right = (function is math.sin) == (gradient is math.cos)
    assert (report.forward_ok, not report.mismatches) == (function is math.sin, is_backward_right)
    assert report.ok == (report.forward_ok and is_backward_right)


def test_true_zeros_are_confirmed():
    x, zeros = np.array([0.3, -1.0, 2.0]), np.zeros(3)
    assert check_gradient(lambda x: x @ x, zeros, zeros)
    assert check_gradient(lambda x: 1 + np.sum(x**4), zeros, zeros)
    assert check_gradient(math.sin, math.cos, math.pi / 2)
    assert check_gradient(lambda x: max(x, 0), 0, -5.0)
    assert check_gradient(lambda p: p[0] @ p[0], [2 * x, zeros], [x, x])
    assert check_gradient(lambda p: p[0] * p[1], [0, 0], [0.0, 0.0])
    gradient = [2 * (x - x.mean()) / 3, 1e-17]
    assert check_gradient(lambda p: np.var(p[0] + p[1]), gradient, [x, 0.4])


def test_false_zeros_and_false_nonzeros_are_wrong():
    assert check_gradient(lambda x: x @ x, np.zeros(3), np.ones(3)).mismatches
    assert check_gradient(lambda x: max(x, 0), 1, -5.0).mismatches
    assert check_gradient(lambda p: p[0] ** 2, [2, 1], [1.0, 1.0]).mismatches


@pytest.mark.parametrize("slope_at_zero", [0, 0.5, 1])
@pytest.mark.parametrize("distance", [0, 1e-12, -1e-9, 1e-7, -1e-6, 1e-4])
def test_any_subgradient_is_accepted_at_a_kink(slope_at_zero, distance):
    x = np.array([-1, distance, 2, -distance])
    gradient = np.heaviside(x, slope_at_zero)
    assert check_gradient(lambda x: x.clip(0).sum(), gradient, x)
    assert check_gradient(lambda x: x.clip(0).sum(), gradient * [1, 1, 2, 1], x).mismatches


def test_gradient_function_is_confirmed_beside_kinks_that_cancel():
    assert check_gradient(lambda x: max(x, 0) - max(-x, 0), lambda x: (x > 0) + (x < 0), 0.0)


@pytest.mark.parametrize("value", [math.nan, -1, 99])
def test_gradient_function_that_is_wrong_only_at_the_point_is_rejected(value):
    assert not check_gradient(math.sin, lambda x: math.cos(x) if x else value, 0.0)


@pytest.mark.parametrize("x", [1e-200, 1e-9, 1e-3, 1e9, 1e200])
def test_any_scale_near_the_edge_of_a_domain(x):
    assert check_gradient(math.log, 1 / x, x)
    assert check_gradient(math.log, 1.001 / x, x).mismatches


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_any_scale_of_the_function(scale):
    x = np.array([0.3, -1.0, 2.0])
    assert check_gradient(lambda x: scale * (x @ x), 2 * scale * x, x)
    assert check_gradient(lambda x: scale * (x @ x), 0 * x, x).mismatches


def test_entries_on_different_scales_in_a_bounded_domain():
    x = np.logspace(-9, 0, 10)
    assert check_gradient(lambda x: np.log(x).sum(), 1 / x, x)
    assert check_gradient(lambda x: np.log(x).sum(), -1 / x, x).mismatches


def test_vector_jacobian_product():
    x, upstream = np.array([0.3, -1.0, 2.0]), np.array([1.0, 2.0, -1.0])
    assert check_gradient(np.cumsum, upstream[::-1].cumsum()[::-1], x, upstream=upstream)
    assert not check_gradient(np.cumsum, upstream.cumsum(), x, upstream=upstream)
    with pytest.raises(ValueError, match="upstream"):
        check_gradient(np.cumsum, x, x)


@pytest.mark.parametrize(
    "gradient",
    [[np.ones(3), 1], [np.ones(2)], [None, 1], [np.array([1, np.nan]), 1], [np.ones(2), np.inf]],
)
def test_malformed_gradient_is_rejected(gradient):
    report = check_gradient(lambda p: p[0].sum() + p[1], gradient, [np.ones(2), 3])
    assert not report
    assert not report.undecided


def test_function_may_modify_its_argument():
    x = np.array([0.3, -1.0, 2.0])
    assert check_gradient(lambda x: np.square(x, out=x).sum(), lambda x: x.__imul__(2), x)
    assert x.tolist() == [0.3, -1.0, 2.0]


def test_libraries_import_neither_torch_nor_the_grader():
    code = (
        "import sys, udl_grader\n"
        "assert udl_grader.check_gradient(abs, 1, 2.0)\n"
        "assert udl_grader.regions.count([[[1]]], [[0]]).linear == 1\n"
        "assert not {'torch', 'pluggy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
