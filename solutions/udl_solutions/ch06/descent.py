"""Reference solutions for line search, and for gradient descent on a straight line."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array

Model = Callable[[Array, Array], Array]


def line_search(
    loss_function: Callable[[float], float],
    thresh: float = 0.0001,
    max_iter: int = 10,
    draw_flag: bool = False,
) -> float:
    """Find the minimum of a function of one number, between 0 and 1.

    Start with the points a, b, c, d = 0, 0.33, 0.66, 1. While b and c are more than thresh apart,
    and at most max_iter times, apply the first rule that applies:
    1. If the loss is lowest at a, move b, c and d halfway to a.
    2. If it is lower at b than at c, move d to c.
    3. Otherwise move a to b.
    After rule 2 or 3, place b and c so that they divide [a, d] into thirds.
    Return the midpoint of b and c. You may ignore draw_flag.
    """
    a, b, c, d = 0.0, 0.33, 0.66, 1.0
    for _ in range(max_iter):
        if c - b <= thresh:
            break
        loss_a, loss_b, loss_c, loss_d = map(loss_function, (a, b, c, d))
        if loss_a < min(loss_b, loss_c, loss_d):
            b, c, d = (a + b) / 2, (a + c) / 2, (a + d) / 2
        else:
            a, d = (a, c) if loss_b < loss_c else (b, d)
            b, c = (2 * a + d) / 3, (a + 2 * d) / 3
    return (b + c) / 2


def predict_line(phi: Array, x: Array) -> Array:
    """Return the predictions of the line with intercept phi[0] and slope phi[1]."""
    return np.asarray(phi[0] + phi[1] * x)


def compute_loss(data_x: Array, data_y: Array, model: Model, phi: Array) -> float:
    """The least squares loss of any model.

    data_x and data_y have shape (I,), and phi has shape (2, 1). model(phi, data_x) gives the
    predictions. Return the sum of their squared errors.
    """
    return float(np.sum((model(phi, data_x) - data_y) ** 2))


def compute_gradient(data_x: Array, data_y: Array, phi: Array) -> Array:
    """The gradient of the least squares loss of the line phi[0] + phi[1] * x.

    data_x and data_y have shape (I,), and phi has shape (2, 1). The loss is the sum of the squared
    errors. Return its derivatives with respect to phi[0] and phi[1], shape (2, 1). Use their
    formulas, not finite differences.
    """
    errors = predict_line(phi, data_x) - data_y
    return np.array([[2 * errors.sum()], [2 * errors @ data_x]])


def gradient_descent_step(phi: Array, data: Array, model: Model) -> Array:
    """One step of gradient descent on a straight line, with its size found by line search.

    phi has shape (2, 1). data has shape (2, I), with x in row 0 and y in row 1, and model(phi, x)
    is the line phi[0] + phi[1] * x. Compute the gradient of the sum of squared errors, and search
    between 0 and 0.1 for the alpha at which phi - alpha * gradient has the lowest loss. Any method
    that finds it to within 0.0005 is acceptable. Return those parameters, shape (2, 1).
    """
    x, y = data
    max_step = -0.1 * compute_gradient(x, y, phi)
    fraction = line_search(lambda t: compute_loss(x, y, model, phi + t * max_step), max_iter=15)
    return phi + fraction * max_step
