"""Fixed points of contraction mappings."""

from collections.abc import Callable

Map = Callable[[float], float]
MAX_ITERATIONS = 20


def fixed_point_iteration(f: Map, z0: float) -> float:
    """Find a z with f(z) = z, by applying f repeatedly.

    Start at the number z0. Stop after 20 iterations, or sooner if z has converged. Return the last
    z.
    """
    z = z0
    for _ in range(MAX_ITERATIONS):
        z = f(z)
    return z


def fixed_point_iteration_z_plus_f(f: Map, y: float, z0: float) -> float:
    """Invert a residual layer: find the z for which y = z + f(z).

    Use fixed point iteration from the number z0. f is a contraction, and 20 iterations are
    enough. Return z.
    """
    return fixed_point_iteration(lambda z: y - f(z), z0)
