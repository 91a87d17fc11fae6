"""Notebook 9.2: the penalty that a finite step size adds to gradient descent."""

import math
from collections.abc import Callable

import numpy as np

from udl_solutions import Array


def loss(phi0: float, phi1: float) -> float:
    """Return the notebook's loss: a valley along phi1 = 0 that narrows away from the origin."""
    return 1 - math.exp(-(phi1**2) * math.exp(4 * phi0**2) / 2)


def compute_modified_gradient(phi0: float, phi1: float, alpha: float) -> tuple[float, float]:
    """Return the gradient of equation 9.8, which is g + alpha / 2 * Hessian @ g (equation 9.19)."""
    # The loss is 1 - exp(-u), and u0 and u1 are the derivatives of u.
    narrowing = math.exp(4 * phi0 * phi0)
    u = phi1 * phi1 * narrowing / 2
    u0, u1, decay = 8 * phi0 * u, phi1 * narrowing, math.exp(-u)
    g0, g1 = decay * u0, decay * u1
    h00, h01, h11 = 8 * (u + phi0 * u0) - u0 * u0, (8 * phi0 - u0) * u1, narrowing - u1 * u1
    weight = alpha * decay / 2
    return g0 + weight * (h00 * g0 + h01 * g1), g1 + weight * (h01 * g0 + h11 * g1)


def get_loss_gradient(phi0: float, phi1: float) -> Array:
    """Return the gradient of the loss with no penalty, shape (2, 1)."""
    return np.reshape(compute_modified_gradient(phi0, phi1, 0), (2, 1))


def get_reg_term(phi0: float, phi1: float, alpha: float) -> float:
    """The penalty that gradient descent with step size alpha implicitly adds to the loss.

    The grader supplies get_loss_gradient(phi0, phi1), which returns the gradient of the loss with
    shape (2, 1). Return a number: alpha / 4 times the gradient's squared norm.
    """
    return float(alpha / 4 * np.sum(get_loss_gradient(phi0, phi1) ** 2))


def grad_path_tiny_lr(
    start_posn: Array, *, grad_descent: Callable[..., Array], grad_descent_reg: Callable[..., Array]
) -> Array:
    """Nearly continuous descent on the loss with the implicit penalty added.

    From start_posn, shape (2, 1), take 10000 steps of size 0.001, with the penalty for a step size
    of 0.05. Return the path, shape (2, 10001). The grader supplies
    grad_descent_reg(start_posn, n_steps, alpha, alpha_reg), which takes steps of size alpha with
    the penalty for alpha_reg, and returns its path.
    """
    return grad_descent_reg(start_posn, 10000, 0.001, 0.05)


def grad_path_typical_lr(
    start_posn: Array, *, grad_descent: Callable[..., Array], grad_descent_reg: Callable[..., Array]
) -> Array:
    """Descent with a typical step size on the loss with no penalty.

    From start_posn, shape (2, 1), take 100 steps of size 0.05. Return the path, shape (2, 101).
    The grader supplies grad_descent(start_posn, n_steps, step_size), which returns its path.
    """
    return grad_descent(start_posn, 100, 0.05)
