"""Layers that can be inverted, and whose Jacobians have cheap determinants."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array

Network = Callable[[Array], Array]


def lu_linear_flow(
    h: Array, beta: Array, P: Array, L: Array, U: Array, d: Array
) -> tuple[Array, float]:
    """A linear flow beta + Omega h, whose matrix is stored as Omega = P L (U + D).

    h has shape (n, I), one example in each column, and beta has shape (n, 1). P, L and U have shape
    (n, n). P is a permutation, L is lower triangular with ones on its diagonal, and U is upper
    triangular with zeros on its diagonal. D is diagonal, with the entries d, shape (n,). Return the
    output, shape (n, I), and the log of the absolute determinant of Omega, one number. Compute it
    from the factors, without np.linalg.det or np.linalg.slogdet.
    """
    return beta + P @ L @ (U + np.diag(d)) @ h, np.log(np.abs(d)).sum()


def affine_coupling(h: Array, log_scale: Network, shift: Network) -> tuple[Array, Array]:
    """A coupling layer that scales and shifts the second half of its input.

    h has shape (2 n, I), one example in each column. Its first n rows, h1, pass unchanged. The
    other rows, h2, become h2 * exp(log_scale(h1)) + shift(h1). Both networks take and return shape
    (n, I). Return the output, shape (2 n, I), and the log of the absolute determinant of the
    layer's Jacobian at each example, shape (I,).
    """
    h1, h2 = np.split(h, 2)
    s = log_scale(h1)
    return np.vstack([h1, h2 * np.exp(s) + shift(h1)]), s.sum(axis=0)


def affine_coupling_inverse(h_prime: Array, log_scale: Network, shift: Network) -> Array:
    """Undo an affine coupling layer.

    The layer kept the first n rows, h1, and transformed the other n rows, h2, into h2 *
    exp(log_scale(h1)) + shift(h1). Both networks take and return shape (n, I). h_prime is its
    output, shape (2 n, I). Return its input, shape (2 n, I).
    """
    h1, h2_prime = np.split(h_prime, 2)
    return np.vstack([h1, (h2_prime - shift(h1)) * np.exp(-log_scale(h1))])


def reversible_block_inverse(
    h1_prime: Array, h2_prime: Array, f1: Network, f2: Network
) -> tuple[Array, Array]:
    """Undo a reversible residual block.

    The block computed h1_prime = h1 + f1(h2), and then h2_prime = h2 + f2(h1_prime). The networks
    f1 and f2 cannot be inverted. Every array has shape (n, I). Return h1 and h2.
    """
    h2 = h2_prime - f2(h1_prime)
    return h1_prime - f1(h2), h2
