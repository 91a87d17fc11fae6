"""A flow in one dimension: its density, and how to draw from it."""

import numpy as np

from udl_solutions import Activation, Array


def pr_x(z: Array, pr_z: Array, f: Activation, df_dz: Activation) -> tuple[Array, Array]:
    """The density of x = f(z), where z is standard normal.

    z is a fine grid of shape (N,), and pr_z is the base density on it. The function f is
    increasing, and df_dz gives its slope. Both work on whole arrays. Return x and pr_x, each of
    shape (N,): f applied to the grid, and the density at those points.
    """
    return f(z), pr_z / np.abs(df_dz(z))


def x_samples(n_sample: int, f: Activation) -> Array:
    """Draw from the flow x = f(z), whose base density is the standard normal.

    The function f works on whole arrays. Return n_sample independent samples, shape (n_sample,).
    """
    return f(np.random.normal(size=n_sample))
