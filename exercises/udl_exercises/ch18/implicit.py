"""Notebook 18.4: the denoising diffusion implicit model."""

from typing import Any

import numpy as np

from udl_exercises.ch18.noise import BETA
from udl_exercises.ch18.reparameterized import compute_denoised_mean
from udl_exercises.ch18.sampling import Models, SamplerExercise, create_sampler, step_left_at_zero
from udl_grader import Worksheet
from udl_solutions import Array
from udl_solutions.ch18.samplers import sample_ddim
from udl_solutions.ch18.schedules import undo_diffusion

worksheet = Worksheet("18.4", "Families of diffusion models", chapter="ch18")


def estimate_step_terms(
    model: Models, z: Array, t: int, step_offset: int = 1
) -> tuple[Array, Array, float]:
    """Return the estimates of x and of the noise, and the alpha of row t - 1."""
    g, alpha = model[t - 1].predict(z), (1 - BETA) ** (t + step_offset)
    return undo_diffusion(z, g, alpha), g, (1 - BETA) ** (t + step_offset - 1)


def compute_implicit_mean(
    model: Models, z: Array, t: int, sigma_t: float, step_offset: int = 1
) -> Any:
    """Return the mean of z_{t-1}, where the alpha of z_t has t + step_offset factors."""
    x, g, alpha = estimate_step_terms(model, z, t, step_offset)
    return np.sqrt(alpha) * x + np.sqrt(max(1 - alpha - sigma_t**2, 0)) * g


def compute_mean_with_book_alphas(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    return compute_implicit_mean(model, z, t, sigma_t, step_offset=0)


def compute_mean_without_final_sigma(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    return compute_implicit_mean(model, z, t, sigma_t if t > 1 else 0.0)


ddim = SamplerExercise(
    worksheet,
    sample_ddim,
    [compute_implicit_mean, compute_mean_with_book_alphas, compute_mean_without_final_sigma],
    is_sigma_fixed=False,
    placeholder=create_sampler(step_left_at_zero),
    hints=[
        "Estimate x by removing all the predicted noise from z_t.",
        "Then diffuse that estimate to step t - 1, partly with the predicted noise and partly with "
        "new noise.",
    ],
)


@ddim.add_step_mistake
def sigma_left_out_of_root(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """The weight of the predicted noise does not depend on sigma_t. The new noise contributes
    sigma_t ** 2 to the variance, so the predicted noise must contribute that much less."""
    return compute_implicit_mean(model, z, t, 0)


@ddim.add_step_mistake
def sigma_not_squared(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """sigma_t is not squared under the square root, whose argument is then negative unless sigma_t
    is very small."""
    x, g, alpha = estimate_step_terms(model, z, t)
    return np.sqrt(alpha) * x + np.sqrt(1 - alpha - sigma_t) * g


@ddim.add_step_mistake
def sigma_added_in_root(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """sigma_t ** 2 is added under the square root. With more new noise, less of the predicted noise
    should be added back."""
    x, g, alpha = estimate_step_terms(model, z, t)
    return np.sqrt(alpha) * x + np.sqrt(1 - alpha + sigma_t**2) * g


@ddim.add_step_mistake
def noise_not_put_back(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """Each row is only the scaled estimate of x. The term that adds back the predicted noise is
    missing, or is on a line that is not part of the sum."""
    x, _, alpha = estimate_step_terms(model, z, t)
    return np.sqrt(alpha) * x


@ddim.add_step_mistake
def noise_weight_without_root(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """The predicted noise is added back with its variance as the weight. A square root is
    missing."""
    x, g, alpha = estimate_step_terms(model, z, t)
    return np.sqrt(alpha) * x + (1 - alpha - sigma_t**2) * g


@ddim.add_step_mistake
def noise_put_back_for_step_t(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """The noise that is added back is as large as the noise in z_t. The last square root needs the
    alpha of step t - 1."""
    x, g, alpha = estimate_step_terms(model, z, t)
    return np.sqrt(alpha) * x + np.sqrt(1 - alpha * (1 - BETA) - sigma_t**2) * g


@ddim.add_step_mistake
def noise_taken_for_mean(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """The prediction is used as the next row. This model predicts the noise in z_t."""
    return model[t - 1].predict(z)


@ddim.add_step_mistake
def ordinary_step(model: Models, z: Array, t: int, sigma_t: float) -> Any:
    """This is the step of notebook 18.3. The implicit model computes an estimate of x first."""
    return compute_denoised_mean(model, z, t, sigma_t, step_offset=1)
