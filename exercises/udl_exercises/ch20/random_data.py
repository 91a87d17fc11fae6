"""Notebook 20.1: random data. The cases are synthetic data with the sizes of MNIST-1D."""

from typing import Any

import numpy as np

from udl_exercises.ch20.dataset import CLASS_COUNT, INPUT_LENGTH, create_dataset
from udl_grader import Case, Cells, Exercise, Property, Rng, Worksheet, Wrong, require
from udl_solutions import Array
from udl_solutions.ch20 import random_data as ref

EXAMPLE_COUNT = 4000
TOLERANCE = 0.03
"""The tolerance on both moments, relative to the standard deviation. Sampling error is 0.0025."""

worksheet = Worksheet("20.1", "Random data", chapter="ch20")


def create_sinusoids() -> Array:
    """Return synthetic inputs with mean 0 and variance 1, like those of MNIST-1D.

    Each row and each column is standardized too, so noise or shuffles by row or by column pass.
    """
    example_indices = np.arange(EXAMPLE_COUNT)
    angles = (
        np.outer(np.arange(INPUT_LENGTH), 1 + example_indices % 3) * 2 * np.pi / INPUT_LENGTH
        + example_indices
    )
    return np.asarray(2**0.5 * np.sin(angles.astype(np.float32)), float)


def create_data_global(x: Array, y: Array) -> dict[str, Any]:
    """Return the global `data`, from which the notebook reads its inputs and labels."""
    return {"data": create_dataset(x.T, y)}


def create_input_case(x: Array) -> Case:
    return Case(x, globals=create_data_global(x, np.arange(EXAMPLE_COUNT) % CLASS_COUNT))


def require_matching_noise(noise: Array, x: Array) -> None:
    """Raise `Wrong` unless `noise` is unrelated to `x` and has the same mean and variance."""
    require(noise.std() > 0, "All the entries of the result are equal. Expected random values.")
    # Each sum is an order-independent checksum of the entries in a column or a row.
    has_same_columns, has_same_rows = (
        np.allclose(np.sort(np.exp(noise).sum(axis)), np.sort(np.exp(x).sum(axis)))
        for axis in (0, 1)
    )
    if has_same_columns and has_same_rows:
        has_same_positions = np.allclose(np.cov(noise), np.cov(x), atol=1e-4)
        raise Wrong(
            "The result contains all the real examples, only rearranged. Expected noise.",
            mistake="examples_shuffled" if has_same_positions else "positions_shuffled",
        )
    correlation = np.corrcoef(noise.ravel(), x.ravel())[0, 1]
    require(
        abs(correlation) < 0.1,
        f"The correlation with the real inputs is {correlation:.2f}, expected about 0.",
        "signal_remains",
    )
    mean, deviation = noise.mean(), noise.std()

    def has_moments(expected_mean: float, expected_deviation: float) -> bool:
        error = max(abs(mean - expected_mean), abs(deviation - expected_deviation))
        return bool(error < TOLERANCE * expected_deviation)

    mistake_moments = {
        "variance_for_deviation": (x.mean(), x.var()),
        "mean_left_out": (0, x.std()),
        "standard_noise": (0, 1),
        "unit_interval_scaled": (x.mean() + x.std() / 2, x.std() / 12**0.5),
    }
    require(
        has_moments(x.mean(), x.std()),
        f"The result has mean {mean:.3g} and variance {deviation**2:.3g}. Expected those of "
        f"the inputs, {x.mean():.3g} and {x.var():.3g}.",
        next((name for name, moments in mistake_moments.items() if has_moments(*moments)), ""),
    )


randomized = Exercise(
    worksheet,
    ref.train_data_x_randomized,
    lambda rng: [create_input_case(rng.uniform(1, 2) + rng.uniform(1.5, 2.5) * create_sinusoids())],
    returns="train_data_x_randomized",
    cells=Cells(before="loss_permuted_labels =", typed=create_input_case(create_sinusoids())),
    supplied=["data"],
    placeholder=lambda x: x,
    checks=[Property(require_matching_noise)],
    hints=[
        "Measure the mean and the standard deviation of all the entries together.",
        "np.random.normal takes a mean, a standard deviation and a shape.",
    ],
)


@randomized.variant
def shuffle_all_entries(x: Array) -> Array:
    return np.random.permutation(x.ravel()).reshape(x.shape)


@randomized.variant
def shuffle_each_row(x: Array) -> Array:
    return np.array([np.random.permutation(row) for row in x])


