"""Exercises on diffusion with a beta for each step."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch18 import schedules as ref

Network = Callable[[Array, int], Array]
BETAS = np.array([0.1, 0.2, 0.5])

worksheet = Worksheet("18.schedules", "Noise schedules", chapter="ch18")


def generate_schedule(rng: Rng, T: int) -> Array:
    return rng.uniform(0.02, 0.3, T)


alphas = Exercise(
    worksheet,
    ref.schedule_alphas,
    lambda rng: [Case(BETAS), Case(generate_schedule(rng, 1)), Case(generate_schedule(rng, 12))],
    equation="18.7",
    hints=["Each entry is the previous entry times one more factor.", "Look up np.cumprod."],
)


@alphas.mistake
def not_compounded(betas: Array) -> Array:
    """Each entry is the fraction that one step keeps. alpha_t covers all the steps up to t."""
    return 1 - betas


@alphas.mistake
def power_of_one_step(betas: Array) -> Any:
    """Each entry is a power of its own step's factor, which is correct only for a constant beta."""
    return (1 - betas) ** np.arange(1, len(betas) + 1)


@alphas.mistake
def betas_added(betas: Array) -> Any:
    """The betas are summed. Each step removes a fraction of what remains, so the factors must be
    multiplied."""
    return 1 - np.cumsum(betas)


@alphas.mistake
def betas_multiplied(betas: Array) -> Any:
    """This is 1 minus the product of the betas. Subtract from 1 first, then multiply."""
    return 1 - np.cumprod(betas)


@alphas.mistake
def one_step_behind(betas: Array) -> Any:
    """The entries run from alpha_0 = 1 to alpha_{T-1}. They should start at alpha_1."""
    return ref.schedule_alphas(betas) / (1 - betas)


recovery = Exercise(
    worksheet,
    ref.undo_diffusion,
    equation="18.31",
    hints=["Solve the equation for x.", "Subtract the weighted noise first, and then rescale."],
)


@recovery.cases
def generate_noisy_data_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.4, 0.0]]), np.array([[1.0, -1.0]]), 0.64)
    yield Case(*draw_coefficients(rng, 2, 3, 4), rng.uniform(0.05, 0.4))


@recovery.mistake
def not_rescaled(z_t: Array, epsilon: Array, alpha_t: float) -> Any:
    """The noise is removed, but the result is still x scaled by sqrt(alpha_t)."""
    return z_t - np.sqrt(1 - alpha_t) * epsilon


@recovery.mistake
def noise_not_rescaled(z_t: Array, epsilon: Array, alpha_t: float) -> Any:
    """Only z_t is divided by sqrt(alpha_t). The noise term must be divided by it too."""
    return z_t / np.sqrt(alpha_t) - np.sqrt(1 - alpha_t) * epsilon


@recovery.mistake
def no_roots(z_t: Array, epsilon: Array, alpha_t: float) -> Any:
    """Both square roots are missing: alpha_t and 1 - alpha_t are fractions of the variance."""
    return (z_t - (1 - alpha_t) * epsilon) / alpha_t


reverse_mean = Exercise(
    worksheet,
    ref.reverse_step_mean,
    equation="18.35",
    hints=[
        "beta_t belongs to step t alone, and alpha_t to all the steps up to it.",
        "Steps are numbered from 1 and array indices from 0, so betas[:t] holds steps 1 to t.",
    ],
)


@reverse_mean.cases
def generate_step_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, 0.0]]), np.array([[0.0, 1.0]]), 2, BETAS)
    for t in 1, 4, 7:
        yield Case(*draw_coefficients(rng, 2, 3, 4), t, generate_schedule(rng, 7))


@reverse_mean.mistake
def index_t(z_t: Array, g: Array, t: int, betas: Array) -> Array:
    """This is the mean for step t + 1. Step t is at index t - 1."""
    return ref.reverse_step_mean(z_t, g, t + 1, betas)


@reverse_mean.mistake
def constant_schedule(z_t: Array, g: Array, t: int, betas: Array) -> Array:
    """alpha_t is a power of 1 - beta_t, which is correct only if all steps have the same beta."""
    return ref.reverse_step_mean(z_t, g, t, np.full(t, betas[t - 1]))


@reverse_mean.mistake
def estimate_of_x(z_t: Array, g: Array, t: int, betas: Array) -> Array:
    """This is the estimate of x, all t steps back. Go back one step only."""
    return ref.undo_diffusion(z_t, g, ref.schedule_alphas(betas)[t - 1])


loss = Exercise(
    worksheet,
    ref.noise_prediction_loss,
    equation="18.40",
    hints=[
        "Every z_t is computed from x directly, with the noise of that step alone.",
        "Loop over t from 1 to T. g takes t itself, and the arrays take t - 1.",
    ],
)


@loss.cases
def generate_network_cases(rng: Rng) -> Iterator[Case]:
    def multiply_by_step(z_t: Array, t: int) -> Array:
        return z_t * t

    def predict_noise(z_t: Array, t: int) -> Array:
        return np.asarray(np.tanh(weights @ z_t) + 0.1 * t)

    weights = draw_coefficients(rng, 3, 3)
    yield Case(multiply_by_step, np.array([[2.0]]), np.array([[[1.0]], [[-1.0]]]), BETAS[:2])
    yield Case(
        predict_noise,
        draw_coefficients(rng, 3, 4),
        rng.normal(size=(5, 3, 4)),
        generate_schedule(rng, 5),
    )


@loss.mistake
def steps_from_zero(g: Network, x: Array, epsilons: Array, betas: Array) -> float:
    """g is given the index t - 1. It takes the step's number, which starts at 1."""
    return ref.noise_prediction_loss(lambda z_t, t: g(z_t, t - 1), x, epsilons, betas)


@loss.mistake
def clean_input(g: Network, x: Array, epsilons: Array, betas: Array) -> float:
    """g is given x. It estimates the noise in z_t, so its input should be z_t."""
    return ref.noise_prediction_loss(lambda z_t, t: g(x, t), x, epsilons, betas)


@loss.mistake
def one_step_of_noise(g: Network, x: Array, epsilons: Array, betas: Array) -> Any:
    """Each z_t is computed with 1 - beta_t in place of alpha_t, so it has the noise of one step,
    not of t steps."""
    z = np.sqrt(1 - betas)[:, None, None] * x + np.sqrt(betas)[:, None, None] * epsilons
    return ref.noise_prediction_loss(lambda z_t, t: g(z[t - 1], t), x, epsilons, betas)
