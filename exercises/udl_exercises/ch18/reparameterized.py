"""Notebook 18.3: the reparameterized model.

The notebook's training loop counts steps from 0, so alpha may have t or t + 1 factors.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from udl_exercises.ch18.noise import (
    BETA,
    ROUNDING_TOLERANCE,
    Function,
    NoiseSampler,
    add_noise_mistakes,
    require_noise,
    sample_normal_noise,
    shared_noise,
    uniform_noise,
)
from udl_exercises.ch18.sampling import Models, SamplerExercise, step_left_at_zero
from udl_grader import Case, Exercise, Property, Rng, Worksheet, require
from udl_solutions import Array
from udl_solutions.ch18.encoder import diffusion_kernel, get_data_pairs
from udl_solutions.ch18.samplers import sample_from_noise

worksheet = Worksheet("18.3", "Reparameterized model", chapter="ch18")


def diffuse_with_noise(x: Array, epsilon: Array, t: int, beta: float) -> Array:
    """Return z_t for the data `x` and the standard normal noise `epsilon`."""
    mean, deviation = diffusion_kernel(x, t, beta)
    return mean + deviation * epsilon


def require_training_pair(pair: list[Array], x: Array, t: int, beta: float) -> None:
    """Raise `Wrong` unless epsilon is standard normal and z_t is computed from it."""
    z_t, epsilon = pair
    require_noise(epsilon, 1, "The entries of epsilon")
    accepted = (diffuse_with_noise(x, epsilon, step_count, beta) for step_count in (t, t + 1))
    expected = min(accepted, key=lambda candidate: np.abs(z_t - candidate).max())
    worst_index = np.abs(z_t - expected).argmax()
    require(
        abs(z_t[worst_index] - expected[worst_index]) <= ROUNDING_TOLERANCE,
        f"For x = {x[worst_index]:.6g} and epsilon = {epsilon[worst_index]:.6g}, "
        f"z_t is {z_t[worst_index]:.6g}, expected {expected[worst_index]:.6g}.",
    )


def create_pair_function(sample_noise: NoiseSampler) -> Function:
    """Return a version of `get_data_pairs` that takes epsilon from `sample_noise`."""

    def get_pairs(x: Array, t: int, beta: float) -> tuple[Array, Array]:
        epsilon = sample_noise(len(x), 1) * np.ones_like(x)
        return diffuse_with_noise(x, epsilon, t, beta), epsilon

    return get_pairs


pairs = Exercise(
    worksheet,
    get_data_pairs,
    equation="18.7",
    returns="z_t epsilon",
    placeholder=1,
    checks=[Property(require_training_pair, squeeze=True)],
    hints=[
        "The diffusion kernel gives z_t directly, without a loop.",
        "Draw epsilon once. The model must learn to predict the same noise that was added to z_t.",
    ],
)
add_noise_mistakes(pairs, create_pair_function, [shared_noise, uniform_noise])


@pairs.cases
def generate_example_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.linspace(-2, 2, 5001), 3, 0.2)
    yield Case(rng.normal(size=10000), int(rng.integers(20, 100)), BETA)
    yield Case(rng.normal(size=7), 0, BETA)


@pairs.variant
def get_pairs_with_zero_based_step(x: Array, t: int, beta: float) -> Any:
    return get_data_pairs(x, t + 1, beta)


@pairs.mistake
def one_step_only(x: Array, t: int, beta: float) -> Any:
    """z_t is the result of one step from x, for every t. alpha_t accumulates t steps."""
    return get_data_pairs(x, 1, beta)


@pairs.mistake
def other_noise_returned(x: Array, t: int, beta: float) -> Any:
    """The epsilon that is returned is not the one in z_t, so no model could predict it."""
    return get_data_pairs(x, t, beta)[0], sample_normal_noise(len(x), 1)


@pairs.mistake
def other_noise_used(x: Array, t: int, beta: float) -> Any:
    """z_t is computed with a second noise sample, not with the epsilon that is returned."""
    epsilon = sample_normal_noise(len(x), 1)
    return get_data_pairs(x, t, beta)[0], epsilon


@pairs.mistake
def scaled_noise_returned(x: Array, t: int, beta: float) -> Any:
    """epsilon is returned multiplied by its weight in z_t. The target is the standard normal sample
    itself."""
    z_t, epsilon = get_data_pairs(x, t, beta)
    return z_t, epsilon * diffusion_kernel(x, t, beta)[1]


@pairs.mistake
def noise_weight_without_root(x: Array, t: int, beta: float) -> Any:
    """The noise is weighted by 1 - alpha_t, which is the variance that it should have."""
    (mean, deviation), epsilon = diffusion_kernel(x, t, beta), sample_normal_noise(len(x), 1)
    return mean + deviation**2 * epsilon, epsilon


@pairs.mistake
def no_roots(x: Array, t: int, beta: float) -> Any:
    """Both square roots are missing: alpha_t and 1 - alpha_t are fractions of the variance."""
    alpha, epsilon = (1 - beta) ** t, sample_normal_noise(len(x), 1)
    return alpha * x + (1 - alpha) * epsilon, epsilon


def predict_noise_and_deviation(
    model: Models, z: Array, t: int, step_offset: int = 0
) -> tuple[Array, float]:
    """Return the predicted noise and sqrt(1 - alpha), where alpha has t + step_offset factors."""
    return model[t - 1].predict(z), np.sqrt(1 - (1 - BETA) ** (t + step_offset))


def compute_denoised_mean(
    model: Models, z: Array, t: int, sigma_t: float, step_offset: int = 0
) -> Any:
    """Return the mean of z_{t-1}, where alpha has t + step_offset factors."""
    g, deviation = predict_noise_and_deviation(model, z, t, step_offset)
    return (z - BETA * g / deviation) / np.sqrt(1 - BETA)


sampler = SamplerExercise(
    worksheet,
    sample_from_noise,
    [compute_denoised_mean, partial(compute_denoised_mean, step_offset=1)],
    name="sample",
    equation="18.35",
    placeholder=0,
    hints=[
        "The model gives an estimate of the noise in z_t, not the next row.",
        "Subtract a small multiple of that estimate, then undo the scaling of one forward step.",
    ],
)
sampler.add_step_mistake(step_left_at_zero)


@sampler.add_step_mistake
def noise_taken_for_mean(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """The prediction is used as the next row. This model predicts the noise in z_t, and the mean of
    z_{t-1} must be computed from that prediction."""
    return model[t - 1].predict(z)


@sampler.add_step_mistake
def noise_subtracted_as_it_is(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """The predicted noise is subtracted from z_t without weights. One step removes only a small
    part of it."""
    return z - model[t - 1].predict(z)


@sampler.add_step_mistake
def all_noise_removed(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """Each step removes the noise of all t steps, sqrt(1 - alpha_t) times the prediction. It should
    remove only the part for one step."""
    g, deviation = predict_noise_and_deviation(model, z, t)
    return (z - deviation * g) / np.sqrt(1 - BETA)


@sampler.add_step_mistake
def straight_to_the_data(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """Each row is the estimate of x from equation 18.31. It should go back one step only."""
    g, deviation = predict_noise_and_deviation(model, z, t)
    return (z - deviation * g) / np.sqrt(1 - deviation**2)


@sampler.add_step_mistake
def divided_by_cumulative_alpha(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """Each step divides by sqrt(alpha_t), which undoes the scaling of all t steps, not of one. Some
    papers write alpha_t for 1 - beta, and the book does not."""
    return compute_denoised_mean(model, z, t, sigma_t) / np.sqrt(1 - BETA) ** (t - 1)


@sampler.add_step_mistake
def alpha_of_one_step(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """alpha_t is 1 - beta at every step. It should accumulate t steps."""
    return compute_denoised_mean(model, z, t, sigma_t, step_offset=1 - t)


@sampler.add_step_mistake
def alpha_one_step_short(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """alpha_t has only t - 1 factors, so it is 1 on the last step, which then divides by zero."""
    return compute_denoised_mean(model, z, t, sigma_t, step_offset=-1)


@sampler.add_step_mistake
def noise_term_not_rescaled(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """Only z_t is divided by sqrt(1 - beta). The term with the prediction must be divided by it
    too."""
    g, deviation = predict_noise_and_deviation(model, z, t)
    return z / np.sqrt(1 - BETA) - BETA * g / deviation


@sampler.add_step_mistake
def noise_term_multiplied(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """The term with the prediction is multiplied by sqrt(1 - beta), but it should be divided by it.
    Check the parentheses around its denominator."""
    g, deviation = predict_noise_and_deviation(model, z, t)
    return z / np.sqrt(1 - BETA) - BETA * g / deviation * np.sqrt(1 - BETA)


@sampler.add_step_mistake
def predicted_noise_added(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """The predicted noise is added to z_t. A reverse step subtracts it."""
    return 2 * z / np.sqrt(1 - BETA) - compute_denoised_mean(model, z, t, sigma_t)
