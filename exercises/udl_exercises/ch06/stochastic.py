"""Exercises of notebook 6.3: fixed learning rates and stochastic gradient descent."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch06.batches import (
    create_batch_check,
    require_every_point_used,
    require_uniform_batches,
)
from udl_exercises.ch06.fitting import (
    GABOR_GLOBALS,
    GABOR_NOTEBOOK_SIZE,
    THREE_POINTS,
    add_loss_exercise,
    draw_gabor_parameters,
    draw_gabor_points,
    make_column,
    repeat_point,
)
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_grader import Advice, Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch06 import stochastic as ref
from udl_solutions.ch06.gradients import gabor_loss_gradient, predict_gabor

STEP_RTOL = 1e-4
"""Allows for a notebook whose `compute_gradient` was replaced with finite differences."""
take_fixed_step = ref.gradient_descent_step_fixed_learning_rate

worksheet = Worksheet(
    "6.3",
    "Stochastic gradient descent",
    chapter="ch6",
    not_graded="Trying other starts, learning rates and batch sizes, and adding a learning "
    "rate schedule.",
)
add_loss_exercise(worksheet, predict_gabor, GABOR_NOTEBOOK_SIZE, "6.9")

fixed_step = Exercise(
    worksheet,
    take_fixed_step,
    equation="6.3",
    placeholder=lambda phi, *_: phi,
    provided=GABOR_GLOBALS,
    checks=[Close(rtol=STEP_RTOL, squeeze=True)],
    hints=[
        "This is the step with the line search, but alpha is given.",
        "compute_gradient takes the two rows of data separately.",
    ],
)


@fixed_step.cases
def generate_start_cases(rng: Rng) -> Iterator[Case]:
    yield Case(make_column(-1.5, 8.5), THREE_POINTS, 0.2)
    for point_count in 30, 8:
        yield Case(
            draw_gabor_parameters(rng), draw_gabor_points(rng, point_count), rng.uniform(0.3, 0.9)
        )


@fixed_step.variant
def take_normalized_step(phi: Array, data: Array, alpha: float) -> Array:
    """Your step has the length alpha, as the notebook's wording suggests.
    In the book, the learning rate alpha multiplies the unnormalized gradient."""
    gradient_norm = float(np.linalg.norm(gabor_loss_gradient(data[0], data[1], phi)))
    return take_fixed_step(phi, data, alpha / gradient_norm)


@fixed_step.mistake
def uphill(phi: Array, data: Array, alpha: float) -> Array:
    """You add alpha times the gradient. The gradient points uphill, so subtract it."""
    return take_fixed_step(phi, data, -alpha)


@fixed_step.mistake
def rate_overwritten(phi: Array, data: Array, alpha: float) -> Array:
    """You use a constant learning rate, and ignore the argument alpha."""
    return take_fixed_step(phi, data, 0.1)


@fixed_step.mistake
def rows_swapped(phi: Array, data: Array, alpha: float) -> Array:
    """You compute the gradient with x and y swapped. Row 0 of data holds the inputs."""
    return take_fixed_step(phi, data[::-1], alpha)


@fixed_step.mistake
def columns_for_rows(phi: Array, data: Array, alpha: float) -> Array:
    """You compute the gradient on two columns of data. The inputs and targets are its rows."""
    return take_fixed_step(phi, data.T, alpha)


@fixed_step.mistake
def gradient_left_out(phi: Array, data: Array, alpha: float) -> Array:
    """You subtract alpha itself from both parameters. It must multiply the gradient."""
    return phi - alpha


@fixed_step.mistake
def change_returned(phi: Array, data: Array, alpha: float) -> Any:
    """You return the change in the parameters. Return the updated parameters."""
    return take_fixed_step(phi, data, alpha) - phi


@fixed_step.mistake
def averaged(phi: Array, data: Array, alpha: float) -> Array:
    """You divide by the number of points. The book's loss is a sum, and so is its gradient."""
    return take_fixed_step(phi, data, alpha / data.shape[1])


def probe_without_schedule(
    answer: Callable[..., Any], phi: Array, data: Array, alpha: float, batch_size: int
) -> Any:
    """Return the new phi from `answer`, with any learning rate schedule in it disabled.

    The notebook's last task suggests extra parameters for a schedule. Each required one, and each
    whose default is a decay factor, gets the value 1. The answer may also return the new rate.
    """
    code = getattr(answer, "__code__", None)
    extra_args = []
    if code:
        defaults = answer.__defaults__ or ()
        extra_args = [*[1] * (code.co_argcount - len(defaults)), *defaults][4:]
    extra_args = [1 if isinstance(arg, float) and 0 < arg < 1 else arg for arg in extra_args]
    result = answer(phi, data, alpha, batch_size, *extra_args)
    return result[0] if isinstance(result, tuple) and np.size(result[0]) == 2 else result


