"""Notebook 17.2: the derivative of the expectation by the score function method."""

from typing import Any

import numpy as np

from udl_exercises.ch17.reparameterization import (
    add_derivative_exercise,
    add_estimator_exercise,
    compute_df_dx,
    sample_with_variance_as_deviation,
)
from udl_exercises.ch17.reparameterization import worksheet as worksheet
from udl_solutions import Array
from udl_solutions.ch17 import reparameterization as ref
from udl_solutions.ch17.densities import compute_log_normal_density
from udl_solutions.ch17.reparameterization import f, reparameterize

compute_score = ref.d_log_pr_x_given_phi

log_derivative = add_derivative_exercise(
    compute_score,
    equation="17.34",
    hints=[
        "Take the log first: -log(sigma) - (x - mu)^2 / (2 sigma^2), plus a constant.",
        "phi appears once through mu and twice through sigma, so the derivative has three terms.",
    ],
)


@log_derivative.mistake
def normalizer_left_out(x: Array, phi: float) -> Array:
    """The result is too large by one. The density's factor 1 / sigma depends on phi too."""
    return compute_score(x, phi) + 1


@log_derivative.mistake
def through_the_mean_only(x: Array, phi: float) -> Any:
    """This differentiates with respect to phi through the mean only. The standard deviation depends
    on it too."""
    return 3 * phi**2 * (x - phi**3) * np.exp(-2 * phi)


@log_derivative.mistake
def through_the_deviation_only(x: Array, phi: float) -> Any:
    """This differentiates with respect to phi through the standard deviation only. The mean depends
    on it too."""
    return compute_score(x, phi) - through_the_mean_only(x, phi)


@log_derivative.mistake
def exponent_with_fixed_variance(x: Array, phi: float) -> Any:
    """A term is missing: the variance that divides (x - mu)^2 depends on phi too."""
    return through_the_mean_only(x, phi) - 1


@log_derivative.mistake
def by_the_mean(x: Array, phi: float) -> Any:
    """This is the derivative with respect to the mean. Continue to phi, on which both the mean and
    the standard deviation depend."""
    return (x - phi**3) * np.exp(-2 * phi)


@log_derivative.mistake
def by_x(x: Array, phi: float) -> Any:
    """This is the derivative with respect to x. The task asks for the derivative with respect to
    phi."""
    return -by_the_mean(x, phi)


@log_derivative.mistake
def log_density_itself(x: Array, phi: float) -> Array:
    """This is log Pr(x | phi) itself. The task asks for its derivative with respect to phi."""
    return compute_log_normal_density(x, phi**3, np.exp(2 * phi))


reinforce = add_estimator_exercise(
    ref.compute_derivative_of_expectation_score_function,
    lambda epsilon, phi: (
        f(reparameterize(epsilon, phi)) * compute_score(reparameterize(epsilon, phi), phi)
    ),
    equation="17.34",
    hints=[
        "Draw x as you did for compute_expectation. No derivative of f is needed.",
        "Weight each f(x) by your d_log_pr_x_given_phi at the same x, and then average.",
    ],
)


@reinforce.mistake
def slope_for_f(phi: float, n_samples: int) -> Any:
    """You weight the derivative of f by the score. This estimator needs f itself."""
    x = reparameterize(np.random.normal(size=n_samples), phi)
    return np.mean(compute_df_dx(x) * compute_score(x, phi))


@reinforce.mistake
def drawn_too_widely(phi: float, n_samples: int) -> Any:
    """Your samples have the standard deviation exp(phi)^2. That should be their variance."""
    x = sample_with_variance_as_deviation(phi, n_samples)
    return np.mean(f(x) * compute_score(x, phi))


@reinforce.mistake
def drawn_from_the_standard_normal(phi: float, n_samples: int) -> Any:
    """Your x is standard normal. It should come from Pr(x | phi)."""
    x = np.random.normal(size=n_samples)
    return np.mean(f(x) * compute_score(x, phi))


@reinforce.mistake
def averaged_apart(phi: float, n_samples: int) -> Any:
    """This is the average of f times the average score. Multiplying a column vector by a
    one-dimensional array has the same effect. The score averages to zero, so multiply them
    elementwise before you average."""
    x = reparameterize(np.random.normal(size=n_samples), phi)
    return f(x).mean() * compute_score(x, phi).mean()


@reinforce.mistake
def by_reparameterization(phi: float, n_samples: int) -> float:
    """This is the reparameterized estimate. It has the same mean, but it is a different
    estimator."""
    return ref.compute_derivative_of_expectation(phi, n_samples)
