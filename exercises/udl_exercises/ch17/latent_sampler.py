"""Notebook 17.1: sampling from the latent variable model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from udl_exercises.shared.samplers import read_samples, require_reference_distribution
from udl_grader import Case, Exercise, Rng, Trial, Worksheet, Wrong, declare_kind, require
from udl_solutions import Array
from udl_solutions.ch17 import latent as ref
from udl_solutions.ch17.densities import normal
from udl_solutions.ch17.latent import SIGMA_SQ, STEP, f

SMALL_SAMPLE_COUNT, LARGE_SAMPLE_COUNT = 300, 8000


def add_sampler_exercise(worksheet: Worksheet, requires: Sequence[str]) -> None:
    """Add the exercise `draw_samples` to `worksheet`, with its variant and mistakes."""
    exercise = Exercise(
        worksheet,
        ref.draw_samples,
        lambda rng: [Case(3)],
        equation="17.6",
        returns="x1_samples x2_samples",
        placeholder=lambda n_sample: (0, 0),
        requires=requires,
        checks=[check_model_samples],
        hints=[
            "Each point takes two steps: draw its z, and then draw x1 and x2 given that z.",
            "f(z) is only the mean of the distribution in the second step.",
            "np.random.normal takes a standard deviation, and sigma_sq is a variance.",
        ],
    )
    exercise.variant(sample_with_sine_mean)
    for mistake in (
        no_noise,
        variance_as_deviation,
        unit_noise,
        shared_noise,
        separate_latents,
        uniform_over_the_grid,
        uniform_from_zero_to_one,
        density_as_latent,
        one_latent_for_all,
    ):
        exercise.mistake(mistake)


@declare_kind("follow_the_model")
def check_model_samples(trial: Trial) -> None:
    """Raise `Wrong` unless the samples have the model's distribution.

    An answer that selects each point from the whole mesh is correct but slow, so it is checked on a
    small sample. So is any other answer that runs out of time or memory on the large sample.
    """
    first_samples, second_samples = (
        read_samples(trial, call.value, call.case.args[0]) for call in trial.results(times=2)
    )
    small_call = next(trial.results(lambda rng: [Case(SMALL_SAMPLE_COUNT)]))
    mesh_coordinates = first_samples / STEP
    is_on_mesh = np.allclose(mesh_coordinates, mesh_coordinates.round(), rtol=0, atol=1e-6)
    if is_on_mesh or not can_draw_large_sample(trial):
        trial.current = call = small_call
    else:
        call = next(trial.results(generate_large_cases))
    samples = read_samples(trial, call.value, call.case.args[0])
    require(
        not is_on_mean_curve(samples),
        "The samples lie on the curve f(z). Expected normal noise around it.",
        mistake="no_noise",
    )
    require_reference_distribution(trial, samples)
    if np.array_equal(first_samples, second_samples):
        trial.remark("The function sets its own seed, so every call returns the same samples.")


def generate_large_cases(rng: Rng) -> list[Case]:
    """Return a case with far more samples than the notebook draws."""
    return [Case(LARGE_SAMPLE_COUNT)]


def can_draw_large_sample(trial: Trial) -> bool:
    """Return whether the answer stays within the time and memory limits on the large case."""
    with trial.checkpoint():
        try:
            next(trial.results(generate_large_cases))
        except Wrong:
            fault = trial.current and trial.current.outcome.fault
            # A fault without an exception type means that the sandbox stopped the answer.
            return not (fault and fault.kind in ("", "MemoryError"))
    return True


def is_on_mean_curve(samples: Array) -> bool:
    """Return whether the first 50 samples lie on the curve f(z), to within the mesh step.

    The result does not depend on the distribution of z.
    """
    curve = np.array(f(np.arange(-5, 5, 0.002)))
    return all(np.hypot(*(curve - point[:, None])).min() < 1.5 * STEP for point in samples.T[:50])


def sample_noise(n_sample: int, deviation: float = SIGMA_SQ**0.5) -> Array:
    """Return normal noise for x1 and x2, shape (2, n_sample)."""
    return np.random.normal(0, deviation, (2, n_sample))


def sample_means(n_sample: int) -> Array:
    """Return f(z) for samples z from the prior, shape (2, n_sample)."""
    return np.array(f(np.random.normal(size=n_sample)))


def sample_with_sine_mean(n_sample: int) -> Any:
    """The notebook's equation gives the mean of x2 as a sine, but its function f uses a cosine.
    Call f, so that your samples match the heat map."""
    z = np.random.normal(size=n_sample)
    return tuple(sample_noise(n_sample) + np.array([f(z)[0], np.sin(2 + 2.85 * z)]))


def no_noise(n_sample: int) -> Any:
    """Your points lie on the curve f(z). That is only the mean of Pr(x1, x2 | z), and
    each point is drawn from a normal distribution around it."""
    return tuple(sample_means(n_sample))


def variance_as_deviation(n_sample: int) -> Any:
    """Your noise has the standard deviation sigma_sq. sigma_sq should be its variance."""
    return tuple(sample_means(n_sample) + sample_noise(n_sample, SIGMA_SQ))


def unit_noise(n_sample: int) -> Any:
    """Your noise has a variance of one. It should have the variance sigma_sq."""
    return tuple(sample_means(n_sample) + sample_noise(n_sample, 1))


def shared_noise(n_sample: int) -> Any:
    """x1 and x2 get the same noise. Given z they are independent, so each needs its own noise."""
    return tuple(sample_means(n_sample) + sample_noise(n_sample)[0])


def separate_latents(n_sample: int) -> Any:
    """x1 and x2 each have the correct marginal distribution, but they are independent. Both should
    come from the same z."""
    return ref.draw_samples(n_sample)[0], ref.draw_samples(n_sample)[1]


def uniform_over_the_grid(n_sample: int) -> Any:
    """Every z from -3 to 3 is equally likely in your samples. The prior is the standard normal."""
    return tuple(f(np.random.uniform(-3, 3, n_sample)) + sample_noise(n_sample))


def uniform_from_zero_to_one(n_sample: int) -> Any:
    """Your z is uniform between 0 and 1. The prior is the standard normal."""
    return tuple(f(np.random.random(n_sample)) + sample_noise(n_sample))


def density_as_latent(n_sample: int) -> Any:
    """Your z is the prior's density at a sample. z should be the sample itself."""
    return tuple(f(normal(np.random.normal(size=n_sample))) + sample_noise(n_sample))


def one_latent_for_all(n_sample: int) -> Any:
    """All your points lie around one point of the curve. Each sample needs its own z."""
    return tuple(sample_means(1) + sample_noise(n_sample))