@randomized.mistake
def examples_shuffled(x: Array) -> Array:
    """Whole examples are reordered, which is the same as permuting the labels. Each input should
    itself be noise."""
    return np.random.permutation(x.T).T


@randomized.mistake
def positions_shuffled(x: Array) -> Array:
    """The 40 positions are reordered in the same way in every example, as by a shuffle of the
    rows. A fully connected network learns that just as easily."""
    return np.random.permutation(x)


@randomized.mistake
def signal_remains(x: Array) -> Array:
    """The real inputs are still present in the result. Replace them with noise instead of adding
    noise to them."""
    return x + np.random.normal(size=x.shape)


@randomized.mistake
def variance_for_deviation(x: Array) -> Array:
    """The noise is scaled by the variance. It should be scaled by the standard deviation."""
    return np.random.normal(x.mean(), x.var(), x.shape)


@randomized.mistake
def mean_left_out(x: Array) -> Array:
    """The noise has mean 0. It should have the mean of the inputs."""
    return np.random.normal(0, x.std(), x.shape)


@randomized.mistake
def standard_noise(x: Array) -> Array:
    """The noise has mean 0 and variance 1. It should have the mean and variance of the inputs."""
    return np.random.normal(size=x.shape)


@randomized.mistake
def unit_interval_scaled(x: Array) -> Any:
    """You scale and shift noise that is uniform between 0 and 1, as from np.random.rand. Before
    scaling, the noise must have mean 0 and variance 1."""
    return x.mean() + x.std() * np.random.random(x.shape)


def generate_label_cases(rng: Rng) -> list[Case]:
    """Return labels whose classes differ in size, so that renumbering the classes is detected."""
    y = rng.permutation(np.repeat(np.arange(CLASS_COUNT), np.arange(355, 455, 10)))
    return [Case(y, globals=create_data_global(create_sinusoids(), y))]


def require_permutation(labels: Array, y: Array) -> None:
    """Raise `Wrong` unless `labels` is a random permutation of `y`."""
    if not np.array_equal(np.sort(labels), np.sort(y)):
        mistake_matches = {
            "indices_for_labels": np.array_equal(np.sort(labels), np.arange(EXAMPLE_COUNT)),
            "classes_renamed": 1 < len({*labels}) == len({*zip(y, labels, strict=True)}),
            "labels_redrawn": {*labels} == {*y},
        }
        raise Wrong(
            "The result does not contain each label as often as train_data_y does.",
            mistake=next(filter(mistake_matches.__getitem__, mistake_matches), ""),
        )
    unchanged_fraction = np.mean(labels == y)
    require(
        unchanged_fraction < 0.15,
        f"{unchanged_fraction:.0%} of the examples keep their label, expected about 10%.",
    )
    repeated_fraction = np.mean(labels[1:] == labels[:-1])
    require(
        repeated_fraction < 0.15,
        f"{repeated_fraction:.0%} of the labels equal the previous label, expected about 10%.",
        "labels_sorted" if repeated_fraction > 0.99 else "",
    )


permuted = Exercise(
    worksheet,
    ref.train_data_y_permuted,
    generate_label_cases,
    returns="train_data_y_permuted",
    cells=Cells(before="loss_permuted_labels ="),
    supplied=["data"],
    placeholder=lambda y: y,
    checks=[Property(require_permutation)],
    hints=[
        "The result should contain the same labels, each as often as before.",
        "np.random.permutation returns a shuffled copy.",
    ],
)


@permuted.mistake
def shuffle_returns_nothing(y: Array) -> None:
    """The result is None, which is what np.random.shuffle returns: it works in place."""
    np.random.shuffle(y)


@permuted.mistake
def indices_for_labels(y: Array) -> Array:
    """This is a permutation of the indices 0 to 3999. Use it to index the labels."""
    return np.random.permutation(len(y))


@permuted.mistake
def classes_renamed(y: Array) -> Any:
    """Each class has a new number, but its examples still share a label, so the task is as easy as
    before. Shuffle the labels among the examples."""
    return (y + 1) % CLASS_COUNT


@permuted.mistake
def labels_sorted(y: Array) -> Array:
    """The labels are grouped by class, as after sorting. Put them in a random order."""
    return np.sort(y)


@permuted.mistake
def labels_redrawn(y: Array) -> Array:
    """The classes have changed size, as when labels are generated again or sampled with
    replacement. A permutation uses each of the old labels exactly once."""
    return np.random.choice(y, len(y))