def generate_notebook_size_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases with the notebook's number of identical points, and two batch sizes."""
    for batch_size in 5, 8:
        data = repeat_point(GABOR_NOTEBOOK_SIZE)
        yield Case(draw_gabor_parameters(rng), data, rng.uniform(0.3, 0.9), batch_size)


stochastic_step = Exercise(
    worksheet,
    ref.stochastic_gradient_descent_step,
    equation="6.10",
    placeholder=lambda phi, *_: phi,
    provided=GABOR_GLOBALS,
    probe=probe_without_schedule,
    checks=[
        allow_narrow_answer(
            Close(rtol=STEP_RTOL, squeeze=True),
            Close(generate_notebook_size_cases, rtol=STEP_RTOL, squeeze=True),
        ),
        create_batch_check(require_every_point_used),
        Advice(
            create_batch_check(require_uniform_batches),
            "Your batches repeat points, or select some more often than others. "
            "The first entries of a random permutation avoid both problems.",
        ),
    ],
    hints=[
        "This is the fixed step, computed on a few of the points.",
        "Permute the indices of the columns, and keep the first batch_size.",
        "data[:, indices] selects whole columns, so each x stays with its y.",
    ],
)


@stochastic_step.cases
def generate_identical_point_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases whose points are identical, so the result does not depend on the batch."""
    yield Case(make_column(-1.5, 8.5), repeat_point(4), 0.2, 3)
    yield Case(draw_gabor_parameters(rng), repeat_point(30), rng.uniform(0.3, 0.9), 5)


@stochastic_step.variant
def sample_with_replacement(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    return take_fixed_step(phi, data[:, np.random.randint(data.shape[1], size=batch_size)], alpha)


@stochastic_step.variant
def take_normalized_batch_step(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """Your step has the length alpha, as the notebook's wording suggests.
    In the book, the learning rate alpha multiplies the unnormalized gradient."""
    return take_normalized_step(phi, ref.draw_batch(data, batch_size), alpha)


@stochastic_step.mistake
def whole_data(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """You compute the gradient on all the data. Use only the batch."""
    return take_fixed_step(phi, data, alpha)


@stochastic_step.mistake
def batch_mean(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """Your step has the size of a step on one point. The book sums the gradients of the whole
    batch: it does not average them, or use a single point."""
    return ref.stochastic_gradient_descent_step(phi, data, alpha / batch_size, batch_size)


@stochastic_step.mistake
def batch_uphill(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """You add alpha times the gradient. The gradient points uphill, so subtract it."""
    return ref.stochastic_gradient_descent_step(phi, data, -alpha, batch_size)


@stochastic_step.mistake
def one_point_short(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """Your batch has one point fewer than batch_size. Check both ends of the slice."""
    return ref.stochastic_gradient_descent_step(phi, data, alpha, batch_size - 1)


@stochastic_step.mistake
def rest_of_the_data(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """You use all the points except batch_size of them.
    The batch is the start of the permutation."""
    return ref.stochastic_gradient_descent_step(phi, data, alpha, data.shape[1] - batch_size)


@stochastic_step.mistake
def rows_counted(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """Your batch always has two points. data has two rows, and the points are its columns."""
    return take_fixed_step(phi, data[:, :2], alpha)


@stochastic_step.mistake
def rows_shuffled(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """You shuffle the two rows of data, which sometimes swaps x and y. Shuffle the columns."""
    return take_fixed_step(phi, np.random.permutation(data)[:, :batch_size], alpha)


@stochastic_step.mistake
def first_points(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """The batch is always the first points of the data. Index them with the permutation."""
    return take_fixed_step(phi, data[:, :batch_size], alpha)


@stochastic_step.mistake
def same_batch(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """Every call uses the same batch.
    Draw a new one in each call, and do not set a seed inside the function."""
    return take_fixed_step(phi, data[:, -batch_size:], alpha)


@stochastic_step.mistake
def shuffled_apart(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """Your batches pair an x with another point's y. Draw the indices once, for both rows."""
    return take_fixed_step(
        phi, np.array([np.random.permutation(row)[:batch_size] for row in data]), alpha
    )


@stochastic_step.mistake
def last_point_never_drawn(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """The last point is never drawn. A range of indices already excludes its upper bound."""
    return ref.stochastic_gradient_descent_step(phi, data[:, :-1], alpha, batch_size)


@stochastic_step.mistake
def points_never_drawn(phi: Array, data: Array, alpha: float, batch_size: int) -> Array:
    """You draw from only a part of the data. Every column must have a nonzero probability."""
    return ref.stochastic_gradient_descent_step(phi, data[:, 1:], alpha, batch_size)
