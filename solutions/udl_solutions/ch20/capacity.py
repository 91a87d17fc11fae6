"""What overparameterization allows: fitting any targets, pruning, and training in a subspace."""

from collections.abc import Callable, Sequence

import numpy as np

from udl_solutions import Array


def random_feature_weights(x: Array, y: Array, beta: Array, Omega: Array) -> Array:
    """Fit any targets exactly, by training only the last layer of a wide network.

    x has shape (D, N), with an example in each column, and y has shape (N,). The hidden layer
    h = ReLU(beta + Omega @ x) is fixed, with beta of shape (K, 1) and Omega of shape (K, D).
    K exceeds N, so many output weights w give w @ h = y. Return the one with the smallest norm,
    shape (K,). There is no output bias.
    """
    return np.asarray(y @ np.linalg.pinv(np.maximum(beta + Omega @ x, 0)))


def global_magnitude_masks(weights: Sequence[Array], n_pruned: int) -> list[Array]:
    """Prune a whole network by magnitude.

    weights is a list with one matrix for each layer. Of all their entries together, prune the
    n_pruned that are smallest in absolute value, which may be none or all. No two have the same
    absolute value. Return a list of masks with the shapes of the matrices, with 0 where a weight is
    pruned and 1 where it is kept.
    """
    sorted_magnitudes = np.sort(np.abs(np.concatenate(weights, axis=None)))
    return [
        np.isin(np.abs(matrix), sorted_magnitudes[n_pruned:]).astype(float) for matrix in weights
    ]


def subspace_descent(
    gradient: Callable[[Array], Array], phi_0: Array, basis: Array, alpha: float, n_steps: int
) -> Array:
    """Train a model within a low-dimensional subspace of its parameters.

    The parameters are phi = phi_0 + basis @ z, where phi_0 has shape (P,) and basis has shape
    (P, d). The columns of basis need not be orthonormal. gradient(phi) gives the gradient of the
    loss with respect to phi, shape (P,). Start from z = 0, and take n_steps steps of gradient
    descent on z with learning rate alpha. Return the final phi, shape (P,).
    """
    z = np.zeros(basis.shape[1])
    for _ in range(n_steps):
        z -= alpha * (basis.T @ gradient(phi_0 + basis @ z))
    return np.asarray(phi_0 + basis @ z)
