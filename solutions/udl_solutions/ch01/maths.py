"""Reference solutions for the mathematics of the appendices."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array


def affine_map(X: Array, beta: Array, Omega: Array) -> Array:
    """Several linear functions at once, in matrix form.

    X has shape (D_i, N), one input in each column. The offsets beta have shape (D_o, 1) and the
    slopes Omega (D_o, D_i). Return the outputs, shape (D_o, N).
    """
    outputs: Array = beta + Omega @ X
    return outputs


def log_sum_exp(z: Array) -> float:
    """The natural logarithm of a sum of exponentials, without overflow.

    z has shape (K,). Return log(sum_k exp(z_k)). It must stay accurate for entries such as 1000
    and -1000, whose exponentials overflow or underflow.
    """
    max_entry = z.max()
    return float(max_entry + np.log(np.exp(z - max_entry).sum()))


def central_differences(function: Callable[[Array], float], x: Array, step: float) -> Array:
    """Estimate a gradient by central differences.

    function takes an array like x, shape (D,), and returns a number. To estimate entry d, move x[d]
    by step in each direction, and compute the slope between those two points. Return shape (D,).
    """
    offsets = step * np.eye(len(x))
    return np.array(
        [(function(x + offset) - function(x - offset)) / (2 * step) for offset in offsets]
    )


def is_convex(x: Array, y: Array) -> bool:
    """Whether points lie on a convex curve.

    x and y have shape (N,), and x increases in unequal steps. Return True if no point lies above
    the straight line between any point on its left and any point on its right, and False otherwise.
    """
    slopes = np.diff(y) / np.diff(x)
    return bool(np.all(np.diff(slopes) >= 0))
