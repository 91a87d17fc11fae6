"""Checks of the batches of one epoch."""

from typing import Any

import numpy as np

from udl_exercises.shared.causes import attribute_failure_to
from udl_grader import array, items, require, require_frequencies
from udl_solutions import Array


def read_epoch_order(result: Any, n_data: int, batch_size: int) -> Array:
    """Return the concatenated batches. Raise `Wrong` if a size is wrong or an index is missing."""
    sizes = [min(batch_size, n_data - start) for start in range(0, n_data, batch_size)]
    names = [f"result[{index}]" for index in range(len(sizes))]
    is_remainder_missing = (
        n_data % batch_size and type(result) is list and len(result) == len(sizes) - 1
    )
    with attribute_failure_to("remainder_dropped" if is_remainder_missing else ""):
        batches = zip(items(result, names), sizes, names, strict=True)
    order = np.concatenate([array(batch, [size], name) for batch, size, name in batches])
    missing_indices = set(range(n_data)).difference(order)
    require(
        not missing_indices,
        f"Index {min(missing_indices, default=0)} is in no batch.",
        "each_batch_drawn_afresh" if len(set(order)) < n_data else "",
    )
    return order


def require_uniform_shuffle(results: list[Any], n_data: int, batch_size: int) -> None:
    """Require indices to be assigned to batches uniformly at random.

    The order within a batch does not matter, so only batch membership is counted.
    """
    orders = [read_epoch_order(result, n_data, batch_size) for result in results]
    batch_indices = np.array([order.argsort() for order in orders]) // batch_size
    require(
        np.ptp(batch_indices, axis=0).any(), "Every call gives the same batches.", "not_shuffled"
    )
    is_in_first_batch, first_probability = batch_indices == 0, batch_size / n_data
    require_frequencies(
        is_in_first_batch.sum(axis=0),
        len(results),
        first_probability,
        "One index is in the first batch",
    )
    pair_counts = (batch_indices[:, 1:] == batch_indices[:, :1]).sum(axis=0)
    pair_probability = (batch_size - 1) / (n_data - 1)
    with attribute_failure_to("only_batches_shuffled"):
        require_frequencies(
            pair_counts, len(results), pair_probability, "Two indices share a batch"
        )
