"""Exercises on the mixture of Gaussians."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.samplers import check_sampler_distribution
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch17 import mixtures as ref
from udl_solutions.ch17.densities import normal

TWO_COMPONENTS = np.array([0.25, 0.75]), np.array([-1.0, 2.0]), np.array([0.25, 4.0])

worksheet = Worksheet("17.mixtures", "Mixtures of Gaussians", chapter="ch17")


def generate_three_components(rng: Rng) -> list[Array]:
    """Return the weights, means and variances of a random mixture of three components.

    The weights and variances all differ, and no variance is close to its own square root.
    """
    order = rng.permutation(3)
    means = np.array([-4, 0, 5]) + rng.uniform(-0.5, 0.5, 3)
    return [np.array([0.15, 0.6, 0.25])[order], means[order], np.array([0.3, 0.06, 5])[order]]


def create_equal_weights(weights: Array) -> Array:
    return np.full(len(weights), 1 / len(weights))


density = Exercise(
    worksheet,
    ref.gaussian_mixture_density,
    equation="17.4",
    hints=[
        "Summing over the components marginalizes the discrete latent variable.",
        "A normal density is exp(-(x - mean)^2 / (2 variance)) / sqrt(2 pi variance).",
    ],
)


@density.cases
def generate_density_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([-1.0, 0.0, 2.0]), *TWO_COMPONENTS)
    yield Case(rng.uniform(-5, 6, 7), *generate_three_components(rng))


@density.mistake
def variance_as_deviation(x: Array, weights: Array, means: Array, variances: Array) -> Array:
    """You use the variances as standard deviations."""
    return ref.gaussian_mixture_density(x, weights, means, variances**2)


@density.mistake
def weights_ignored(x: Array, weights: Array, means: Array, variances: Array) -> Array:
    """Your components have equal weights. Multiply each component by its entry of weights."""
    return ref.gaussian_mixture_density(x, create_equal_weights(weights), means, variances)


@density.mistake
def components_not_normalized(x: Array, weights: Array, means: Array, variances: Array) -> Array:
    """The maximum of each of your components equals its weight. Normalize each component to area
    one, so that a wider component is lower."""
    return ref.gaussian_mixture_density(x, weights / normal(0, 0, variances), means, variances)


sampling = Exercise(
    worksheet,
    ref.draw_from_mixture,
    lambda rng: [Case(3, *TWO_COMPONENTS), Case(6000, *generate_three_components(rng))],
    equation="17.3",
    checks=[check_sampler_distribution],
    hints=[
        "np.random.choice takes the probabilities as p. Choose a component separately for each "
        "sample.",
        "np.random.normal takes standard deviations, and these may be an array.",
    ],
)


@sampling.mistake
def drawn_with_variances(n_sample: int, weights: Array, means: Array, variances: Array) -> Array:
    """Your samples have the variances as their standard deviations."""
    return ref.draw_from_mixture(n_sample, weights, means, variances**2)


@sampling.mistake
def picked_evenly(n_sample: int, weights: Array, means: Array, variances: Array) -> Array:
    """Each component is chosen equally often. The weights are the probabilities of the
    components."""
    return ref.draw_from_mixture(n_sample, create_equal_weights(weights), means, variances)


@sampling.mistake
def components_averaged(n_sample: int, weights: Array, means: Array, variances: Array) -> Any:
    """Your samples have a single mode, as a weighted average of the components does. Each sample
    should come from only one component."""
    return np.random.normal(means, np.sqrt(variances), (n_sample, len(means))) @ weights


@sampling.mistake
def means_only(n_sample: int, weights: Array, means: Array, variances: Array) -> Array:
    """Every sample is exactly a component's mean. The second step, sampling from the normal
    distribution, is missing."""
    return np.random.choice(means, n_sample, p=weights)
