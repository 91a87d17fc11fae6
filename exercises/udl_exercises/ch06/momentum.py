"""Exercises of notebook 6.4, whose answers are lines inside two nearly identical loops."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch06.fitting import GABOR_GLOBALS, THREE_POINTS, draw_gabor_points, repeat_point
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_grader import (
    Case,
    Cells,
    Check,
    Comparison,
    Exercise,
    Property,
    Rng,
    Trajectory,
    Trial,
    Worksheet,
    Wrong,
    declare_kind,
    is_close,
    require,
)
from udl_solutions import Array
from udl_solutions.ch06 import stochastic as ref
from udl_solutions.ch06.descent import compute_loss
from udl_solutions.ch06.gradients import predict_gabor

worksheet = Worksheet("6.4", "Momentum", chapter="ch6")
NOTEBOOK_BETA = 0.6
PATH_PICTURE = Trajectory(lambda phi, data, *_: compute_loss(data[0], data[1], predict_gabor, phi))


def create_path_check(get_look_aheads: Callable[[float, float], list[float]]) -> Check:
    """Return a check that the answer's path is that of descent with momentum.

    `get_look_aheads(alpha, beta)` returns the accepted look-ahead factors, the book's first.
    """

    def require_expected_path(
        path: Array, data: Array, n_steps: int, batch_size: int, alpha: float, beta: float
    ) -> None:
        require(np.ptp(path, axis=1).any(), "The parameters never change.")
        # The start is a literal in the notebook's cell, and the student may change it.
        expected_paths = [
            ref.compute_path(data, n_steps, batch_size, alpha, beta, look_ahead, path[:, 0])
            for look_ahead in get_look_aheads(alpha, beta)
        ]
        tolerance = 1e-4 * np.ptp(expected_paths[0], axis=1).max()
        mismatches = [
            np.abs(path - expected).max(axis=0) > tolerance for expected in expected_paths
        ]
        step = mismatches[0].argmax()
        require(
            not all(map(np.any, mismatches)),
            "After step {} the parameters are ({:.6g}, {:.6g}), expected ({:.6g}, {:.6g}).".format(
                step, *path[:, step], *expected_paths[0][:, step]
            ),
        )

    check = allow_narrow_answer(
        Property(require_expected_path),
        Property(require_expected_path, generate_notebook_beta_cases),
        f"Your code is correct only for beta = {NOTEBOOK_BETA}. Use the variable beta instead.",
    )

    @declare_kind("check")
    def check_path(trial: Trial) -> None:
        try:
            check(trial)
        except Wrong as failure:
            failure.comparison = compare_with_reference(trial)
            raise

    return check_path


def compare_with_reference(trial: Trial) -> Comparison | None:
    """Return the expected and actual paths for the report, or None if their starts differ."""
    call = trial.current
    if not (
        call
        and getattr(call.value, "ndim", 0) == 2
        and is_close(call.value[:, :1], np.array(ref.START))
    ):
        return None
    return Comparison("", trial.replay(trial.exercise.reference, call), call.value)


def generate_path_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases whose paths do not depend on which batches are drawn.

    alpha differs from beta. In the notebook they are equal, which hides swapping them.
    """
    yield Case(THREE_POINTS, 3, 3, 0.25, 0.6)
    yield Case(draw_gabor_points(rng, 8), 8, 8, rng.uniform(0.1, 0.3), rng.uniform(0.6, 0.9))
    yield Case(repeat_point(6), 4, 2, rng.uniform(0.1, 0.3), rng.uniform(0.6, 0.9))


def generate_notebook_beta_cases(rng: Rng) -> Iterator[Case]:
    """Yield the path cases with the notebook's beta, which an answer may hard-code."""
    for case in generate_path_cases(rng):
        yield case.replace_argument(4, NOTEBOOK_BETA)


def generate_small_step_cases(rng: Rng) -> list[Case]:
    """Return a case without momentum, in which each step identifies its two of the four points."""
    return [Case(np.array([[-1.0, 0.5, 2.0, 3.0], [0.8, -0.7, 0.3, -1.0]]), 30, 2, 1e-3, 0.0)]


def require_every_point_used(
    path: Array, data: Array, n_steps: int, batch_size: int, alpha: float, _: float
) -> None:
    """Require every point of `data` to be in the batch of at least one step of `path`."""
    batches = np.array(list(itertools.combinations(range(data.shape[1]), batch_size)))
    used_indices = set()
    for phi, next_phi in itertools.pairwise(path.T):
        candidates = [
            ref.compute_path(data[:, batch], 1, batch_size, alpha, 0, 0, phi)[:, 1]
            for batch in batches
        ]
        errors = np.linalg.norm(candidates - next_phi, axis=1)
        used_indices.update(batches[errors <= 2 * errors.min() + 1e-6].ravel())
    require(
        len(used_indices) == data.shape[1],
        f"Some points are in none of the {n_steps} batches. "
        "Draw a new batch from all the data in each step.",
    )


