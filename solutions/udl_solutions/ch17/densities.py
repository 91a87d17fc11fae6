"""The normal density, on which every model of the chapter is based."""

import numpy as np
from numpy.typing import ArrayLike

from udl_solutions import Array


def compute_log_normal_density(x: ArrayLike, mean: ArrayLike = 0, variance: ArrayLike = 1) -> Array:
    """Return the log of the normal density at `x`, elementwise."""
    twice_variance = np.multiply(2, variance)
    log_density: Array = (
        -(np.subtract(x, mean) ** 2) / twice_variance - np.log(np.pi * twice_variance) / 2
    )
    return log_density


def normal(x: ArrayLike, mean: ArrayLike = 0, variance: ArrayLike = 1) -> Array:
    """Return the normal density at `x`, elementwise."""
    density: Array = np.exp(compute_log_normal_density(x, mean, variance))
    return density
