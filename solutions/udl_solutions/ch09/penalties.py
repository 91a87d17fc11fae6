"""Penalties on the parameters, explicit and implicit."""

import numpy as np

from udl_solutions import Array


def compute_ridge_loss(beta: float, omega: Array, X: Array, y: Array, lambda_: float) -> float:
    """Return the sum of squared errors plus `lambda_` times the squared norm of `omega`."""
    return float(np.sum((beta + omega @ X - y) ** 2) + lambda_ * np.sum(omega**2))


def ridge_gradient(
    beta: float, omega: Array, X: Array, y: Array, lambda_: float
) -> tuple[float, Array]:
    """The gradient of a linear model's loss with an L2 penalty.

    The model is beta + omega @ X, where omega has shape (D,), X has shape (D, I) and the targets y
    have shape (I,). The loss is the sum of squared errors plus lambda_ times the sum of omega
    squared. The bias is not penalized. Return the derivatives with respect to beta (a number) and
    omega.
    """
    errors = beta + omega @ X - y
    return float(2 * errors.sum()), 2 * X @ errors + 2 * lambda_ * omega


def fit_ridge(X: Array, y: Array, lambda_: float) -> tuple[float, Array]:
    """Ridge regression in closed form.

    X has shape (D, I), y has shape (I,), and lambda_ is above zero. Return the number beta and
    the weights omega, shape (D,), that minimize the sum of the squared errors of beta + omega @ X
    plus lambda_ times the sum of omega squared. The bias is not penalized.
    """
    center = X.mean(axis=1)
    centered = X - center[:, None]
    omega = np.linalg.solve(centered @ centered.T + lambda_ * np.eye(len(X)), centered @ y)
    return float(y.mean() - omega @ center), omega


def equivalent_l2_weight(decay: float, alpha: float) -> float:
    """The L2 penalty that is equivalent to weight decay.

    Weight decay replaces phi with (1 - decay) * phi - alpha * gradient. Return the lambda for which
    a plain step of size alpha, on the loss plus lambda times the sum of phi squared, gives the same
    update.
    """
    return decay / (2 * alpha)


def sgd_implicit_penalty(batch_gradients: Array, alpha: float) -> float:
    """The penalty that stochastic gradient descent implicitly adds to the loss.

    Column b of batch_gradients, shape (D, B), is the gradient of the mean loss over batch b. The
    batches have equal sizes and contain each example once. Return everything that equation 9.9 adds
    to the mean loss L: alpha / 4 times the sum of two terms, which are the squared norm of the
    gradient of L and the mean squared distance of the batch gradients from that gradient.
    """
    mean_gradient = batch_gradients.mean(axis=1, keepdims=True)
    gradient_variance = np.sum((batch_gradients - mean_gradient) ** 2, axis=0).mean()
    return float(alpha / 4 * (np.sum(mean_gradient**2) + gradient_variance))
