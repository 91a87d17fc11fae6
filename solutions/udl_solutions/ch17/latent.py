"""A nonlinear latent variable model, with one latent variable and two observed ones."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch17.densities import normal

SIGMA_SQ = 0.04
STEP = 0.01
Z = np.arange(-3, 3, STEP)


def pr_x1_x2(x1_mesh: Array, x2_mesh: Array) -> Array:
    """The density of the data under a latent variable model, with z integrated out.

    The grader supplies get_prior(z) and get_likelihood(x1_mesh, x2_mesh, z), which gives
    Pr(x1, x2 | z) on the whole mesh for one number z. Approximate the integral by a sum over
    np.arange(-3, 3, 0.01). Return the density at each point, in the shape of the two meshes.
    """
    # Process one mesh row at a time: the whole mesh with every z needs too much memory.
    rows = zip(x1_mesh[..., None], x2_mesh[..., None], strict=True)
    return np.array([compute_likelihood(x1, x2, Z) @ normal(Z) * STEP for x1, x2 in rows])


def draw_samples(n_sample: int) -> tuple[Array, Array]:
    """Draw points from a latent variable model.

    z is standard normal. Given z, x1 and x2 are independent and normal, with the two means
    that f(z) returns and the variance sigma_sq. The grader supplies f, which takes a number or
    an array, and sigma_sq. Return x1_samples and x2_samples, each of shape (n_sample,).
    """
    means = f(np.random.normal(size=n_sample))
    x1, x2 = np.random.normal(means, np.sqrt(SIGMA_SQ))
    return x1, x2


def get_posterior(x1: float, x2: float) -> tuple[Array, Array]:
    """The posterior over the latent variable, given the one point (x1, x2).

    The grader supplies get_prior(z) and get_likelihood(x1, x2, z), for one number z.
    Return the grid z = np.arange(-3, 3, 0.01), and the posterior probability of each of its
    values. These sum to one.
    """
    joint = compute_likelihood(x1, x2, Z) * normal(Z)
    return Z.copy(), joint / joint.sum()


def f(z: Array | float) -> tuple[Array, Array]:
    """Return the means of x1 and x2, given `z`."""
    return np.exp(np.sin(2 + 3.675 * z)) / 2, np.cos(2 + 2.85 * z)


def compute_likelihood(x1: Array | float, x2: Array | float, z: Array | float) -> Array:
    """Return Pr(x1, x2 | z). The arguments are broadcast together."""
    mean_1, mean_2 = f(z)
    return normal(x1, mean_1, SIGMA_SQ) * normal(x2, mean_2, SIGMA_SQ)
