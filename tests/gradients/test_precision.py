"""A measurement that is too imprecise to decide is neither a pass nor a mismatch."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from function_families import (
    CORRUPTIONS,
    ILL_CONDITIONED_FAMILIES,
    MEASURABLE_FAMILIES,
    corrupt_gradient,
)
from udl_grader import check_gradient
from udl_grader.gradients import Undecided, UndecidedReason

SEEDS = st.integers(0, 10**6)
POINT = np.array([0.3, -1.1, 2.2])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("create_function", MEASURABLE_FAMILIES + ILL_CONDITIONED_FAMILIES)
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
@settings(max_examples=6)
@given(seed=SEEDS, corruption=st.sampled_from(list(CORRUPTIONS)))
def test_no_wrong_gradient_is_confirmed_and_no_right_one_is_refuted(
    create_function, dtype, seed, corruption
):
    rng = np.random.default_rng(seed)
    function, gradient, at = create_function(rng, dtype)
    report = check_gradient(function, gradient, at, seed=seed)
    assert not report.mismatches
    assert report.ok != bool(report.undecided)
    if create_function in MEASURABLE_FAMILIES and dtype != np.float16:
        assert report
    if wrong_gradient := corrupt_gradient(gradient, corruption, rng):
        assert not check_gradient(function, wrong_gradient, at, seed=seed)


@pytest.mark.parametrize("factor", [2, 0, -2, 2.02])
@pytest.mark.parametrize("convert_result", [np.float32, float])
def test_large_float32_gradient_is_decided(factor, convert_result):
    point = np.random.default_rng(0).normal(size=30_000).astype("float32")
    report = check_gradient(
        lambda v: convert_result(np.sum(v.astype("float32") ** 2)), factor * point, point
    )
    assert (report.ok, bool(report.mismatches)) == (factor == 2, factor != 2)


def test_random_function_does_not_accept_a_zero_gradient():
    rng = np.random.default_rng(0)
    weights, inputs = rng.normal(size=(4, 3)), rng.normal(size=(3, 8))

    def compute_loss(w):
        return np.sum((np.maximum(w @ inputs, 0) * (rng.random((4, 8)) > 0.2)) ** 2)

    report = check_gradient(compute_loss, 0 * weights, weights)
    assert not report
    assert report.undecided == [Undecided((), UndecidedReason.NOT_REPEATABLE)]


@pytest.mark.parametrize("first_changed_call", [1, 5])
def test_stateful_function_is_undecided(first_changed_call):
    counter = itertools.count()
    report = check_gradient(
        lambda x: x @ x + (next(counter) >= first_changed_call), 2 * POINT, POINT
    )
    assert report.undecided == [Undecided((), UndecidedReason.NOT_REPEATABLE)]


@pytest.mark.parametrize("factor", [0, 2, -2])
@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: math.nan, UndecidedReason.NOT_FINITE),
        (lambda x: math.inf, UndecidedReason.NOT_FINITE),
        (lambda x: 0.0, UndecidedReason.CONSTANT),
        (lambda x: 1e30 + x @ x, UndecidedReason.CONSTANT),
        (lambda x: 1e17 + x @ x, UndecidedReason.IMPRECISE),
        (lambda x: (1e17 + x @ x) - 1e17, UndecidedReason.IMPRECISE),
        (lambda x: np.round(x @ x / 50), UndecidedReason.IMPRECISE),
        (lambda x: x @ x if (x == POINT).all() else math.nan, UndecidedReason.IMPRECISE),
    ],
)
def test_unmeasurable_function_is_not_confirmed(function, reason, factor):
    report = check_gradient(function, factor * POINT / 50, POINT)
    assert (report.ok, report.mismatches, report.undecided) == (False, [], [Undecided((), reason)])


@pytest.mark.parametrize("factor", [0, 2, -2])
def test_one_unmeasurable_array_makes_the_report_false(factor):
    gradient = {"large": 2 * POINT, "small": factor * 1e-20 * POINT}
    report = check_gradient(
        lambda p: p["large"] @ p["large"] + 1e-20 * p["small"] @ p["small"],
        gradient,
        {"large": POINT, "small": POINT},
    )
    assert not report
    assert report.undecided == [Undecided(("small",), UndecidedReason.IMPRECISE)]


@pytest.mark.parametrize("exponent", range(18))
def test_cancellation_never_refutes_a_right_gradient(exponent):
    offset = 10.0**exponent
    report = check_gradient(lambda x: offset + np.sin(x).sum() - offset, np.cos(POINT), POINT)
    assert not report.mismatches
    assert report or exponent > 9


def test_explicit_rtol_is_not_loosened_for_float32():
    point = POINT.astype("float32")
    arguments = lambda x: np.sin(x.astype("float32")).sum(), np.cos(POINT), point
    assert check_gradient(*arguments)
    assert check_gradient(*arguments, rtol=1e-9).undecided
