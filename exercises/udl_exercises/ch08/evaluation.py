"""Exercises on held-out data and on measuring test error."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch08.splits import require_uniform_splits, require_valid_folds
from udl_grader import Case, Exercise, Property, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch08 import evaluation as ref

worksheet = Worksheet("8.evaluation", "Held-out data and test error", chapter="ch8")


split = Exercise(
    worksheet,
    ref.split_dataset,
    returns="x_train y_train x_val y_val x_test y_test",
    checks=[Property(require_uniform_splits, times=100)],
    hints=[
        "Work with the indices of the examples, not with the data.",
        "Shuffle the indices once, split them into three parts, and use each part for both x and "
        "y.",
    ],
    banned=["sklearn"],
)


@split.cases
def generate_dataset_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.arange(12.0).reshape(2, 6), np.array([0, 0, 0, 1, 1, 2]), 1, 2)
    x = np.vstack([rng.permutation(20) + rng.random(), rng.normal(size=(2, 20))])
    yield Case(x, rng.normal(size=20), 7, 5)


def split_in_order(x: Array, y: Array, *sizes: int) -> tuple[Array, ...]:
    """Split `x` and `y` without shuffling. `sizes` are the validation and test set sizes."""
    val, test, train = zip(
        np.hsplit(x, np.cumsum(sizes)), np.split(y, np.cumsum(sizes)), strict=True
    )
    return *train, *val, *test


@split.mistake
def not_shuffled(x: Array, y: Array, n_val: int, n_test: int) -> Any:
    """You split the data in a fixed order. Shuffle it again in each call, and do not set a seed."""
    return split_in_order(x, y, n_val, n_test)


@split.mistake
def shuffled_apart(x: Array, y: Array, n_val: int, n_test: int) -> Any:
    """x and y are in different orders. Use the same permutation of the indices for both."""
    return ref.split_dataset(x, np.random.permutation(y), n_val, n_test)


@split.mistake
def sets_drawn_separately(*args: Any) -> Any:
    """An example is drawn more than once. Take all three sets from a single permutation."""
    return *ref.split_dataset(*args)[:4], *ref.split_dataset(*args)[4:]


@split.mistake
def rotated(x: Array, y: Array, n_val: int, n_test: int) -> Any:
    """Whether two examples are in the same set depends on their original indices. Shuffle the
    individual examples.
    """
    shift = np.random.randint(len(y))
    return split_in_order(np.roll(x, shift, axis=1), np.roll(y, shift), n_val, n_test)


k_fold = Exercise(
    worksheet,
    ref.k_fold_splits,
    checks=[Property(require_valid_folds, raw=True)],
    hints=[
        "Make the k folds first. Each training set then contains every index that is not in its "
        "fold.",
        "If k does not divide n_data, the first n_data % k folds can take one extra index.",
    ],
    banned=["sklearn"],
)
k_fold.cases(lambda rng: [Case(6, 3), Case(11, 4), Case(4, 4), Case(int(rng.integers(20, 50)), 7)])


@k_fold.variant
def return_shuffled_lists(n_data: int, k: int) -> Any:
    order = np.random.permutation(n_data)
    return [[order[part].tolist() for part in pair] for pair in ref.k_fold_splits(n_data, k)]


@k_fold.mistake
def remainder_never_validated(n_data: int, k: int) -> Any:
    """Every fold has n_data // k indices, so the remaining indices are never validated."""
    folds = np.arange(n_data // k * k).reshape(k, -1)
    return [(np.setdiff1d(range(n_data), fold), fold) for fold in folds]


@k_fold.mistake
def remainder_in_last_fold(n_data: int, k: int) -> Any:
    """The last fold takes all the remaining indices. Distribute them so that no fold gets more than
    one.
    """
    folds = np.split(np.arange(n_data), np.arange(1, k) * (n_data // k))
    return [(np.setdiff1d(range(n_data), fold), fold) for fold in folds]


@k_fold.mistake
def pair_reversed(n_data: int, k: int) -> Any:
    """You train on one fold and validate on the rest. The training indices come first."""
    return [pair[::-1] for pair in ref.k_fold_splits(n_data, k)]


decomposition = Exercise(
    worksheet,
    ref.noise_bias_variance,
    equation="8.7",
    returns="noise bias variance",
    hints=[
        "Compute each term for one column, then average over the columns.",
        "Noise and variance are mean squared deviations from a column's mean. Bias compares the "
        "two means.",
    ],
)


@decomposition.cases
def generate_prediction_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, 0.0], [3.0, 0.0], [5.0, 6.0]]), np.array([[0.0, 2.0], [2.0, 6.0]]))
    for n_models, n_measurements, n_inputs in (5, 3, 8), (4, 9, 6):
        yield Case(
            rng.normal(size=(n_models, n_inputs)), rng.normal(1, 0.5, (n_measurements, n_inputs))
        )


@decomposition.mistake
def sample_variances(predictions: Array, y: Array) -> Any:
    """You divide by one less than the number of rows, so the terms exceed the total error."""
    bias = ref.noise_bias_variance(predictions, y)[1]
    return y.var(axis=0, ddof=1).mean(), bias, predictions.var(axis=0, ddof=1).mean()


@decomposition.mistake
def variance_of_whole_table(predictions: Array, y: Array) -> Any:
    """You take variances over whole arrays, which includes the variation of the function between
    inputs.
    """
    return y.var(), ref.noise_bias_variance(predictions, y)[1], predictions.var()


@decomposition.mistake
def bias_against_measurements(predictions: Array, y: Array) -> Any:
    """You compare the mean model with each measurement, so the bias includes the noise."""
    noise, bias, variance = ref.noise_bias_variance(predictions, y)
    return noise, bias + noise, variance


@decomposition.mistake
def bias_of_each_model(predictions: Array, y: Array) -> Any:
    """You compare each model with the true function, so the bias includes the variance."""
    noise, bias, variance = ref.noise_bias_variance(predictions, y)
    return noise, bias + variance, variance


error_rate = Exercise(
    worksheet,
    ref.percent_error,
    hints=[
        "The softmax preserves the order of the scores, so you do not need it.",
        "argmax along axis 0 gives each example's predicted class.",
    ],
)


@error_rate.cases
def generate_logit_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[2.0, -3.0, 0.5, 1.0], [1.0, -1.0, 0.0, 4.0]]), np.array([0, 1, 1, 1]))
    for n_classes, batch_size in (3, 7), (5, 5), (10, 41):
        logits = rng.normal(size=(n_classes, batch_size))
        random_labels = rng.integers(n_classes, size=batch_size)
        yield Case(
            logits, np.where(rng.random(batch_size) < 0.6, logits.argmax(axis=0), random_labels)
        )


@error_rate.mistake
def accuracy(logits: Array, labels: Array) -> float:
    """You count the examples that are classified correctly."""
    return 100 - ref.percent_error(logits, labels)


@error_rate.mistake
def fraction(logits: Array, labels: Array) -> float:
    """You return a fraction, but the task asks for a percentage."""
    return ref.percent_error(logits, labels) / 100


@error_rate.mistake
def divided_by_classes(logits: Array, labels: Array) -> float:
    """You divide by len(logits), the number of classes. The examples are the columns."""
    return ref.percent_error(logits, labels) * len(labels) / len(logits)
