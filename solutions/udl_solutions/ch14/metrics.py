"""Metrics for the samples of a generative model."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch14.fitting import compute_distances


def inception_score(probabilities: Array) -> float:
    """The inception score of a set of generated examples.

    probabilities has shape (K, I). Column i is Pr(y | x_i), a classifier's distribution over K
    classes for example i, and Pr(y) is the mean of the columns. Return the exponential of the
    mean over i of KL[Pr(y | x_i) || Pr(y)], where KL[p || q] is the sum of p log(p / q).
    Probabilities can be zero, and a term with p = 0 counts as 0.
    """
    classes, examples = np.nonzero(probabilities)
    p, q = probabilities[classes, examples], probabilities.mean(axis=1)[classes]
    return float(np.exp(np.sum(p * np.log(p / q)) / probabilities.shape[1]))


def frechet_distance(real: Array, generated: Array) -> float:
    """The Frechet inception distance between two sets of features.

    real has shape (D, I) and generated has shape (D, J), with an example in each column, and D >=
    2. Find each set's mean m and covariance matrix C, dividing by one less than its number of
    examples. Return |m_1 - m_2|^2 + trace(C_1 + C_2 - 2 (C_1 C_2)^(1/2)), where the power 1/2 is
    the matrix square root. By convention, no square root is taken of this total.
    """
    mean_difference = real.mean(axis=1) - generated.mean(axis=1)
    C_1, C_2 = np.cov(real), np.cov(generated)
    trace_of_root = np.emath.sqrt(np.linalg.eigvals(C_1 @ C_2)).sum().real
    return float(mean_difference @ mean_difference + np.trace(C_1 + C_2) - 2 * trace_of_root)


def manifold_precision_recall(real: Array, generated: Array, k: int) -> tuple[float, float]:
    """How realistic the samples are, and how much of the data they cover.

    real has shape (D, I) and generated has shape (D, J), with an example in each column. A set's
    manifold is a union of balls: one around each of its points, extending to the k-th nearest of
    its other points by Euclidean distance, including its boundary. Return (precision, recall): the
    fraction of the generated points in the real manifold, and of the real points in the generated
    one.
    """
    return _compute_fraction_inside(generated, real, k), _compute_fraction_inside(
        real, generated, k
    )


def _compute_fraction_inside(points: Array, manifold: Array, k: int) -> float:
    """Return the fraction of `points` inside the k-nearest-neighbor balls of `manifold`."""
    # A point's distance to itself sorts first, so index k is its k-th nearest neighbor.
    radii = np.sort(compute_distances(manifold, manifold))[:, k]
    return float(np.mean(np.any(compute_distances(points, manifold) <= radii, axis=1)))
