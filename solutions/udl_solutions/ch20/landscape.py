"""The shape of a loss, as a function of the parameters and of the input."""

from collections.abc import Callable

import numpy as np

from udl_solutions import Array


def linear_path_barrier(
    loss: Callable[[Array], float], phi_a: Array, phi_b: Array, n_points: int
) -> tuple[Array, float]:
    """The loss along the straight line between two solutions, and the barrier between them.

    phi_a and phi_b have shape (P,), and loss(phi) gives one number. Evaluate it at n_points evenly
    spaced points, from phi_a to phi_b inclusive. The barrier is the maximum amount by which these
    losses exceed the straight line that joins the first loss to the last, so it is never negative.
    Return (losses, barrier), where losses has shape (n_points,).
    """
    losses = np.array([loss(phi) for phi in np.linspace(phi_a, phi_b, n_points)])
    return losses, (losses - np.linspace(losses[0], losses[-1], n_points)).max()


def positive_curvature_share(hessian: Array) -> float:
    """The fraction of the principal directions in which a loss curves upward.

    hessian is a symmetric matrix of shape (P, P). Return the fraction of its P eigenvalues that are
    positive: 1 at a minimum, and less at a saddle point. Flat directions do not count, so treat an
    eigenvalue as positive only if it is above 1e-8.
    """
    return float(np.mean(np.linalg.eigvalsh(hessian) > 1e-8))


def iterated_sign_attack(
    gradient: Callable[[Array], Array], x: Array, epsilon: float, alpha: float, n_steps: int
) -> Array:
    """Find an adversarial example by repeated small steps.

    x has shape (D,), and gradient(x) gives the gradient of the loss with respect to an input. In
    each of n_steps steps, take the gradient at the current input, and move every entry by alpha in
    the direction that increases the loss, or not at all if its gradient is 0. Then clip each entry
    to within epsilon of its value in the original x. Return the final input, shape (D,).
    """
    attacked = x
    for _ in range(n_steps):
        attacked = np.clip(attacked + alpha * np.sign(gradient(attacked)), x - epsilon, x + epsilon)
    return attacked
