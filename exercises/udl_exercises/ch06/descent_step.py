"""Exercise of notebook 6.2: one gradient descent step, whose size comes from a line search."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch06 import descent
from udl_exercises.ch06.fitting import FIXED_DATA_REMARK, make_column
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_grader import Case, Exercise, Property, Rng, Trial, array, require
from udl_solutions import Array
from udl_solutions.ch02.notebook import X, Y
from udl_solutions.ch06 import descent as ref
from udl_solutions.ch06.descent import Model, predict_line

worksheet = descent.worksheet

UPHILL_ALPHA = 0.0495 / 2**12
"""The alpha that the notebook's search returns when every step increases the loss."""


def infer_alpha(new_phi: Array, phi: Array, data: Array) -> float:
    """Return the alpha for which `new_phi` is phi - alpha * gradient. If none, raise `Wrong`."""
    gradient, displacement = ref.compute_gradient(data[0], data[1], phi), phi - new_phi
    alpha = float(np.vdot(displacement, gradient) / np.vdot(gradient, gradient))
    require(
        np.linalg.norm(displacement - alpha * gradient)
        <= 1e-3 * np.linalg.norm(displacement) + 1e-6,
        "The step is not along the gradient of the loss on these data.",
    )
    return alpha


def compute_optimal_alpha(phi: Array, data: Array) -> float:
    """Return the alpha that minimizes the loss along the gradient: a parabola's vertex."""
    gradient = ref.compute_gradient(data[0], data[1], phi)
    return float(np.sum(gradient**2) / (2 * np.sum(predict_line(gradient, data[0]) ** 2)))


def diagnose_step_size(trial: Trial) -> str:
    """Return the mistake that explains how the answer's alpha varies with the data, or ""."""
    alphas = np.array(
        [infer_alpha(array(call.value, (2, 1)), *call.case.args[:2]) for call in trial.calls]
    )
    optimal_alphas = np.array([compute_optimal_alpha(*call.case.args[:2]) for call in trial.calls])
    alpha = alphas[0]
    if alpha > 0 and np.allclose(
        alphas / optimal_alphas, alpha / optimal_alphas[0], rtol=0.03, atol=0
    ):
        return "step_rescaled"
    if not (alpha and np.allclose(alphas, alpha, rtol=1e-6, atol=0)):
        return ""
    # An uphill search halves its interval in every iteration, so its result is UPHILL_ALPHA
    # times a power of 2, times any factor of two significant digits that the answer applies.
    scales = abs(alpha) / UPHILL_ALPHA * 2.0 ** np.arange(-3, 9)
    if not any(abs(float(f"{scale:.2g}") / scale - 1) < 1e-6 for scale in scales):
        return "no_search"
    return "searches_uphill" if alpha > 0 else "searches_and_steps_uphill"


def require_optimal_step(new_phi: Array, phi: Array, data: Array, model: Model) -> None:
    """Require a downhill step whose alpha is within 10% of the optimal one.

    The sign convention of the notebook's search differs between versions, so only the resulting
    step is checked.
    """
    alpha, optimal_alpha = infer_alpha(new_phi, phi, data), compute_optimal_alpha(phi, data)
    require(
        alpha >= 0, f"The step goes uphill: its alpha is {alpha:.3g}, expected a positive value."
    )
    require(
        abs(alpha / optimal_alpha - 1) < 0.1,
        f"The step is {alpha:.3g} times the gradient, but the minimum of the loss is at "
        f"{optimal_alpha:.3g} times.",
    )


def draw_start(rng: Rng, x: Array, sign: int) -> tuple[Array, Array]:
    """Return (phi, data): points at `x` near a random line, and a start on side `sign` of it."""
    true_phi = rng.uniform(0.3, 1, (2, 1))
    y = predict_line(true_phi, x) + rng.uniform(-0.1, 0.1, len(x))
    return true_phi + sign * rng.uniform(0.5, 1, (2, 1)), np.array([x, y])


