"""Reference solutions for descent that scales each parameter's step by its gradient's magnitude."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array
from udl_solutions.ch06.optimizers import adam_step

GradientFunction = Callable[[float, float], Array]
"""Maps (phi0, phi1) to the gradient of the loss, shape (2,)."""


def normalized_gradients(
    start_posn: Array,
    n_steps: int,
    alpha: float,
    epsilon: float = 1e-20,
    *,
    get_loss_gradient: GradientFunction,
) -> Array:
    """Descend by moving each parameter the same distance downhill.

    start_posn has shape (2, 1). The grader supplies get_loss_gradient(phi0, phi1), which returns
    shape (2,). Each step moves a parameter by -alpha times its derivative, divided by epsilon plus
    the square root of that derivative's square. Return the path including its start, shape
    (2, n_steps + 1).
    """
    path = [start_posn.ravel()]
    for _ in range(n_steps):
        gradient = get_loss_gradient(*path[-1])
        path.append(path[-1] - alpha * gradient / (np.sqrt(gradient**2) + epsilon))
    return np.column_stack(path)


def adam(
    start_posn: Array,
    n_steps: int,
    alpha: float,
    beta: float = 0.9,
    gamma: float = 0.99,
    epsilon: float = 1e-20,
    *,
    get_loss_gradient: GradientFunction,
) -> Array:
    """Descend with Adam.

    start_posn has shape (2, 1). The grader supplies get_loss_gradient(phi0, phi1), which returns
    shape (2,). Keep running averages m of the gradient and v of its square. They start at zero, and
    their old values have the weights beta and gamma. In step t, counted from 0, update them and
    divide copies by 1 - beta**(t + 1) and 1 - gamma**(t + 1). Then move by -alpha times the
    corrected m, divided by epsilon plus the square root of the corrected v. Return the path
    including its start, shape (2, n_steps + 1).
    """
    phi = start_posn.ravel()
    m = v = np.zeros(phi.shape)
    path = [phi]
    for t in range(n_steps):
        phi, m, v = adam_step(phi, m, v, get_loss_gradient(*phi), t, alpha, beta, gamma, epsilon)
        path.append(phi)
    return np.column_stack(path)
