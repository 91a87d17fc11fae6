"""Exercises on metrics for the samples of a generative model."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch14 import metrics as ref
from udl_solutions.ch14.fitting import compute_distances

worksheet = Worksheet("14.metrics", "Judging generative models", chapter="ch14")

inception = Exercise(
    worksheet,
    ref.inception_score,
    equation="14.2",
    checks=[Close(rtol=1e-4)],  # allows a small constant inside the logs
    hints=[
        "Pr(y) averages over the examples, along axis 1. Each KL sums over the classes.",
        "0 * log(0) is NaN in NumPy, so exclude the entries that are zero.",
    ],
)


@inception.cases
def generate_prediction_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[0.9, 0.2, 0.7], [0.1, 0.8, 0.3]]))
    for K, example_count in (4, 4), (5, 12):
        yield Case(rng.dirichlet(np.ones(K), example_count).T * 0.9 + 0.1 / K)
    yield Case(np.array([[1.0, 0.0, 0.5], [0.0, 1.0, 0.5]]))
    yield Case(np.array([[1.0, 0.25], [0.0, 0.0], [0.0, 0.75]]))


def compute_kl_divergences(p: Array, q: Array) -> Any:
    """Return KL[p || q] for each column."""
    return np.sum(np.where(p > 0, p * np.log(p / q), 0), axis=0)


def average_columns(probabilities: Array) -> Any:
    return probabilities.mean(axis=1, keepdims=True)


@inception.mistake
def log_of_zero(probabilities: Array) -> Any:
    """A probability of zero makes the score NaN. Such a term should count as 0."""
    return ref.inception_score(probabilities) if probabilities.all() else np.nan


@inception.mistake
def no_exponential(probabilities: Array) -> Any:
    """This is the mean divergence. The score is its exponential."""
    return np.log(ref.inception_score(probabilities))


@inception.mistake
def divergence_reversed(probabilities: Array) -> Any:
    """The arguments of the divergence are swapped. Its logs should be weighted by Pr(y | x_i)."""
    return np.exp(compute_kl_divergences(average_columns(probabilities), probabilities).mean())


@inception.mistake
def exponential_before_the_mean(probabilities: Array) -> Any:
    """This is the mean of the exponentials. It should be the exponential of the mean."""
    return np.exp(compute_kl_divergences(probabilities, average_columns(probabilities))).mean()


@inception.mistake
def examples_in_rows(probabilities: Array) -> Any:
    """Each row is treated as an example. The examples are the columns."""
    return ref.inception_score(probabilities.T)


@inception.mistake
def averaged_over_classes(probabilities: Array) -> Any:
    """The terms of a divergence are averaged over the classes. They should be summed."""
    return ref.inception_score(probabilities) ** (1 / len(probabilities))


frechet = Exercise(
    worksheet,
    ref.frechet_distance,
    checks=[Close(rtol=1e-4)],  # allows a small constant on the diagonals
    hints=[
        "np.cov takes an example in each column, and divides by one less than their number.",
        "The trace of a matrix square root is the sum of the square roots of its eigenvalues.",
        "C_1 C_2 is not symmetric, so use np.linalg.eigvals, and keep the real part of the sum.",
    ],
)


@frechet.cases
def generate_feature_cases(rng: Rng) -> Iterator[Case]:
    real = np.array([[0.0, 1.0, 2.0, 5.0], [0.0, 2.0, 1.0, 4.0]])
    yield Case(real, np.array([[1.0, 2.0, 6.0], [3.0, 0.0, -1.0]]))
    for D, *example_counts in (3, 9, 9), (5, 30, 20):
        mixing_matrices = np.eye(D) + rng.uniform(-0.4, 0.4, (2, D, D))
        feature_sets = (
            mixing_matrix @ rng.normal(size=(D, n))
            for mixing_matrix, n in zip(mixing_matrices, example_counts, strict=True)
        )
        yield Case(*(points + rng.normal(size=(D, 1)) for points in feature_sets))


def compute_frechet_distance(
    compute_root_trace: Callable[[Array, Array], Any], real: Array, generated: Array
) -> Any:
    """Return the distance, with `compute_root_trace(C_1, C_2)` as the trace of (C_1 C_2)^(1/2)."""
    C_1, C_2 = np.cov(real), np.cov(generated)
    return (
        compute_squared_mean_distance(real, generated)
        + np.trace(C_1 + C_2)
        - 2 * compute_root_trace(C_1, C_2)
    )


def compute_squared_mean_distance(real: Array, generated: Array) -> Any:
    return np.sum((real.mean(axis=1) - generated.mean(axis=1)) ** 2)


@frechet.mistake
def root_of_each_entry(*feature_sets: Array) -> Any:
    """The square root is elementwise, as with np.sqrt. The square root of a matrix C is a matrix R
    with R @ R = C.
    """
    return compute_frechet_distance(lambda C_1, C_2: np.trace(np.sqrt(C_1 @ C_2)), *feature_sets)


@frechet.mistake
def variances_only(*feature_sets: Array) -> Any:
    """Only the diagonals of the covariances affect the result. This happens if the product and the
    square root are elementwise. Both are matrix operations.
    """
    return compute_frechet_distance(lambda C_1, C_2: np.trace(np.sqrt(C_1 * C_2)), *feature_sets)


@frechet.mistake
def product_taken_as_symmetric(*feature_sets: Array) -> Any:
    """The eigenvalues are those of a symmetric matrix, as eigh assumes, but C_1 C_2 is not
    symmetric.
    """
    return compute_frechet_distance(
        lambda C_1, C_2: np.sqrt(np.linalg.eigvalsh(C_1 @ C_2).clip(0)).sum(), *feature_sets
    )


@frechet.mistake
def divided_by_the_count(*feature_sets: Array) -> Any:
    """The covariances are divided by the number of examples. Divide by that number minus 1."""
    rescaled_sets = [
        features + (features - average_columns(features)) * (np.sqrt(1 - 1 / features.shape[1]) - 1)
        for features in feature_sets
    ]
    return ref.frechet_distance(*rescaled_sets)


@frechet.mistake
def gap_not_squared(*feature_sets: Array) -> Any:
    """The distance between the means is not squared."""
    return (
        ref.frechet_distance(*feature_sets)
        - compute_squared_mean_distance(*feature_sets)
        + np.sqrt(compute_squared_mean_distance(*feature_sets))
    )


@frechet.mistake
def root_of_the_total(*feature_sets: Array) -> Any:
    """This is the square root of the total. The standard score is the total itself."""
    return np.sqrt(ref.frechet_distance(*feature_sets))


manifolds = Exercise(
    worksheet,
    ref.manifold_precision_recall,
    returns="precision recall",
    hints=[
        "Write one helper for the fraction of one set that lies in the other's manifold.",
        "In the sorted distances from a point to its own set, index 0 is the point itself.",
        "A point is inside if any ball contains it, and each ball has its own radius.",
    ],
)


@manifolds.cases
def generate_point_set_cases(rng: Rng) -> Iterator[Case]:
    # The point 5 is on the boundary of the ball around 3. The numbers are exact in floating point.
    yield Case(np.array([[0.0, 1.0, 3.0]]), np.array([[2.0, 5.0, 8.0, 9.0]]), 1)
    # The point 2 is outside the ball of its nearest real point, and inside another.
    yield Case(np.array([[0.0, 0.5, 6.0]]), np.array([[2.0, 2.5, 20.0]]), 1)
    for D, example_count, k in (2, 25, 1), (3, 30, 2), (4, 20, 3):
        yield Case(rng.normal(size=(D, example_count)), 1.3 * rng.normal(0.6, size=(D, 35)), k)


def compute_precision_recall(
    is_inside: Callable[[Array, Array], Any], real: Array, generated: Array, k: int
) -> Any:
    """Return [precision, recall], using `is_inside` as the membership test of a manifold.

    `is_inside` receives the distances from the points to the manifold's points, and their radii.
    """
    return [
        np.mean(
            is_inside(
                compute_distances(points, manifold),
                np.sort(compute_distances(manifold, manifold))[:, k],
            )
        )
        for points, manifold in [(generated, real), (real, generated)]
    ]


@manifolds.mistake
def own_neighbor(real: Array, generated: Array, k: int) -> Any:
    """The balls extend only to neighbor k - 1. This happens if a point is counted as its own
    nearest neighbor.
    """
    return ref.manifold_precision_recall(real, generated, k - 1)


@manifolds.mistake
def precision_and_recall_swapped(real: Array, generated: Array, k: int) -> Any:
    """Precision and recall are swapped. Precision is the fraction of generated points that are in
    the real manifold.
    """
    return ref.manifold_precision_recall(generated, real, k)


@manifolds.mistake
def nearest_ball_only(real: Array, generated: Array, k: int) -> Any:
    """Only the ball of the nearest point is tested. A more distant ball may also contain the
    point.
    """
    return compute_precision_recall(
        lambda distances, radii: distances.min(axis=1) <= radii[distances.argmin(axis=1)],
        real,
        generated,
        k,
    )


@manifolds.mistake
def edge_left_out(real: Array, generated: Array, k: int) -> Any:
    """A point exactly on the boundary of a ball is counted as outside. It should be inside."""
    return compute_precision_recall(
        lambda distances, radii: np.any(distances < radii, axis=1), real, generated, k
    )


@manifolds.mistake
def balls_counted(real: Array, generated: Array, k: int) -> Any:
    """This is the fraction of balls that contain a point, not of points that lie in a ball."""
    return compute_precision_recall(
        lambda distances, radii: np.any(distances <= radii, axis=0), real, generated, k
    )
