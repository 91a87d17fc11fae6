"""Exercises on early stopping, dropout and label smoothing."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.causes import attribute_failure_to
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Property, Rng, Worksheet, require, require_frequencies
from udl_solutions import Array
from udl_solutions.ch09 import heuristics as ref

worksheet = Worksheet("9.heuristics", "Heuristics that regularize", chapter="ch9")

early_stopping = Exercise(
    worksheet,
    ref.early_stopping,
    returns="best_epoch last_epoch",
    hints=[
        "Iterate over the epochs, and track the best epoch so far and the number of epochs since "
        "it.",
        "Stop when the distance from the best epoch reaches patience.",
    ],
)


@early_stopping.cases
def generate_loss_curve_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([5.0, 3.0, 4.0, 3.5, 2.0, 1.0]), 2)
    yield Case(np.array([5.0, 6.0, 4.0, 4.5, 3.0, 3.0, 3.0, 3.5, 1.0]), 2)
    yield Case(np.array([4.0, 3.0, 2.0, 2.5]), 3)
    yield Case(np.array([1.0, 2.0, 0.5]), 1)
    yield Case(np.array([3.0, 2.0, 1.0]), 1)
    yield Case(np.array([2.0, 2.0, 3.0, 1.0]), 2)
    for patience in 2, 3, 5:
        yield Case(1 + np.linspace(-1.5, 1, 25) ** 2 + rng.uniform(0, 0.5, 25), patience)


@early_stopping.mistake
def looks_past_the_stop(losses: Array, patience: int) -> Any:
    """You pick the best epoch of the whole curve, but the epochs after the stop are never run."""
    return np.argmin(losses), ref.early_stopping(losses, patience)[1]


@early_stopping.mistake
def waits_one_more(losses: Array, patience: int) -> Any:
    """You wait one epoch too long. Stop when the count reaches patience, not when it exceeds
    patience.
    """
    return ref.early_stopping(losses, patience + 1)


@early_stopping.mistake
def ties_improve(losses: Array, patience: int) -> Any:
    """You count a loss that equals the best as an improvement. It must be lower."""
    return ref.early_stopping(losses - 1e-12 * np.arange(len(losses)), patience)


def generate_training_cases(rng: Rng) -> Iterator[Case]:
    """Yield positive activations, so that every zero in a result is a dropped entry."""
    for rate in 0.2, float(rng.uniform(0.6, 0.8)):
        yield Case(np.abs(draw_coefficients(rng, 40, 60)), rate, True)


def require_independent_dropout(
    results: list[Array], H: Array, rate: float, training: bool
) -> None:
    """Require that each entry of `H` is zeroed independently with probability `rate`."""
    outputs = np.array(results)
    dropped = outputs == 0
    require(
        np.all(dropped | np.isclose(outputs, H)),
        "In training, the entries that are kept should be unchanged.",
    )
    for axis, mistake in enumerate(
        ["same_mask", "whole_examples_dropped", "one_mask_for_the_batch"]
    ):
        is_mask_repeated = (dropped.any(axis=axis) == dropped.all(axis=axis)).all()
        is_partly_dropped = 0 < dropped.mean() < 1
        require(
            not (is_mask_repeated and is_partly_dropped),
            "The entries are not dropped independently.",
            mistake,
        )
    with attribute_failure_to("rate_of_keeping" if abs(dropped.mean() - (1 - rate)) < 0.04 else ""):
        require_frequencies(dropped.sum(), dropped.size, rate, "Entries that are dropped")
    for axis, pair_description in enumerate(["two calls", "adjacent units", "adjacent examples"]):
        dropped_along_axis = np.moveaxis(dropped, axis, 0)
        both_dropped = dropped_along_axis[::2] & dropped_along_axis[1::2]
        require_frequencies(
            both_dropped.sum(),
            both_dropped.size,
            rate**2,
            f"Entries dropped in both of {pair_description}",
        )


dropout = Exercise(
    worksheet,
    ref.dropout_activations,
    checks=[Close(), Property(require_independent_dropout, generate_training_cases, times=2)],
    hints=[
        "Compare uniform random numbers, one for each entry, with rate.",
        "In training, an entry is kept with probability 1 - rate.",
    ],
)
dropout.equivalent("> rate", because="a draw never equals the rate")


@dropout.cases
def generate_inference_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, 2.0], [4.0, 0.0]]), 0.25, False)
    yield Case(np.abs(draw_coefficients(rng, 3, 5)), float(rng.uniform(0.55, 0.9)), False)


@dropout.mistake
def not_scaled(H: Array, rate: float, training: bool) -> Array:
    """You return H unchanged at inference, as libraries do. The book scales H at inference."""
    return ref.dropout_activations(H, rate, True) if training else H


@dropout.mistake
def rate_of_keeping(H: Array, rate: float, training: bool) -> Array:
    """You keep each entry with probability rate. rate is the probability of dropping an entry."""
    return ref.dropout_activations(H, 1 - rate, training)


@dropout.mistake
def one_mask_for_the_batch(H: Array, rate: float, training: bool) -> Any:
    """A unit is dropped for all the examples at once. Each example needs its own mask."""
    return H * ref.dropout_activations(np.ones((len(H), 1)), rate, training)


@dropout.mistake
def whole_examples_dropped(H: Array, rate: float, training: bool) -> Any:
    """You drop whole columns, which are examples. Each unit needs its own draw."""
    return one_mask_for_the_batch(H.T, rate, training).T


@dropout.mistake
def same_mask(H: Array, rate: float, training: bool) -> Any:
    """Every call drops the same entries. Draw a new mask in each call, and do not set a seed inside
    the function.
    """
    return H * (np.random.default_rng(0).random(H.shape) >= rate if training else 1 - rate)


label_smoothing = Exercise(
    worksheet,
    ref.label_smoothed_loss,
    equation="5.24",
    checks=[Close(rtol=1e-5)],
    hints=[
        "Build the (K, I) array of targets, and weight the negative log-probabilities by it.",
        "A log-probability is the logit minus the log of its column's sum of exponentials.",
    ],
)


@label_smoothing.cases
def generate_label_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([2, 0]), np.array([[1.0, 0.0], [2.0, 0.0], [3.0, -1.0]]), 0.1)
    for n_classes, batch_size in (4, 4), (2, 5), (5, 12):
        logits = rng.uniform(-3, 3, (n_classes, batch_size))
        yield Case(rng.integers(0, n_classes, batch_size), logits, float(rng.uniform(0.05, 0.4)))


@label_smoothing.mistake
def shared_among_all(y: Array, logits: Array, rho: float) -> float:
    """You distribute rho over all K classes, as PyTorch does. The book excludes the true class."""
    return ref.label_smoothed_loss(y, logits, rho * (1 - 1 / len(logits)))


@label_smoothing.mistake
def other_classes_ignored(y: Array, logits: Array, rho: float) -> float:
    """You only scale the true class's term. The other classes have targets above zero too."""
    return (1 - rho) * ref.label_smoothed_loss(y, logits, 0)


@label_smoothing.mistake
def averaged(y: Array, logits: Array, rho: float) -> float:
    """You average over the examples. The book's loss is their sum."""
    return ref.label_smoothed_loss(y, logits, rho) / len(y)
