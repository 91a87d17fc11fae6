"""Exercises on the KL divergence between reverse steps, and on classifier guidance."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch18 import schedules as ref

worksheet = Worksheet("18.steering", "Divergence and guidance", chapter="ch18")

divergence = Exercise(
    worksheet,
    ref.full_covariance_kl,
    equation="18.48",
    hints=[
        "The result is 0 for two equal distributions, which you can use as a quick test.",
        "np.linalg has inv and det. B^-1 A is a matrix product.",
    ],
)


@divergence.cases
def generate_normal_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1.0, 0.0]), np.eye(2), np.zeros(2), np.diag([2.0, 4.0]))
    for D in 1, 3, 5:
        A, B = (factor @ factor.T + np.eye(D) / 2 for factor in rng.normal(size=(2, D, D)))
        yield Case(draw_coefficients(rng, D), A, draw_coefficients(rng, D), B)


@divergence.mistake
def other_direction(a: Array, A: Array, b: Array, B: Array) -> float:
    """This is the divergence in the other direction. The KL divergence is not symmetric: B is the
    matrix to invert."""
    return ref.full_covariance_kl(b, B, a, A)


@divergence.mistake
def diagonals_only(a: Array, A: Array, b: Array, B: Array) -> float:
    """Only the variances are used. The covariances off the diagonal matter too."""
    return ref.full_covariance_kl(a, np.diag(np.diag(A)), b, np.diag(np.diag(B)))


@divergence.mistake
def dimension_left_out(a: Array, A: Array, b: Array, B: Array) -> float:
    """The term -D is missing, so two equal distributions would not give 0."""
    return ref.full_covariance_kl(a, A, b, B) + len(a) / 2


@divergence.mistake
def determinants_inverted(a: Array, A: Array, b: Array, B: Array) -> Any:
    """The ratio of the determinants is inverted."""
    return ref.full_covariance_kl(a, A, b, B) + np.log(np.linalg.det(A) / np.linalg.det(B))


guided_step = Exercise(
    worksheet,
    ref.classifier_guided_step,
    equation="18.41",
    hints=[
        "log Pr(c | z_t) is logit c, minus the log of the sum of the exponentials of all logits.",
        "The gradient of logit k is row k of Omega. The gradient of the log term is an average of "
        "rows.",
    ],
)


@guided_step.cases
def generate_classifier_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1.0, 2.0]), np.zeros(2), np.eye(2), 0, 0.5, np.array([0.0, 1.0]))
    for K, D, c in (3, 4, 2), (5, 2, 1):
        z_hat, z_t, epsilon = draw_coefficients(rng, 3, D)
        yield Case(z_hat, z_t, draw_coefficients(rng, K, D) / 2, c, rng.uniform(0.3, 0.8), epsilon)


def _split_step(
    z_hat: Array, z_t: Array, Omega: Array, c: int, sigma_t: float, epsilon: Array
) -> Any:
    """Return the step without guidance, and the term that guidance adds to it."""
    unguided = z_hat + sigma_t * epsilon
    return unguided, ref.classifier_guided_step(z_hat, z_t, Omega, c, sigma_t, epsilon) - unguided


@guided_step.mistake
def gradient_of_logit(
    z_hat: Array, z_t: Array, Omega: Array, c: int, sigma_t: float, epsilon: Array
) -> Any:
    """This follows the gradient of logit c. The softmax's denominator depends on z_t as well."""
    return z_hat + sigma_t**2 * Omega[c] + sigma_t * epsilon


@guided_step.mistake
def gradient_of_probability(z_hat: Array, z_t: Array, Omega: Array, c: int, *rest: Any) -> Any:
    """This follows the gradient of the probability. It should follow the gradient of the log
    probability."""
    unguided, guidance_term = _split_step(z_hat, z_t, Omega, c, *rest)
    exp_logits = np.exp(Omega @ z_t)
    return unguided + guidance_term * exp_logits[c] / exp_logits.sum()


@guided_step.mistake
def gradient_at_the_mean(z_hat: Array, z_t: Array, *rest: Any) -> Array:
    """The classifier is evaluated at z_hat. Its gradient is needed at z_t."""
    return ref.classifier_guided_step(z_hat, z_hat, *rest)


@guided_step.mistake
def away_from_the_class(*args: Any) -> Any:
    """The step follows the negative gradient, away from class c. It should increase the log
    probability."""
    unguided, guidance_term = _split_step(*args)
    return unguided - guidance_term