def generate_global_data_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases of the notebook's size, whose points are also in the global `data`.

    The range of x differs between them, so that no constant alpha passes.
    """
    for max_x, sign in (1, 1), (3, -1):
        phi, data = draw_start(rng, np.linspace(0, max_x, descent.NOTEBOOK_SIZE), sign)
        yield Case(phi, data, predict_line, globals={"data": data})


descent_step = Exercise(
    worksheet,
    ref.gradient_descent_step,
    equation="6.3",
    placeholder=lambda phi, *_: phi,
    checks=[
        allow_narrow_answer(
            Property(require_optimal_step, squeeze=True, cause=diagnose_step_size),
            Property(require_optimal_step, generate_global_data_cases, squeeze=True),
            FIXED_DATA_REMARK,
        )
    ],
    hints=[
        "There are three parts: the gradient, the search for alpha, and the update.",
        "Row 0 of data holds the inputs, and row 1 the targets.",
        "In the notebook, check whether loss_function_1D adds or subtracts its direction argument.",
    ],
)
descent_step.equivalent(
    "-1.1", "max_iter=14", "max_iter=16", because="any search that finds alpha is correct"
)


@descent_step.cases
def generate_start_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases whose optimal alphas are well inside the search interval.

    They differ so much that no constant alpha passes.
    """
    yield Case(make_column(1.6, -0.5), np.array([X, Y]), predict_line)
    for point_count, sign in (7, 1), (24, -1):
        yield Case(*draw_start(rng, np.linspace(0, 2, point_count), sign), predict_line)


@descent_step.mistake
def searches_uphill(phi: Array, data: Array, model: Model) -> Array:
    """The line search goes uphill, so it returns a step size near zero.
    Pass it the opposite direction."""
    return phi - UPHILL_ALPHA * ref.compute_gradient(data[0], data[1], phi)


@descent_step.mistake
def steps_uphill(phi: Array, data: Array, model: Model) -> Any:
    """You add alpha times the gradient. The gradient points uphill, so subtract it."""
    return phi - (ref.gradient_descent_step(phi, data, model) - phi)


@descent_step.mistake
def searches_and_steps_uphill(phi: Array, data: Array, model: Model) -> Array:
    """Both the search and the step go uphill. Each must go against the gradient."""
    return phi + UPHILL_ALPHA * ref.compute_gradient(data[0], data[1], phi)


@descent_step.mistake
def no_search(phi: Array, data: Array, model: Model) -> Array:
    """Your alpha is the same for all data. A search along the gradient should choose it."""
    return phi - 0.01 * ref.compute_gradient(data[0], data[1], phi)


@descent_step.mistake
def step_rescaled(phi: Array, data: Array, model: Model) -> Any:
    """The search finds the optimal alpha, but your step has an extra factor. Use only alpha."""
    return (phi + ref.gradient_descent_step(phi, data, model)) / 2


def step_along_direction(phi: Array, data: Array, model: Model, direction: Array) -> Array:
    """Return the result of a line search step that uses `direction` instead of the gradient."""
    x, y = data
    fraction = ref.line_search(
        lambda t: ref.compute_loss(x, y, model, phi - 0.1 * t * direction), max_iter=15
    )
    return phi - 0.1 * fraction * direction


@descent_step.mistake
def rows_swapped(phi: Array, data: Array, model: Model) -> Array:
    """You compute the gradient with x and y swapped. Row 0 of data holds the inputs."""
    return step_along_direction(phi, data, model, ref.compute_gradient(data[1], data[0], phi))


@descent_step.mistake
def columns_for_rows(phi: Array, data: Array, model: Model) -> Array:
    """You compute the gradient on two columns of data. The inputs and targets are its rows."""
    return step_along_direction(phi, data, model, ref.compute_gradient(data[:, 0], data[:, 1], phi))


@descent_step.mistake
def both_rows_as_inputs(phi: Array, data: Array, model: Model) -> Array:
    """You pass both rows of data to the gradient as inputs. data[0:,] is not data[0, :]."""
    return step_along_direction(
        phi, data, model, ref.compute_gradient(data.ravel(), np.tile(data[1], 2), phi)
    )


@descent_step.mistake
def gradient_left_out(phi: Array, data: Array, model: Model) -> Array:
    """You subtract alpha itself from both parameters. It must multiply the gradient."""
    return phi - infer_alpha(ref.gradient_descent_step(phi, data, model), phi, data)


@descent_step.mistake
def change_returned(phi: Array, data: Array, model: Model) -> Any:
    """You return the change in the parameters. Return the updated parameters."""
    return ref.gradient_descent_step(phi, data, model) - phi
