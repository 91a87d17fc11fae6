"""Reference solutions for the parts of a training loop, for parameters of any shape."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array


def momentum_step(
    phi: Array, m: Array, gradient: Array, alpha: float, beta: float
) -> tuple[Array, Array]:
    """One update with momentum.

    phi, the momentum m and the gradient have the same shape. The new momentum is a weighted average
    of m, with weight beta, and the gradient. phi moves in the direction opposite to the new
    momentum, with the learning rate alpha. Return the new (phi, m).
    """
    m = beta * m + (1 - beta) * gradient
    return phi - alpha * m, m


def nesterov_step(
    phi: Array, m: Array, gradient_at: Callable[[Array], Array], alpha: float, beta: float
) -> tuple[Array, Array]:
    """One update with Nesterov momentum.

    phi and the momentum m have the same shape, and gradient_at(point) gives the gradient at any
    point of that shape. Evaluate it at phi - alpha * beta * m, where the momentum alone would lead.
    The new momentum is a weighted average of m, with weight beta, and that gradient. phi moves in
    the direction opposite to the new momentum, with the learning rate alpha. Return the new
    (phi, m).
    """
    return momentum_step(phi, m, gradient_at(phi - alpha * beta * m), alpha, beta)


def adam_step(
    phi: Array,
    m: Array,
    v: Array,
    gradient: Array,
    t: int,
    alpha: float,
    beta: float,
    gamma: float,
    epsilon: float,
) -> tuple[Array, Array, Array]:
    """One update of Adam, after t earlier updates.

    The four arrays have the same shape. m is the running average of the gradient, in which the old
    value has the weight beta. v is the running average of the squared gradient, in which the old
    value has the weight gamma. Update both, and correct them for having started at zero
    (t is 0 in the first update). Then move phi by -alpha times the corrected m, divided by epsilon
    plus the square root of the corrected v. Return the new (phi, m, v), with m and v uncorrected.
    """
    m = beta * m + (1 - beta) * gradient
    v = gamma * v + (1 - gamma) * gradient**2
    m_tilde, v_tilde = m / (1 - beta ** (t + 1)), v / (1 - gamma ** (t + 1))
    return phi - alpha * m_tilde / (np.sqrt(v_tilde) + epsilon), m, v


def epoch_batches(n_data: int, batch_size: int) -> list[Array]:
    """The batches of one epoch, drawn at random without replacement.

    Return a list of arrays of indices, in which each of 0 to n_data - 1 occurs once. Every batch
    has batch_size entries, except that the last is shorter if too few remain. Each call uses a new
    random order.
    """
    order = np.random.permutation(n_data)
    return [order[start : start + batch_size] for start in range(0, n_data, batch_size)]


def step_decay_rates(alpha: float, factor: float, period: int, n_steps: int) -> Array:
    """A learning rate schedule that decreases in steps.

    The first `period` steps use alpha, and the rate is multiplied by `factor` after every `period`
    steps. Return the rate of each step, shape (n_steps,).
    """
    return alpha * factor ** (np.arange(n_steps) // period)
