"""Reference solutions for the analytic derivatives of the chapter's losses."""

import numpy as np

from udl_solutions import Array


def predict_gabor(phi: Array, x: Array) -> Array:
    """Return the predictions of the Gabor model with the parameters `phi`."""
    z = phi[0] + 0.06 * phi[1] * x
    return np.asarray(np.sin(z) * np.exp(-(z**2) / 32))


def gabor_loss_gradient(x: Array, y: Array, phi: Array) -> Array:
    """The gradient of the Gabor model's least squares loss.

    The model is sin(z) * exp(-z**2 / 32), where z = phi[0] + 0.06 * phi[1] * x. x and y have shape
    (I,), and phi has shape (2, 1). The loss is the sum of the squared errors. Return its
    derivatives with respect to phi[0] and phi[1], shape (2, 1).
    """
    z = phi[0] + 0.06 * phi[1] * x
    df_dz = (np.cos(z) - np.sin(z) * z / 16) * np.exp(-(z**2) / 32)
    dl_dz = 2 * (predict_gabor(phi, x) - y) * df_dz
    return np.array([[np.sum(dl_dz)], [np.sum(dl_dz * 0.06 * x)]])


def logistic_loss_gradient(x: Array, y: Array, phi: Array) -> Array:
    """The gradient of the loss of logistic regression.

    The probability that y is 1 is sigmoid(phi[0] + phi[1] * x). x and the labels y, each 0 or 1,
    have shape (I,), and phi has shape (2, 1). The loss is the binary cross-entropy, summed over the
    examples. Return its derivatives with respect to phi[0] and phi[1], shape (2, 1).
    """
    dl_dz = 1 / (1 + np.exp(-phi[0] - phi[1] * x)) - y
    return np.array([[dl_dz.sum()], [dl_dz @ x]])


def line_loss_hessian(x: Array) -> Array:
    """The second derivatives of the least squares loss of the line phi[0] + phi[1] * x.

    x has shape (I,), and the loss is the sum of the squared errors. Return the Hessian, shape
    (2, 2), whose entry [j, k] is the derivative with respect to phi[j] and phi[k]. It needs neither
    y nor phi.
    """
    return np.array([[2 * len(x), 2 * x.sum()], [2 * x.sum(), 2 * x @ x]])
