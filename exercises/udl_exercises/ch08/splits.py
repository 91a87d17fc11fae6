"""Properties of dataset splits and of cross-validation folds."""

from typing import Any

import numpy as np

from udl_exercises.shared.causes import attribute_failure_to
from udl_grader import array, items, require, require_frequencies
from udl_solutions import Array


def require_uniform_splits(
    results: list[list[Array]], x: Array, y: Array, n_val: int, n_test: int
) -> None:
    """Require that `results` are uniformly random partitions that keep inputs with targets.

    Each example is identified by its first input feature.
    """
    sizes = np.array([len(y) - n_val - n_test, n_val, n_test])
    inputs = np.array([np.hstack(result[::2]) for result in results])
    targets = np.array([np.hstack(result[1::2]) for result in results])
    example_indices = np.abs(inputs[:, 0, :, None] - x[0]).argmin(axis=2)
    require(
        np.allclose(inputs, x[:, example_indices].swapaxes(0, 1), atol=1e-6),
        "The columns of the results are not all columns of x.",
    )
    require(
        (np.sort(example_indices) == np.arange(len(y))).all(),
        "An example is used twice and another is missing.",
        "sets_drawn_separately",
    )
    require(
        np.allclose(targets, y[example_indices], atol=1e-6),
        "The inputs are not paired with their original targets.",
        "shuffled_apart" if np.allclose(np.sort(targets), np.sort(y), atol=1e-6) else "",
    )
    require(
        np.ptp(example_indices, axis=0).any(), "Every call gives the same split.", "not_shuffled"
    )
    set_indices = np.repeat(range(3), sizes)[example_indices.argsort()]
    for index, name in enumerate(["training", "validation", "test"]):
        counts, probability = (set_indices == index).sum(axis=0), sizes[index] / len(y)
        require_frequencies(
            counts, len(results), probability, f"Splits that put a given example in the {name} set"
        )
    with attribute_failure_to("rotated"):
        require_frequencies(
            (set_indices[:, 1:] == set_indices[:, :-1]).sum(axis=0),
            len(results),
            sizes @ (sizes - 1) / (len(y) * (len(y) - 1)),
            "Splits with two adjacent examples in the same set",
        )


def require_valid_folds(result: Any, n_data: int, k: int) -> None:
    """Require `k` pairs (train, validation) whose validation sets evenly partition the indices."""
    folds = []
    for index, pair in enumerate(items(result, [f"result[{fold}]" for fold in range(k)])):
        parts = items(pair, ["train", "validation"], f"Split {index}")
        train, fold = (array(part, [None], f"A set in split {index}") for part in parts)
        require(
            not np.isin(fold, train).any(),
            f"The training and validation sets of split {index} overlap.",
        )
        require(
            sorted([*train, *fold]) == list(range(n_data)),
            f"Split {index} should contain each index from 0 to {n_data - 1} exactly once.",
        )
        folds.append(fold)
    require(
        sorted(np.concatenate(folds)) == list(range(n_data)),
        "Each index should be in exactly one of the validation sets.",
    )
    sizes = [len(fold) for fold in folds]
    require(np.ptp(sizes) <= 1, f"The folds have sizes {sizes}, which differ by more than one.")
