"""Notebook 18.2: the conditional diffusion distribution, and sampling from predicted means."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch18.noise import BETA
from udl_exercises.ch18.sampling import Models, SamplerExercise, step_left_at_zero
from udl_grader import (
    Case,
    Close,
    Exercise,
    Finding,
    Rng,
    Trial,
    Worksheet,
    array,
    is_close,
    items,
    require,
)
from udl_solutions import Array
from udl_solutions.ch18.encoder import conditional_diffusion_distribution as compute_posterior
from udl_solutions.ch18.encoder import diffusion_kernel
from udl_solutions.ch18.samplers import sample_from_means

worksheet = Worksheet("18.2", "1D diffusion model", chapter="ch18")


def find_wrongly_weighted_inputs(trial: Trial) -> list[str]:
    """Return the names of the inputs that have a wrong weight in the answer's mean.

    Raise `Wrong` if the mean is not a weighted sum of x and z_t.
    """
    has_wrong_weight = np.zeros(2, bool)
    for call in trial.calls:
        x, z_t, t, beta = call.case.args
        mean, inputs = array(items(call.value, ["", ""])[0], [len(x)]), np.column_stack([x, z_t])
        weights = np.linalg.lstsq(inputs, mean)[0]
        require(is_close(inputs @ weights, mean), "")
        has_wrong_weight |= ~np.isclose(
            weights, compute_posterior(np.eye(2)[0], np.eye(2)[1], t, beta)[0]
        )
    return [name for name, is_wrong in zip(["x", "z_t"], has_wrong_weight, strict=True) if is_wrong]


def diagnose_wrong_weight(trial: Trial) -> Finding:
    """Return a diagnosis that names the term of the mean at fault, if exactly one is wrong.

    The formula can be miscopied in too many ways to list as mistakes.
    """
    if len(names := find_wrongly_weighted_inputs(trial)) != 1:
        return None
    return "one_weight_wrong", (
        f"In cd_mean, the weight of {names[0]} is wrong and the other weight is correct. "
        "Check each factor and square root of that term against equation 18.15."
    )


conditional = Exercise(
    worksheet,
    compute_posterior,
    equation="18.15",
    returns="cd_mean cd_std",
    placeholder=lambda *_: (0, 1),
    provided={"diffusion_kernel": diffusion_kernel},
    checks=[Close(cause=diagnose_wrong_weight)],
    hints=[
        "Compute alpha_t and alpha_{t-1} first. The mean is a weighted sum of z_t and x.",
        "The equation gives a variance, and the function returns a standard deviation.",
    ],
)


conditional.equivalent(
    "(1 - alpha_t), beta * (1 - alpha_t_minus_1)",
    because="the notebook's comment asks for the variance",
)


@conditional.cases
def generate_pair_cases(rng: Rng) -> Iterator[Case]:
    """Yield pairs of x and z_t. No case has t = 1, where the notebook discards the result."""
    yield Case(np.array([1.0, 0.0, -2.0]), np.array([0.0, 1.0, 0.5]), 2, 0.2)
    yield Case(*rng.normal(size=(2, 5)), 100, BETA)
    yield Case(*rng.normal(size=(2, 8)), int(rng.integers(3, 30)), rng.uniform(0.02, 0.1))


@conditional.variant
def compute_with_deviation_array(x: Array, z_t: Array, t: int, beta: float) -> Any:
    mean, deviation = compute_posterior(x, z_t, t, beta)
    return mean, np.full_like(mean, deviation)


@conditional.variant
def variance_returned(x: Array, z_t: Array, t: int, beta: float) -> Any:
    """You return the variance, as the notebook's comment says. But get_data_pairs multiplies the
    noise by cd_std, so return the standard deviation before you train the model."""
    mean, deviation = compute_posterior(x, z_t, t, beta)
    return mean, deviation**2


@conditional.mistake
def forward_deviation(x: Array, z_t: Array, t: int, beta: float) -> Any:
    """cd_std is the standard deviation of a forward step. When x is also known, the standard
    deviation of z_{t-1} is smaller."""
    return compute_posterior(x, z_t, t, beta)[0], np.sqrt(beta)


@conditional.mistake
def one_step_late(x: Array, z_t: Array, t: int, beta: float) -> Any:
    """This is the distribution for step t + 1. alpha_t has t factors, and alpha_{t-1} one fewer."""
    return compute_posterior(x, z_t, t + 1, beta)


@conditional.mistake
def one_step_early(x: Array, z_t: Array, t: int, beta: float) -> Any:
    """This is the distribution for step t - 1. alpha_t has t factors, and alpha_{t-1} one fewer."""
    return compute_posterior(x, z_t, t - 1, beta)


@conditional.mistake
def one_alpha_for_both(x: Array, z_t: Array, t: int, beta: float) -> Any:
    """alpha_t is used in place of alpha_{t-1}, which has one factor fewer."""
    alpha = (1 - beta) ** t
    return np.sqrt(1 - beta) * z_t + np.sqrt(alpha) * beta * x / (1 - alpha), np.sqrt(beta)


@conditional.mistake
def cumulative_alpha_on_z(x: Array, z_t: Array, t: int, beta: float) -> Any:
    """The weight of z_t has sqrt(alpha_t), which covers all t steps, but it needs the factor of one
    step. Some papers write alpha_t for 1 - beta, and the book does not."""
    return compute_posterior(x, z_t * np.sqrt(1 - beta) ** (t - 1), t, beta)


def predict_mean(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    return model[t - 1].predict(z)


sampler = SamplerExercise(
    worksheet,
    sample_from_means,
    [predict_mean],
    name="sample",
    equation="18.16",
    placeholder=0,
    hints=[
        "Fill row T first, then continue down to row 0.",
        "The list is zero-based, so the model that maps z_t to z_{t-1} is at index t - 1.",
    ],
)
sampler.add_step_mistake(step_left_at_zero)


@sampler.add_step_mistake
def prediction_added(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """The prediction is added to z_t. It is the new mean itself, not a change."""
    return z + model[t - 1].predict(z)


@sampler.add_step_mistake
def prediction_unused(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """Each row t - 1 starts as a copy of row t, so the models have no effect."""
    return z
