"""Batch, layer and group normalization. They differ in which values share their statistics."""

import numpy as np

from udl_solutions import Array


def _standardize_values(H: Array, epsilon: float, axis: int) -> tuple[Array, Array]:
    """Return `H` standardized along `axis`, and the denominator sqrt(variance + epsilon)."""
    denominator = np.sqrt(H.var(axis=axis, keepdims=True) + epsilon)
    return (H - H.mean(axis=axis, keepdims=True)) / denominator, denominator


def _compute_gradients(
    H: Array, gamma: Array, epsilon: float, dl_dout: Array, axis: int
) -> tuple[Array, Array, Array]:
    """Return (dl_dH, dl_dgamma, dl_ddelta) for normalization along `axis`."""
    Z, denominator = _standardize_values(H, epsilon, axis)
    dl_dZ = gamma * dl_dout
    mean_term = dl_dZ.mean(axis=axis, keepdims=True)
    variance_term = Z * (dl_dZ * Z).mean(axis=axis, keepdims=True)
    dl_dH = (dl_dZ - mean_term - variance_term) / denominator
    return dl_dH, (dl_dout * Z).sum(axis=1, keepdims=True), dl_dout.sum(axis=1, keepdims=True)


def batch_norm_forward(H: Array, gamma: Array, delta: Array, epsilon: float) -> Array:
    """Batch normalization during training.

    H has shape (D, I), with an example in each column. gamma and delta have shape (D, 1). From each
    unit subtract its mean over the batch, and divide by sqrt(variance + epsilon), where the
    variance is its mean squared deviation over the batch. Then multiply by gamma and add delta.
    Return shape (D, I). Do not use a deep learning framework.
    """
    out: Array = gamma * _standardize_values(H, epsilon, axis=1)[0] + delta
    return out


def batch_norm_backward(
    H: Array, gamma: Array, delta: Array, epsilon: float, dl_dout: Array
) -> tuple[Array, Array, Array]:
    """Pass a gradient back through batch normalization.

    The layer computes out = gamma * (H - mean) / sqrt(variance + epsilon) + delta, with the mean
    and the mean squared deviation of each row of H. dl_dout is the gradient of a loss with respect
    to out. H and dl_dout have shape (D, I), and gamma and delta (D, 1). Return the gradients of
    that loss (dl_dH, dl_dgamma, dl_ddelta), shaped like H, gamma and delta. Do not use a deep
    learning framework.
    """
    return _compute_gradients(H, gamma, epsilon, dl_dout, axis=1)


def batch_norm_at_test_time(
    H: Array, H_train: Array, gamma: Array, delta: Array, epsilon: float
) -> Array:
    """Batch normalization after training, when no example may affect another.

    This is like batch_norm_forward on H, shape (D, I), but each unit's mean and variance (the mean
    squared deviation) are those of the whole training set H_train, shape (D, N). Return shape
    (D, I). Do not use a deep learning framework.
    """
    mean, variance = H_train.mean(axis=1, keepdims=True), H_train.var(axis=1, keepdims=True)
    out: Array = gamma * (H - mean) / np.sqrt(variance + epsilon) + delta
    return out


def group_norm_forward(
    H: Array, gamma: Array, delta: Array, epsilon: float, n_groups: int
) -> Array:
    """Group normalization, which with one group is layer normalization.

    H has shape (D, I), with an example in each column. Its rows form n_groups groups of equal size,
    each of consecutive rows. Within each group of each example, subtract the mean and divide by
    sqrt(variance + epsilon), where the variance is the mean squared deviation. Then multiply by
    gamma and add delta, both of shape (D, 1). Return shape (D, I). Do not use a deep learning
    framework.
    """
    groups = [_standardize_values(group, epsilon, axis=0)[0] for group in np.split(H, n_groups)]
    out: Array = gamma * np.vstack(groups) + delta
    return out


def layer_norm_backward(
    H: Array, gamma: Array, delta: Array, epsilon: float, dl_dout: Array
) -> tuple[Array, Array, Array]:
    """Pass a gradient back through layer normalization.

    The layer computes out = gamma * (H - mean) / sqrt(variance + epsilon) + delta, with the mean
    and the mean squared deviation of each column of H. dl_dout is the gradient of a loss with
    respect to out. H and dl_dout have shape (D, I), and gamma and delta (D, 1). Return the
    gradients of that loss (dl_dH, dl_dgamma, dl_ddelta), shaped like H, gamma and delta. Do not use
    a deep learning framework.
    """
    return _compute_gradients(H, gamma, epsilon, dl_dout, axis=0)
