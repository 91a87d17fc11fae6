"""Exercises on the gradients of the losses of chapter 5, which start a backward pass."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Advice, Case, Close, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch05 import losses
from udl_solutions.ch07 import derivatives as ref

worksheet = Worksheet("7.losses", "Gradients of losses", chapter="ch7")


def add_gradient_exercise(
    loss_function: Callable[..., float],
    reference: Callable[..., Array],
    equation: str,
    *hints: str,
    overflow_case: Case | None = None,
) -> Exercise:
    """Add and return an exercise that asks for the gradient of `loss_function`.

    The gradient is with respect to the second argument. An answer that fails only `overflow_case`
    passes with a remark.
    """
    exercise = Exercise(worksheet, reference, equation=equation, hints=hints)
    exercise.checks = [Gradient(loss_function, exercise.parameters[1])]
    if overflow_case:
        stability_check = Close(lambda rng: [overflow_case], atol=1e-4, squeeze=True)
        remark = "The computation overflows for logits such as 1000 or -1000."
        exercise.checks = [*exercise.checks, Advice(stability_check, remark)]

    @exercise.mistake
    def sign_reversed(targets: Array, outputs: Array) -> Any:
        """The sign is reversed. The gradient points in the direction of increasing loss."""
        return -reference(targets, outputs)

    @exercise.mistake
    def averaged(targets: Array, outputs: Array) -> Any:
        """You divide by the number of examples. The book's loss is a sum, not a mean."""
        return reference(targets, outputs) / outputs.shape[-1]

    return exercise


squared_error = add_gradient_exercise(
    losses.squared_error_loss,
    ref.squared_error_gradient,
    "7.36",
    "Each output appears in just one term of the sum.",
    "Differentiate the square in that term. Note which of the two values is subtracted.",
)


@squared_error.cases
def generate_prediction_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[1.0, 2.0]]), np.array([[1.5, 0.0]]))
    yield Case(*rng.normal(size=(2, 3, 4)))


@squared_error.mistake
def factor_of_two_left_out(Y: Array, outputs: Array) -> Any:
    """The gradient is half the expected value. Differentiating a square gives a factor of 2."""
    return outputs - Y


binary_cross_entropy = add_gradient_exercise(
    losses.binary_cross_entropy,
    ref.binary_cross_entropy_gradient,
    "7.37",
    "Apply the chain rule through the sigmoid, and simplify. Nearly everything cancels.",
    "Treat y = 0 and y = 1 separately, and then find one formula for both.",
    overflow_case=Case(np.array([0, 1, 0, 1]), np.array([1000.0, 1000.0, -1000.0, -1000.0])),
)


@binary_cross_entropy.cases
def generate_binary_label_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1, 0, 1]), np.array([0.0, 1.0, -2.0]))
    yield Case(rng.integers(0, 2, 8), rng.uniform(-4, 4, 8))


@binary_cross_entropy.mistake
def by_the_probability(y: Array, logits: Array) -> Any:
    """This is the gradient with respect to the probabilities. Apply the chain rule once more,
    through the sigmoid.
    """
    return ref.binary_cross_entropy_gradient(y, logits) / ref.sigmoid_derivative(logits)


@binary_cross_entropy.mistake
def sigmoid_not_applied(y: Array, logits: Array) -> Any:
    """You treat the logits as probabilities. The sigmoid has not been applied to them yet."""
    return logits - y


multiclass_cross_entropy = add_gradient_exercise(
    losses.multiclass_cross_entropy,
    ref.multiclass_cross_entropy_gradient,
    "5.24",
    "An example's loss is the log of the sum of exp(logits), minus the logit of its true class.",
    "The derivative of the first term is the softmax. The second term affects one entry of the "
    "column.",
    overflow_case=Case(
        np.array([0, 1]), np.array([[1000.0, -999.0], [999.0, -1000.0], [0.0, -1001.0]])
    ),
)


@multiclass_cross_entropy.cases
def generate_class_label_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([2, 0]), np.array([[0.0, 1.0], [1.0, -1.0], [2.0, 0.5]]))
    for n_classes, batch_size in (4, 4), (3, 6):
        yield Case(
            rng.integers(0, n_classes, batch_size), rng.uniform(-3, 3, (n_classes, batch_size))
        )


@multiclass_cross_entropy.mistake
def own_class_only(y: Array, logits: Array) -> Any:
    """Only the true class has a gradient. The other logits also affect the denominator of the
    softmax.
    """
    return ref.multiclass_cross_entropy_gradient(y, logits) * np.eye(len(logits))[:, y]


@multiclass_cross_entropy.mistake
def softmax_along_rows(y: Array, logits: Array) -> Any:
    """Your softmax normalizes over the examples. Each column should sum to 1."""
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True) - np.eye(len(logits))[:, y]


poisson = add_gradient_exercise(
    losses.poisson_loss,
    ref.poisson_loss_gradient,
    "5.36",
    "Write the negative logarithm of the probability in terms of log_rates first.",
    "The logarithm of rate ** k is k * log_rates, and k! is a constant.",
)


@poisson.cases
def generate_count_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([0, 3]), np.array([0.0, 1.0]))
    yield Case(rng.integers(0, 10, 8), rng.uniform(-1, 2.5, 8))


@poisson.mistake
def by_the_rate(counts: Array, log_rates: Array) -> Any:
    """This is the gradient with respect to the rates. Apply the chain rule once more, through the
    exponential.
    """
    return 1 - counts / np.exp(log_rates)


heteroscedastic = add_gradient_exercise(
    losses.heteroscedastic_loss,
    ref.heteroscedastic_loss_gradient,
    "5.15",
    "Row 1 appears twice in the loss: in the logarithm, and in the denominator of the squared "
    "error term.",
    "The logarithm of a square has the derivative 2 / s, for both positive and negative s.",
)


@heteroscedastic.cases
def generate_heteroscedastic_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1.0, 0.0, 2.0]), np.array([[0.0, 3.0, 1.0], [2.0, -1.0, 0.5]]))
    yield Case(rng.normal(size=6), draw_coefficients(rng, 2, 6))


@heteroscedastic.mistake
def by_the_variance(y: Array, outputs: Array) -> Any:
    """Row 1 is the gradient with respect to the variance. Apply the chain rule once more, through
    the square.
    """
    return ref.heteroscedastic_loss_gradient(y, outputs) / [np.ones(len(y)), 2 * outputs[1]]


@heteroscedastic.mistake
def logarithm_left_out(y: Array, outputs: Array) -> Any:
    """Row 1 lacks a term. The normalizing constant depends on the variance too."""
    return ref.heteroscedastic_loss_gradient(y, outputs) - [np.zeros(len(y)), 1 / outputs[1]]
