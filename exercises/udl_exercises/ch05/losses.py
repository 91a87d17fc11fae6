"""Exercises on losses that are computed directly from a network's outputs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared import squared_errors
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05 import bernoulli, categorical
from udl_solutions.ch05 import losses as ref

worksheet = Worksheet("5.losses", "Losses in practice", chapter="ch5")

SATURATION_NOTE = "Note that logits of this magnitude make probabilities round to 0 or 1."

squared_error = Exercise(
    worksheet,
    ref.squared_error_loss,
    equation="5.26",
    hints=[
        "The losses of independent outputs are summed, like those of independent examples.",
        "With no axis, np.sum sums every entry of an array.",
    ],
)
squared_errors.add_mistakes(squared_error)


@squared_error.cases
def generate_prediction_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, 2.0], [0.0, -1.0]]), np.array([[1.5, 0.0], [1.0, 2.0]]))
    for shape in (1, 6), (4, 9):
        yield Case(*rng.normal(size=(2, *shape)))


variance = Exercise(
    worksheet,
    ref.best_variance,
    equation="5.13",
    hints=[
        "Write the negative log-likelihood as a function of the variance only.",
        "Differentiate it with respect to sigma squared, and set the derivative to zero.",
    ],
)


@variance.cases
def generate_residual_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1.0, 2.0, 0.0]), np.array([1.5, 0.0, 1.0]))
    for size in 5, 20:
        yield Case(*rng.normal(size=(2, size)))


@variance.mistake
def residuals_centred(y: Array, mu: Array) -> Any:
    """You subtract the mean error before squaring, as np.var does. Do not center the errors."""
    return np.var(y - mu)


@variance.mistake
def standard_deviation(y: Array, mu: Array) -> Any:
    """This is sigma. The task asks for the variance, sigma squared."""
    return np.sqrt(ref.best_variance(y, mu))


@variance.mistake
def divided_by_one_fewer(y: Array, mu: Array) -> float:
    """You divide by I - 1. Maximum likelihood divides by I."""
    return ref.best_variance(y, mu) * len(y) / (len(y) - 1)


heteroscedastic = Exercise(
    worksheet,
    ref.heteroscedastic_loss,
    equation="5.15",
    checks=[Close(rtol=1e-5)],
    hints=[
        "Each example has its own normal distribution.",
        "Take the logarithm of equation 5.7 by hand. It has two terms, and both vary now.",
    ],
)


@heteroscedastic.cases
def generate_heteroscedastic_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1.0, 0.0, 2.0]), np.array([[0.5, 1.0, 2.0], [0.5, 2.0, 1.0]]))
    yield Case(np.array([1.0, 0.0, 2.0]), np.array([[0.5, 1.0, 2.0], [-0.5, 2.0, -1.0]]))
    sigma, y = 2 * draw_coefficients(rng, 12), rng.normal(size=12)
    yield Case(y, np.array([y + sigma * rng.uniform(-2, 2, 12), sigma]))


@heteroscedastic.mistake
def log_term_dropped(y: Array, outputs: Array) -> Any:
    """The logarithm of the variance is missing.
    Without it, a larger variance would always reduce the loss."""
    return np.sum((y - outputs[0]) ** 2 / (2 * outputs[1] ** 2))


@heteroscedastic.mistake
def constant_dropped(y: Array, outputs: Array) -> Any:
    """You omit the term in 2 pi. It does not move the minimum, but the task includes it."""
    return ref.heteroscedastic_loss(y, outputs) - len(y) * np.log(2 * np.pi) / 2


def generate_extreme_binary_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1, 0]), np.array([-1000.0, -1000.0]))
    yield Case(np.array([0, 1, 1]), np.array([900.0, 800.0, 0.0]) + rng.normal(size=3))


binary = Exercise(
    worksheet,
    ref.binary_cross_entropy,
    equation="5.20",
    checks=[Close(), Close(generate_extreme_binary_cases, because=SATURATION_NOTE)],
    hints=[
        "Simplify -log(sigmoid(z)) on paper, so that the sigmoid is never computed.",
        "np.logaddexp(0, z) is log(1 + exp(z)) without overflow.",
    ],
)


@binary.cases
def generate_binary_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1, 0, 1]), np.array([2.0, -1.0, -0.5]))
    for size in 6, 20:
        yield Case(rng.integers(0, 2, size), rng.uniform(-4, 4, size))


@binary.mistake
def through_probabilities(y: Array, logits: Array) -> float:
    """You take the logarithm of the sigmoid, which for large logits has rounded to 0 or 1."""
    return bernoulli.compute_negative_log_likelihood(y, bernoulli.sigmoid(logits))


@binary.mistake
def binary_mean(y: Array, logits: Array) -> float:
    """You average over the examples. The loss in the book is their sum."""
    return ref.binary_cross_entropy(y, logits) / len(y)


def generate_extreme_multiclass_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1, 0]), np.array([[1000.0, -1000.0], [0.0, -999.0], [998.0, -1002.0]]))
    yield Case(rng.integers(0, 4, 5), rng.uniform(-1000, 1000, (4, 5)))


multiclass = Exercise(
    worksheet,
    ref.multiclass_cross_entropy,
    equation="5.24",
    checks=[Close(), Close(generate_extreme_multiclass_cases, atol=1e-6, because=SATURATION_NOTE)],
    hints=[
        "Use the second line of equation 5.24, which has no softmax in it.",
        "Subtract each column's own largest entry before exponentiating.",
    ],
)


@multiclass.cases
def generate_multiclass_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([2, 0]), np.array([[1.0, 0.0], [2.0, 0.0], [3.0, -1.0]]))
    for class_count, size in (4, 4), (5, 12):
        yield Case(rng.integers(0, class_count, size), rng.uniform(-3, 3, (class_count, size)))


@multiclass.mistake
def through_the_softmax(y: Array, logits: Array) -> float:
    """You compute the softmax and then its logarithm. A small probability rounds to 0 first."""
    return categorical.compute_negative_log_likelihood(y, categorical.softmax(logits))


@multiclass.mistake
def multiclass_mean(y: Array, logits: Array) -> float:
    """You average over the examples. The loss in the book is their sum."""
    return ref.multiclass_cross_entropy(y, logits) / len(y)


poisson = Exercise(
    worksheet,
    ref.poisson_loss,
    equation="5.36",
    hints=["Take the logarithm of the distribution by hand.", "math.lgamma(k + 1) is log(k!)."],
)


@poisson.cases
def generate_count_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([0, 3]), np.array([0.0, 1.0]))
    for size in 5, 12:
        yield Case(rng.integers(0, 21, size), rng.uniform(0, 3, size))


@poisson.mistake
def factorial_dropped(counts: Array, log_rates: Array) -> Any:
    """You omit log(k!). It does not move the minimum, but the task includes it."""
    return np.sum(np.exp(log_rates) - counts * log_rates)


divergence = Exercise(
    worksheet,
    ref.kl_divergence,
    equation="5.27",
    checks=[Close(rtol=1e-5, atol=1e-6)],
    hints=[
        "The integral becomes a sum.",
        "In NumPy, 0 * log(0) is NaN, so remove those entries first.",
    ],
)


@divergence.cases
def generate_distribution_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([0.5, 0.5]), np.array([0.9, 0.1]))
    yield Case(np.array([0.0, 0.25, 0.75, 0.0]), np.array([0.2, 0.5, 0.3, 0.0]))
    for size in 4, 10:
        yield Case(*categorical.softmax(rng.uniform(-1, 1, (size, 2))).T.copy())


@divergence.mistake
def zeros_not_handled(q: Array, p: Array) -> Any:
    """Where q is zero you compute 0 * log(0), which gives NaN. Those terms count as zero."""
    return np.sum(q * np.log(q / p))


@divergence.mistake
def direction_reversed(q: Array, p: Array) -> float:
    """This is KL[p || q]. The divergence is not symmetric, and here q provides the weights."""
    return ref.kl_divergence(p, q)


@divergence.mistake
def in_bits(q: Array, p: Array) -> Any:
    """You use the logarithm to base 2. The book uses the natural logarithm."""
    return ref.kl_divergence(q, p) / np.log(2)