def repeat_start(data: Array, n_steps: int, *_: Any) -> Array:
    """Return a path that stays at the start, as the notebook's stub does."""
    return np.tile(np.reshape(ref.START, (2, 1)), n_steps + 1)


momentum = Exercise(
    worksheet,
    ref.momentum_path,
    equation="6.11",
    returns="phi_all",
    cells=Cells(after="beta =", before=["range(", "beta ="], or_later=True),
    placeholder=repeat_start,
    provided=GABOR_GLOBALS,
    checks=[
        create_path_check(lambda alpha, beta: [0]),
        Property(require_every_point_used, generate_small_step_cases),
    ],
    hints=[
        "The new momentum combines the old one with this step's gradient.",
        "The weights of the old momentum and of the gradient sum to 1.",
    ],
    picture=PATH_PICTURE,
)
momentum.cases(generate_path_cases)


@momentum.mistake
def gradient_not_weighted(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """You add the unweighted gradient, as some libraries do. The book weights it by 1 - beta."""
    return ref.momentum_path(data, n, size, alpha / (1 - beta), beta)


@momentum.mistake
def weights_swapped(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """The weights are swapped. beta is the weight of the old momentum."""
    return ref.momentum_path(data, n, size, alpha, 1 - beta)


@momentum.mistake
def momentum_left_out(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """The old momentum is lost in each step. Remove the line in the loop that sets it to zero."""
    return ref.momentum_path(data, n, size, alpha * (1 - beta), 0)


@momentum.mistake
def gradient_subtracted(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """The path goes uphill. The update subtracts the momentum, so add the gradient to it."""
    return ref.momentum_path(data, n, size, -alpha, beta)


@momentum.mistake
def same_batch_throughout(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """You compute every gradient on the first points. Draw a random batch in each step."""
    return ref.momentum_path(data[:, :size], n, size, alpha, beta)


nesterov = Exercise(
    worksheet,
    ref.nesterov_path,
    equation="6.12",
    returns="phi_all",
    cells=Cells(after=["beta =", "beta ="]),
    placeholder=repeat_start,
    provided=GABOR_GLOBALS,
    checks=[
        create_path_check(lambda alpha, beta: [alpha * beta, alpha]),
        Property(require_every_point_used, generate_small_step_cases),
    ],
    hints=[
        "Only the point at which the gradient is evaluated differs from ordinary momentum.",
        "Compute where the step would end if the gradient were zero, and evaluate the gradient "
        "there.",
        "With zero gradient, the momentum is multiplied by beta, and phi moves by -alpha times "
        "that.",
    ],
    picture=PATH_PICTURE,
)
nesterov.cases(generate_path_cases)


@nesterov.variant
def look_ahead_without_beta(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    # In early printings of the book, equation 6.12 has no beta in the look-ahead.
    return ref.compute_path(data, n, size, alpha, beta, look_ahead=alpha)


@nesterov.mistake
def no_look_ahead(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """You evaluate the gradient at the current parameters, which is ordinary momentum."""
    return ref.momentum_path(data, n, size, alpha, beta)


@nesterov.mistake
def rate_left_out(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """Your look-ahead omits alpha, the rate at which momentum moves the parameters.

    The notebook's alpha and beta are equal, so its plot does not show this.
    """
    return ref.compute_path(data, n, size, alpha, beta, look_ahead=beta)


@nesterov.mistake
def looks_behind(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """Your look-ahead has the wrong sign.
    The update subtracts the momentum, so the look-ahead must subtract it too."""
    return ref.compute_path(data, n, size, alpha, beta, look_ahead=-alpha * beta)


@nesterov.mistake
def looks_behind_without_rate(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """Your look-ahead adds the momentum and omits alpha.
    It must move in the same way as the update."""
    return ref.compute_path(data, n, size, alpha, beta, look_ahead=-beta)


@nesterov.mistake
def whole_gradient_added(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """You add the unweighted gradient, as some libraries do. The book weights it by 1 - beta."""
    return ref.nesterov_path(data, n, size, alpha / (1 - beta), beta)


@nesterov.mistake
def whole_gradient_without_rate(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """Two factors are missing: 1 - beta on the gradient, and alpha in the look-ahead."""
    return ref.compute_path(data, n, size, alpha / (1 - beta), beta, look_ahead=beta / (1 - beta))


@nesterov.mistake
def whole_momentum_ahead(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """Your look-ahead uses the unscaled momentum.
    The update scales it first, so the look-ahead must scale it too."""
    return ref.compute_path(data, n, size, alpha, beta, look_ahead=1)


@nesterov.mistake
def looks_behind_by_alpha(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """Your look-ahead adds alpha times the momentum. The update subtracts it."""
    return ref.compute_path(data, n, size, alpha, beta, look_ahead=-alpha)


@nesterov.mistake
def batch_ignored(data: Array, n: int, size: int, alpha: float, beta: float) -> Array:
    """You compute the gradient on all the data. Use only the batch."""
    return ref.nesterov_path(data, n, data.shape[1], alpha, beta)
