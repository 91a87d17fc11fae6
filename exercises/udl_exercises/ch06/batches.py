"""Identifies the batch that each stochastic step of notebook 6.3 was computed on."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from udl_exercises.ch06.fitting import GABOR_NOTEBOOK_SIZE, draw_gabor_parameters, draw_gabor_points
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_grader import Case, Check, Property, Rng, Wrong, require, require_frequencies
from udl_solutions import Array
from udl_solutions.ch06.gradients import gabor_loss_gradient

SMALL_SIZE = 6
CALLS_PER_POINT = 12
"""Batches of two then omit some point in every call with a probability below 1e-8."""


def create_batch_check(require_batches: Callable[..., None]) -> Check:
    """Return a check that calls `require_batches(steps, *args)` on many steps with batches of two.

    It uses a small dataset, or one of the notebook's size if the answer fails on that.
    """

    def create_property(point_count: int) -> Property:
        def draw_cases(rng: Rng) -> list[Case]:
            data = draw_gabor_points(rng, point_count)
            return [Case(draw_gabor_parameters(rng), data, rng.uniform(0.3, 0.9), 2)]

        return Property(
            require_batches, draw_cases, squeeze=True, times=CALLS_PER_POINT * point_count
        )

    return allow_narrow_answer(create_property(SMALL_SIZE), create_property(GABOR_NOTEBOOK_SIZE))


def find_nearest_batches(
    steps: list[Array], phi: Array, data: Array, alpha: float, batch_size: int
) -> Any:
    """Return the point indices of each step's batch, or None if some step matches no batch.

    The steps may be alpha times the gradient, or all have the length alpha. The tolerance allows
    for a notebook whose `compute_gradient` was replaced with finite differences.
    """
    batches = np.array([*itertools.combinations_with_replacement(range(data.shape[1]), batch_size)])
    point_updates = -alpha * np.array(
        [gabor_loss_gradient(x, y, phi) for x, y in data.T[:, :, None]]
    )
    batch_updates = point_updates[batches].sum(axis=1)
    lengths = np.linalg.norm(batch_updates, axis=1, keepdims=True)
    for updates in batch_updates, alpha * batch_updates / lengths:
        errors = np.abs(np.array(steps)[:, None] - phi - updates).max(axis=(2, 3))
        if errors.min(axis=1).max() < 1e-3:
            return batches[errors.argmin(axis=1)]
    return None


def count_point_uses(
    steps: list[Array], phi: Array, data: Array, alpha: float, batch_size: int
) -> Array:
    """Return how often each point is in the batch of each step, shape (steps, points)."""
    batches = find_nearest_batches(steps, phi, data, alpha, batch_size)
    if batches is None:
        all_pairs = np.array([*itertools.product(*data)]).T
        is_pairing_wrong = (
            data.shape[1] <= SMALL_SIZE  # otherwise there are too many batches of pairs to search
            and find_nearest_batches(steps, phi, all_pairs, alpha, batch_size) is not None
        )
        raise Wrong(
            f"One of your steps does not match any batch of {batch_size} points.",
            mistake="shuffled_apart" if is_pairing_wrong else "",
        )
    counts: Array = (batches[:, :, None] == range(data.shape[1])).sum(axis=1)
    return counts


def require_every_point_used(steps: list[Array], *args: Any) -> None:
    """Require the batches to vary between calls, and to include every point at least once."""
    counts = count_point_uses(steps, *args)
    require(
        np.ptp(counts, axis=0).any(), f"All {len(steps)} calls used the same batch.", "same_batch"
    )
    total_counts = counts.sum(axis=0)
    require(
        total_counts.all(),
        f"In {len(steps)} calls, column {total_counts.argmin()} of data was never in the batch.",
        "last_point_never_drawn" if total_counts[:-1].all() else "points_never_drawn",
    )


def require_uniform_batches(steps: list[Array], *args: Any) -> None:
    """Require batches without repeated points, in which all points are equally frequent."""
    counts = count_point_uses(steps, *args)
    require(counts.max() == 1, "A batch contains the same point twice.")
    require_frequencies(
        counts.sum(axis=0), len(steps), counts.mean(), "Batches that contain a given point"
    )
