"""The loss of a flow, and an estimate of the log determinant that a residual flow needs for it."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array

Function = Callable[[Array], Array]


def flow_negative_log_likelihood(x: Array, inverse: Function, jacobian: Function) -> float:
    """The loss of the flow x = f(z), whose base density is the standard normal.

    x has shape (D, I), one example in each column. Both functions take one point, shape (D,).
    inverse(x_i) is the z_i that f maps to x_i, and jacobian(z_i) is the (D, D) matrix of f's
    derivatives there. Return the sum over the examples of -log Pr(x_i), constants included.
    """
    loss = 0.0
    for z in map(inverse, x.T):
        log_pr_z = -(z @ z + len(z) * np.log(2 * np.pi)) / 2
        loss += np.log(np.abs(np.linalg.det(jacobian(z)))) - log_pr_z
    return loss


def hutchinson_trace(times_A: Function, epsilon: Array) -> float:
    """Estimate the trace of a matrix A that is known only through its products with vectors.

    epsilon has shape (D, I), and each column e was drawn with mean zero and identity covariance.
    times_A(v) returns A @ v, for v of shape (D,) or (D, I). Return the average of e^T A e.
    """
    return float(np.sum(epsilon * times_A(epsilon), axis=0).mean())


def residual_log_determinant(J: Array, n_terms: int) -> float:
    """The log determinant of a residual layer h + f(h), from a truncated power series.

    J is the Jacobian of f, shape (D, D). log det(I + J) is the trace of the matrix series
    J - J^2 / 2 + J^3 / 3 - ... Return the trace of the sum of its first n_terms terms.
    """
    powers = range(1, n_terms + 1)
    return float(-sum(np.trace(np.linalg.matrix_power(-J, k)) / k for k in powers))
