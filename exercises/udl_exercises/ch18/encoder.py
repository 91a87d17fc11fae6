"""Notebook 18.1: one diffusion step, and the diffusion kernel."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch18.noise import BETA, add_noise_mistakes, require_noise, sample_normal_noise
from udl_grader import Case, Either, Exercise, Property, Rng, Worksheet, declare_kind, require
from udl_solutions import Array
from udl_solutions.ch18 import encoder as ref

worksheet = Worksheet(
    "18.1",
    "Diffusion encoder",
    chapter="ch18",
    not_graded="Looking at the kernels of other values of x.",
)


def require_independent_noise(results: list[Array], z: Array, beta: float) -> None:
    """Raise `Wrong` unless two calls add different normal noise with variance `beta`."""
    first_noise, second_noise = (z_t - np.sqrt(1 - beta) * z for z_t in results)
    require_noise(first_noise, np.sqrt(beta), "The differences from sqrt(1 - beta_t) * z_t_minus_1")
    require(
        not np.allclose(first_noise, second_noise),
        "Two calls added the same noise. Expected new noise in each call.",
        "same_noise_each_step",
    )


def generate_notebook_beta_cases(rng: Rng) -> list[Case]:
    """Return a case with the only beta that the notebook uses.

    That beta is small, so the latent values are large enough to reveal a wrong scale factor.
    """
    return [Case(rng.normal(30, 20, 10000), BETA)]


step_check = Either(
    Property(require_independent_noise, squeeze=True, times=2),
    Property(require_independent_noise, generate_notebook_beta_cases, squeeze=True, times=2),
    f"The function works only for beta_t = {BETA}. Use the parameter beta_t, not the global beta.",
)
step = Exercise(
    worksheet,
    ref.diffuse_one_step,
    equation="18.1",
    placeholder=0,
    checks=[declare_kind(Property.kind)(step_check)],
    hints=[
        "Scale down the previous value, and add a small amount of noise.",
        "np.random.normal(size=...) has variance 1. Multiplying it by s gives variance s ** 2.",
    ],
)
step.equivalent("z_t_minus_1 - np.sqrt", because="normal noise is symmetric")
add_noise_mistakes(
    step,
    lambda sample_noise: (
        lambda z, beta: np.sqrt(1 - beta) * z + sample_noise(len(z), np.sqrt(beta))
    ),
)


@step.cases
def generate_latent_cases(rng: Rng) -> Iterator[Case]:
    """Yield latent values whose mean is far from zero.

    A wrong scale factor then shifts the mean, and cannot be confused with wrong noise.
    """
    yield Case(np.linspace(2, 6, 5001), 0.09)
    yield Case(rng.normal(-3, 2, 10000), rng.uniform(0.6, 0.8))
    yield Case(rng.normal(3, 2, 10000), BETA)


@step.mistake
def neither_root(z: Array, beta: float) -> Any:
    """The two parts are weighted by 1 - beta_t and beta_t. Those are fractions of the variance."""
    return (1 - beta) * z + sample_normal_noise(len(z), beta)


@step.mistake
def shrunk_without_root(z: Array, beta: float) -> Any:
    """The previous value is scaled by 1 - beta_t. That is the factor for its variance."""
    return (1 - beta) * z + sample_normal_noise(len(z), np.sqrt(beta))


@step.mistake
def not_shrunk(z: Array, beta: float) -> Any:
    """The previous value is not scaled down, so the variance would grow without limit."""
    return z + sample_normal_noise(len(z), np.sqrt(beta))


@step.mistake
def weights_swapped(z: Array, beta: float) -> Array:
    """The weights of the previous value and of the noise are swapped."""
    return ref.diffuse_one_step(z, 1 - beta)


@step.mistake
def same_noise_each_step(z: Array, beta: float) -> Any:
    """Every step would add the same noise, as when a seed is set inside the function."""
    return np.random.default_rng(0).normal(np.sqrt(1 - beta) * z, np.sqrt(beta))


kernel = Exercise(
    worksheet,
    ref.diffusion_kernel,
    equation="18.8",
    returns="dk_mean dk_std",
    placeholder=lambda *_: (0.0, 1.0),
    hints=[
        "Each of the t steps keeps a fraction 1 - beta of the variance.",
        "The equation gives a variance, and the function returns a standard deviation.",
    ],
)


@kernel.cases
def generate_kernel_cases(rng: Rng) -> Iterator[Case]:
    yield Case(-2, 2, 0.2)
    yield Case(1.5, 1, BETA)
    yield Case(rng.uniform(0.5, 3), 100, BETA)
    yield Case(rng.uniform(-3, -0.5), int(rng.integers(3, 40)), rng.uniform(0.01, 0.1))


@kernel.mistake
def variance_returned(x: float, t: int, beta: float) -> Any:
    """dk_std is the variance. It should be the standard deviation."""
    mean, deviation = ref.diffusion_kernel(x, t, beta)
    return mean, deviation**2


@kernel.mistake
def one_step_only(x: float, t: int, beta: float) -> Any:
    """This is the distribution after one step, for every t. alpha_t accumulates t steps."""
    return ref.diffusion_kernel(x, 1, beta)


@kernel.mistake
def one_step_short(x: float, t: int, beta: float) -> Any:
    """This is the distribution after t - 1 steps. alpha_t has t factors."""
    return ref.diffusion_kernel(x, t - 1, beta)


@kernel.mistake
def one_step_over(x: float, t: int, beta: float) -> Any:
    """This is the distribution after t + 1 steps. alpha_t has t factors."""
    return ref.diffusion_kernel(x, t + 1, beta)


@kernel.mistake
def mean_without_root(x: float, t: int, beta: float) -> Any:
    """The mean is x scaled by alpha_t. That is the factor for the variance, not for the value."""
    return (1 - beta) ** t * x, ref.diffusion_kernel(x, t, beta)[1]


@kernel.mistake
def no_roots(x: float, t: int, beta: float) -> Any:
    """Both square roots are missing: alpha_t and 1 - alpha_t are fractions of the variance."""
    return (1 - beta) ** t * x, 1 - (1 - beta) ** t


@kernel.mistake
def variances_added(x: float, t: int, beta: float) -> Any:
    """The variance is t * beta, but each step also scales down the noise of the previous steps."""
    return ref.diffusion_kernel(x, t, beta)[0], np.sqrt(t * beta)


@kernel.mistake
def shrunk_once(x: float, t: int, beta: float) -> Any:
    """x is scaled down only once, and the variances of t steps are added. Every step scales down
    both x and the accumulated noise, which alpha_t accounts for."""
    return np.sqrt(1 - beta) * x, np.sqrt(t * beta)


@kernel.mistake
def alpha_from_beta(x: float, t: int, beta: float) -> Any:
    """alpha_t is computed as a power of beta, the fraction of the variance that a step replaces. It
    should be a power of the fraction that a step keeps."""
    return ref.diffusion_kernel(x, t, 1 - beta)
