"""Random inputs that several chapters use."""

import itertools
from collections.abc import Sequence

from udl_grader import Rng
from udl_solutions import Array


def draw_coefficients(rng: Rng, *shape: int) -> Array:
    """Return random values of either sign that are far from zero.

    An omitted term then always changes the result.
    """
    values = rng.uniform(-1.7, 1.7, shape)
    values[values > 0] += 0.6
    return values - 0.3


def draw_scalars(rng: Rng, count: int) -> list[float]:
    """Return `count` values from `draw_coefficients`, as Python floats."""
    return list(draw_coefficients(rng, count).tolist())


def draw_network(rng: Rng, widths: Sequence[int]) -> tuple[list[Array], list[Array]]:
    """Return random (biases, weights) for a network whose layers have these `widths`."""
    layers = list(itertools.pairwise(widths))
    betas = [draw_coefficients(rng, n_out, 1) / 2 for _, n_out in layers]
    return betas, [draw_coefficients(rng, n_out, n_in) for n_in, n_out in layers]
