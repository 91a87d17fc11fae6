"""Reference solutions for fitting the Gabor model: fixed steps, batches and momentum."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch06.gradients import gabor_loss_gradient
from udl_solutions.ch06.optimizers import momentum_step

START = (-1.5, 6.5)


def gradient_descent_step_fixed_learning_rate(phi: Array, data: Array, alpha: float) -> Array:
    """One step of gradient descent on the Gabor model, with the learning rate alpha.

    phi has shape (2, 1), and data has shape (2, I), with x in row 0 and y in row 1. The grader
    supplies compute_gradient(x, y, phi), the gradient of this model's loss on the given points,
    shape (2, 1). Return the new phi, shape (2, 1).
    """
    return phi - alpha * gabor_loss_gradient(data[0], data[1], phi)


def stochastic_gradient_descent_step(
    phi: Array, data: Array, alpha: float, batch_size: int
) -> Array:
    """One step on the Gabor model with the learning rate alpha, using a random batch of the data.

    phi has shape (2, 1), and data has shape (2, I), with x in row 0 and y in row 1. Each call draws
    a new batch of batch_size distinct points. The grader supplies compute_gradient(x, y, phi), the
    gradient of this model's loss summed over the given points, shape (2, 1). Return the new phi,
    shape (2, 1).
    """
    return gradient_descent_step_fixed_learning_rate(phi, draw_batch(data, batch_size), alpha)


def momentum_path(data: Array, n_steps: int, batch_size: int, alpha: float, beta: float) -> Array:
    """Fit the Gabor model by stochastic gradient descent with momentum.

    data has shape (2, I), with x in row 0 and y in row 1. The grader supplies
    compute_gradient(x, y, phi), for which phi and the result have shape (2, 1). Start at phi =
    (-1.5, 6.5) with zero momentum. In each step, compute the gradient on batch_size distinct random
    points. The new momentum is a weighted average of the old, with weight beta, and that gradient.
    phi moves in the direction opposite to the new momentum, with the learning rate alpha. Return
    phi_all, shape (2, n_steps + 1): the start, and phi after each step.
    """
    return compute_path(data, n_steps, batch_size, alpha, beta, look_ahead=0)


def nesterov_path(data: Array, n_steps: int, batch_size: int, alpha: float, beta: float) -> Array:
    """Fit the Gabor model by stochastic gradient descent with Nesterov momentum.

    data has shape (2, I), with x in row 0 and y in row 1. The grader supplies
    compute_gradient(x, y, phi), for which phi and the result have shape (2, 1). Start at phi =
    (-1.5, 6.5) with the momentum m at zero. In each step, compute the gradient on batch_size
    distinct random points, at phi - alpha * beta * m. The new m is a weighted average of the old,
    with weight beta, and that gradient. phi moves in the direction opposite to the new m, with the
    learning rate alpha. Early printings of the book look ahead to phi - alpha * m, which is also
    accepted. Return phi_all, shape (2, n_steps + 1): the start, and phi after each step.
    """
    return compute_path(data, n_steps, batch_size, alpha, beta, look_ahead=alpha * beta)


def compute_path(
    data: Array,
    n_steps: int,
    batch_size: int,
    alpha: float,
    beta: float,
    look_ahead: float,
    start: Array | tuple[float, float] = START,
) -> Array:
    """Return the path of descent with momentum m, taking each gradient at phi - look_ahead * m."""
    phi, m = np.reshape(start, (2, 1)), np.zeros((2, 1))
    path = [phi]
    for _ in range(n_steps):
        x, y = draw_batch(data, batch_size)
        phi, m = momentum_step(phi, m, gabor_loss_gradient(x, y, phi - look_ahead * m), alpha, beta)
        path.append(phi)
    return np.hstack(path)


def draw_batch(data: Array, batch_size: int) -> Array:
    """Return `batch_size` distinct random columns of `data`."""
    return data[:, np.random.permutation(data.shape[1])[:batch_size]]
