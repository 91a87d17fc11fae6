"""Common mistakes in a sum of squares, for every exercise that asks for one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from udl_grader import Exercise
from udl_solutions import Array


def compute_centered_loss(errors: Array) -> float:
    """Return the sum of squares after the optimal constant is added to every prediction."""
    return float(errors.size * errors.var())


def add_mistakes(exercise: Exercise, errors: Callable[..., Array] = np.subtract) -> None:
    """Add the mistakes in squaring and summing to `exercise`.

    `errors` takes the exercise's arguments, and returns the differences that must be squared.
    """

    @exercise.mistake
    def mean_for_sum(*args: Any) -> Any:
        """You average the squared errors. The loss in the book is their sum."""
        return np.mean(errors(*args) ** 2)

    @exercise.mistake
    def square_of_sum(*args: Any) -> Any:
        """You sum the errors and then square.
        Square each one first, or errors of opposite sign cancel."""
        return np.sum(errors(*args)) ** 2

    @exercise.mistake
    def absolute_errors(*args: Any) -> Any:
        """You sum the absolute errors without squaring them."""
        return np.sum(np.abs(errors(*args)))

    @exercise.mistake
    def halved(*args: Any) -> Any:
        """You halve the sum, as some books do. The loss in this book has no factor of 1/2."""
        return np.sum(errors(*args) ** 2) / 2

    @exercise.mistake
    def not_summed(*args: Any) -> Any:
        """You return each squared error. The loss is one number, their sum."""
        return errors(*args) ** 2

    @exercise.mistake
    def half_the_mean(*args: Any) -> Any:
        """You return half the mean of the squared errors. The loss in the book is their sum."""
        return np.mean(errors(*args) ** 2) / 2

    @exercise.mistake
    def root_of_sum(*args: Any) -> Any:
        """This is the square root of the loss, which is what a norm returns.
        Do not take the square root."""
        return np.linalg.norm(errors(*args))

    @exercise.mistake
    def root_mean_square(*args: Any) -> Any:
        """This is the root mean squared error. The loss is a sum, with no square root."""
        return np.sqrt(np.mean(errors(*args) ** 2))

    @exercise.mistake
    def errors_not_squared(*args: Any) -> Any:
        """You sum the errors without squaring them, so errors of opposite sign cancel."""
        return np.sum(errors(*args))

    @exercise.mistake
    def reversed_errors_not_squared(*args: Any) -> Any:
        """You sum the errors without squaring them, so errors of opposite sign cancel."""
        return -np.sum(errors(*args))

    @exercise.mistake
    def first_error_only(*args: Any) -> Any:
        """This is the squared error of the first example only. Sum over all examples."""
        return np.sum(errors(*args)[..., 0] ** 2)

    @exercise.mistake
    def last_error_only(*args: Any) -> Any:
        """This is the squared error of the last example only. Sum over all examples."""
        return np.sum(errors(*args)[..., -1] ** 2)


def add_pairing_mistakes(exercise: Exercise) -> None:
    """Add the mistakes for an `exercise` whose arguments are the targets and the predictions."""

    @exercise.mistake
    def difference_of_squares(y: Array, predicted: Array) -> Any:
        """You square and then subtract. Subtract first, then square each difference."""
        return np.sum(y**2 - predicted**2)

    @exercise.mistake
    def only_predictions_squared(y: Array, predicted: Array) -> Any:
        """Only the predictions are squared. Square the whole difference."""
        return np.sum(y - predicted**2)

    @exercise.mistake
    def reversed_difference_of_squares(y: Array, predicted: Array) -> Any:
        """You square and then subtract. Subtract first, then square each difference."""
        return difference_of_squares(predicted, y)

    @exercise.mistake
    def every_pair(y: Array, predicted: Array) -> Any:
        """You compare each prediction with every target, as happens with two nested loops or a
        column minus a row. Compare each prediction with its own target only."""
        return np.sum(np.subtract.outer(y, predicted) ** 2)
