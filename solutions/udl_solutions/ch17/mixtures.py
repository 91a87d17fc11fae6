"""The mixture of Gaussians: a latent variable model whose latent variable is discrete."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch17.densities import normal


def gaussian_mixture_density(x: Array, weights: Array, means: Array, variances: Array) -> Array:
    """The density of a mixture of Gaussians in one dimension.

    weights, means and variances have shape (N,), one entry for each component. The weights are
    the prior over the components. Return the density at each entry of x, shape (I,).
    """
    return normal(x[:, None], means, variances) @ weights


def draw_from_mixture(n_sample: int, weights: Array, means: Array, variances: Array) -> Array:
    """Sample from a mixture of Gaussians by ancestral sampling.

    weights, means and variances have shape (N,), one entry for each component. For each sample,
    choose a component, with the weights as probabilities, and then draw a value from that
    component. Return n_sample independent samples, shape (n_sample,).
    """
    z = np.random.choice(len(weights), n_sample, p=weights)
    return np.random.normal(means[z], np.sqrt(variances[z]))
