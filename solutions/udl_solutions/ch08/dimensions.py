"""Notebook 8.4: high-dimensional spaces."""

import math

import numpy as np

from udl_solutions import Array


def distance_ratio(x: Array) -> float:
    """The largest distance between two points, divided by the smallest.

    x has shape (D, N), with a point in each column. Use Euclidean distances, and do not pair a
    point with itself.
    """
    first, second = np.triu_indices(x.shape[1], k=1)
    distances = np.linalg.norm(x[:, first] - x[:, second], axis=0)
    return float(distances.max() / distances.min())


def volume_of_hypersphere(diameter: float, dimensions: int) -> float:
    """The volume of a hypersphere with this diameter.

    With radius r in D dimensions, it is r^D pi^(D/2) / Gamma(D/2 + 1). Gamma is math.gamma or
    scipy.special.gamma. Return a number.
    """
    half = dimensions / 2
    return float((diameter / 2) ** dimensions * math.pi**half / math.gamma(half + 1))


def get_prop_of_volume_in_outer_1_percent(dimension: int) -> float:
    """The proportion of a hypersphere's volume that lies in the outer 1% of its radius.

    Return a number between 0 and 1.
    """
    return 1 - 0.99**dimension
