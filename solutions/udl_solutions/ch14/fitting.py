"""Mixtures of normal distributions, and k-means clustering."""

import numpy as np

from udl_solutions import Array


def mixture_negative_log_likelihood(x: Array, weights: Array, means: Array, sigmas: Array) -> float:
    """The loss of a generative model that is a mixture of normal distributions.

    x has shape (I,), and the others have shape (K,). Pr(x) is the sum over k of weights[k] times
    the normal density with mean means[k] and standard deviation sigmas[k]. Return minus the sum
    of the natural logs of Pr(x[i]).
    """
    return float(-np.logaddexp.reduce(_compute_log_joint(x, weights, means, sigmas)).sum())


def mixture_mean_gradient(x: Array, weights: Array, means: Array, sigmas: Array) -> Array:
    """The derivative of a mixture's loss with respect to its means.

    The loss and the arguments are those of mixture_negative_log_likelihood. Return shape (K,).
    """
    log_joint = _compute_log_joint(x, weights, means, sigmas)
    responsibilities = np.exp(log_joint - np.logaddexp.reduce(log_joint))
    return np.asarray(np.sum(responsibilities * (means[:, None] - x), axis=1) / sigmas**2)


def _compute_log_joint(x: Array, weights: Array, means: Array, sigmas: Array) -> Array:
    """Return log Pr(x[i], component k) at [k, i]. Logs prevent underflow for a distant point."""
    z = (x - means[:, None]) / sigmas[:, None]
    return np.asarray(np.log(weights / (sigmas * np.sqrt(2 * np.pi)))[:, None] - z**2 / 2)


def k_means_step(X: Array, centers: Array) -> tuple[Array, Array]:
    """One iteration of k-means clustering.

    X has shape (D, I) and centers has shape (D, K), with a point in each column. Assign each point
    to the nearest center by Euclidean distance. Then move each center to the mean of its points, or
    leave it unchanged if it has none. Return (assignments, new_centers): I integers from 0 to K -
    1, computed before the centers move, and an array of shape (D, K).
    """
    assignments = np.argmin(compute_distances(centers, X), axis=0)
    new_centers = centers.astype(float)
    for k in np.unique(assignments):
        new_centers[:, k] = X[:, assignments == k].mean(axis=1)
    return assignments, new_centers


def compute_distances(A: Array, B: Array) -> Array:
    """Return the Euclidean distance from column i of A to column j of B, at [i, j]."""
    return np.asarray(np.linalg.norm(A[:, :, None] - B[:, None, :], axis=0))
