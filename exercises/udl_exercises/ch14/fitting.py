"""Exercises on fitting a mixture of normal distributions, and on k-means clustering."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_grader import Advice, Case, Close, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch14 import fitting as ref

worksheet = Worksheet("14.fitting", "Mixtures and clusters", chapter="ch14")

MIXTURE = np.array([0.25, 0.75]), np.array([-1.0, 1.0]), np.array([0.5, 2.0])


def generate_mixture_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([-1.5, 0.0, 2.0]), *MIXTURE)
    for point_count, K in (4, 4), (5, 1), (12, 3):
        weights = rng.dirichlet(np.full(K, 5))
        yield Case(
            rng.uniform(-2, 2, point_count), weights, rng.uniform(-2, 2, K), rng.uniform(0.7, 2, K)
        )


UNDERFLOW_ADVICE = Advice(
    Close(lambda rng: [Case(np.array([0.0, 100.0]), *MIXTURE)]),
    "The function fails for a point far from every mean, where the densities underflow to zero. To "
    "avoid this, work with log densities, for example with np.logaddexp.",
)


def compute_densities(x: Array, means: Array, sigmas: Array) -> Any:
    """Return the normal density of point i under component k, at [i, k]."""
    return np.exp(-(((x[:, None] - means) / sigmas) ** 2) / 2) / (sigmas * np.sqrt(2 * np.pi))


loss = Exercise(
    worksheet,
    ref.mixture_negative_log_likelihood,
    generate_mixture_cases,
    equation="14.1",
    checks=[Close(), UNDERFLOW_ADVICE],
    hints=[
        "x[:, None] - means pairs every point with every component.",
        "Sum over the components, then take the log, then sum over the points.",
    ],
)


@loss.mistake
def log_inside_the_mixture(x: Array, weights: Array, means: Array, sigmas: Array) -> Any:
    """This is a weighted sum of log densities. Take the log after the sum over components."""
    return -np.sum(np.log(compute_densities(x, means, sigmas)) @ weights)


@loss.mistake
def product_of_components(x: Array, weights: Array, means: Array, sigmas: Array) -> Any:
    """The log is taken of each component, which corresponds to their product. Sum the components
    before taking the log.
    """
    return -np.sum(np.log(compute_densities(x, means, sigmas) * weights))


@loss.mistake
def sigma_for_variance(x: Array, weights: Array, means: Array, sigmas: Array) -> Any:
    """sigmas are treated as variances, but they are standard deviations."""
    return ref.mixture_negative_log_likelihood(x, weights, means, np.sqrt(sigmas))


@loss.mistake
def densities_not_normalized(x: Array, weights: Array, means: Array, sigmas: Array) -> Any:
    """The factor 1 / (sigma sqrt(2 pi)) is missing, so the densities do not integrate to one."""
    return ref.mixture_negative_log_likelihood(
        x, weights * sigmas * np.sqrt(2 * np.pi), means, sigmas
    )


gradient = Exercise(
    worksheet,
    ref.mixture_mean_gradient,
    generate_mixture_cases,
    equation="14.1",
    checks=[Gradient(ref.mixture_negative_log_likelihood, "means"), UNDERFLOW_ADVICE],
    hints=[
        "The derivative of log Pr(x) is the derivative of Pr(x), divided by Pr(x).",
        "Only component k depends on means[k]. Its derivative is its value times (x - mean) / "
        "sigma^2.",
    ],
)
gradient.equivalent(
    "sigmas / np.sqrt",
    "sigmas * (2",
    "2 / np.pi",
    "3 * np.pi",
    "1 * np.pi",
    because="a constant factor in every density does not change the derivative",
)


def compute_mean_gradient(responsibilities: Array, x: Array, means: Array, sigmas: Array) -> Any:
    """Return the gradient with respect to `means`, weighting each point by `responsibilities`."""
    return np.sum(responsibilities * (means - x[:, None]), axis=0) / sigmas**2


@gradient.mistake
def log_not_differentiated(x: Array, weights: Array, means: Array, sigmas: Array) -> Any:
    """This differentiates Pr(x) and not its log. Each point's term must be divided by Pr(x)."""
    return compute_mean_gradient(compute_densities(x, means, sigmas) * weights, x, means, sigmas)


@gradient.mistake
def weights_for_responsibilities(x: Array, weights: Array, means: Array, sigmas: Array) -> Any:
    """Every point contributes to the gradient of a mean with the same weight. Its weight should be
    the fraction of its own Pr(x) that comes from that component.
    """
    return compute_mean_gradient(weights, x, means, sigmas)


@gradient.mistake
def divided_by_sigma_once(x: Array, weights: Array, means: Array, sigmas: Array) -> Any:
    """Each entry is too large by a factor of its sigma. The exponent divides by the variance."""
    return ref.mixture_mean_gradient(x, weights, means, sigmas) * sigmas


k_means = Exercise(
    worksheet,
    ref.k_means_step,
    returns="assignments new_centers",
    hints=[
        "Compute the matrix of distances from every center to every point, and use np.argmin.",
        "X[:, assignments == k] contains the points of center k. There may be none.",
    ],
)


@k_means.cases
def generate_cluster_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, 3.0, 4.0, 14.0]]), np.array([[1.0, 6.0]]))
    # The first point is nearer to the second center only by Euclidean distance.
    X = np.array([[0.0, 4.0, 2.0, 3.0], [0.0, 0.0, 3.0, 3.0]])
    yield Case(X, np.array([[3.0, 2.0], [0.0, 2.0]]))
    yield Case(X, np.array([[3.0, -9.0, 2.0], [0.0, 5.0, 2.0]]))
    for D, point_count, K in (3, 3, 3), (2, 25, 4):
        yield Case(rng.normal(size=(D, point_count)), rng.normal(size=(D, K)))


def update_centers(X: Array, assignments: Array, fallback: Array) -> Array:
    """Return the mean of each cluster, or its column of `fallback` if the cluster is empty."""
    is_member = assignments[:, None] == np.arange(fallback.shape[1])
    return np.where(is_member.any(axis=0), X @ is_member / is_member.sum(axis=0), fallback)


@k_means.mistake
def empty_cluster_undefined(X: Array, centers: Array) -> Any:
    """A center with no points becomes NaN, the mean of an empty array. It should not change."""
    assignments, _ = ref.k_means_step(X, centers)
    return assignments, update_centers(X, assignments, centers * np.nan)


@k_means.mistake
def empty_cluster_at_zero(X: Array, centers: Array) -> Any:
    """A center with no points moves to the origin. It should not change."""
    assignments, _ = ref.k_means_step(X, centers)
    return assignments, update_centers(X, assignments, centers * 0)


@k_means.mistake
def absolute_distance(X: Array, centers: Array) -> Any:
    """The distance is the sum of absolute differences. It should use squared differences."""
    assignments = np.abs(centers[:, :, None] - X[:, None]).sum(axis=0).argmin(axis=0)
    return assignments, update_centers(X, assignments, centers)


@k_means.mistake
def assigned_after_the_move(X: Array, centers: Array) -> Any:
    """The assignments refer to the new centers. Return the assignments from before the update."""
    _, new_centers = ref.k_means_step(X, centers)
    return ref.k_means_step(X, new_centers)[0], new_centers
