"""The `Gradient` check falls back on the reference where the numerical derivative is imprecise."""

import numpy as np
import pytest

from udl_grader import Case, Exercise, Gradient, Worksheet
from udl_grader.checks.in_process import check_function


def get_statuses(function, reference, answer):
    exercise = Exercise(Worksheet("a", "A"), reference, checks=[Gradient(function, "x")])
    exercise.cases(lambda rng: [Case(np.append(rng.normal(size=3), 0))])
    return {check_function(exercise, answer, seed).status for seed in range(3)}


@pytest.mark.parametrize("offset", [0, 1e12, 1e16, 1e30, np.nan])
@pytest.mark.parametrize("factor", [1, 1.01, -1])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_verdict_does_not_depend_on_the_precision_of_the_function(offset, factor, dtype):
    def differentiate(x):
        """Return the derivative of the sine."""
        return np.cos(x)

    statuses = get_statuses(
        lambda x: offset + np.sin(x), differentiate, lambda x: dtype(factor * np.cos(x))
    )
    assert statuses == {"passed" if factor == 1 else "failed"}


@pytest.mark.parametrize(("slope", "status"), [(0, "passed"), (1, "passed"), (3, "failed")])
def test_other_subgradient_passes_beside_an_undecided_entry(slope, status):
    def differentiate(x):
        """Return the derivative of ReLU."""
        return np.heaviside(x, 0)

    def compute_relu(x):
        return np.append(np.maximum(x[:3], 0).round(1), max(x[3], 0))

    assert get_statuses(compute_relu, differentiate, lambda x: np.heaviside(x, slope)) == {status}
