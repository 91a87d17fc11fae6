"""Exercises of notebook 6.5: normalized gradients and Adam."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch06 import adam_mistakes
from udl_exercises.ch06.fitting import make_column
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Advice, Case, Close, Exercise, Rng, Trajectory, Trial, Worksheet, is_close
from udl_solutions import Array
from udl_solutions.ch06 import adaptive as ref
from udl_solutions.ch06.adaptive import GradientFunction

worksheet = Worksheet("6.5", "Adam", chapter="ch6")
EPSILON = 1e-20
VALLEY_START = make_column(-0.7, -0.9)
BOWL_MINIMUM, BOWL_CURVATURE = np.array([[0.4, -0.3], [40, 75]])


def compute_valley_depth(phi0: float, phi1: float) -> Any:
    """Return 1 minus the notebook's loss, which is a long narrow valley."""
    return np.exp(-((phi0 - 0.7) ** 2) / 8 - 2 * phi1**2)


def compute_valley_gradient(phi0: float, phi1: float) -> Any:
    """Return the gradient of the notebook's loss."""
    return compute_valley_depth(phi0, phi1) * np.array([(phi0 - 0.7) / 4, 4 * phi1])


def compute_bowl_gradient(phi0: float, phi1: float) -> Any:
    """Return the gradient of a quadratic loss whose minimum is at `BOWL_MINIMUM`."""
    return BOWL_CURVATURE * (np.hstack([phi0, phi1]) - BOWL_MINIMUM)


def compute_surface_loss(phi: Array, start: Array, *_: float) -> Any:
    """Return the loss at `phi` on the surface of the case that begins at `start`."""
    if is_close(start, VALLEY_START):
        return 1 - compute_valley_depth(*phi)
    return BOWL_CURVATURE @ (phi - BOWL_MINIMUM) ** 2 / 2


def create_valley_case(*args: Any) -> Case:
    """Return a case on the notebook's loss, with `args` after the start position."""
    return Case(VALLEY_START, *args, globals={"get_loss_gradient": compute_valley_gradient})


def draw_bowl_case(rng: Rng, *args: Any) -> Case:
    """Return a case on the quadratic loss, with `args` after a random start position.

    The start is near enough to the minimum that the path overshoots it, and the two derivatives
    there have opposite signs.
    """
    start = BOWL_MINIMUM + np.abs(draw_coefficients(rng, 2)) * [0.5, -0.5]
    return Case(start[:, None], *args, globals={"get_loss_gradient": compute_bowl_gradient})


def diagnose_missing_start(trial: Trial) -> str:
    """Return `start_left_out` if the first column of the path is not the start position."""
    path, (start, n_steps, *_) = trial.calls[0].value, trial.calls[0].case.args
    is_path = isinstance(path, np.ndarray) and path.shape == (2, n_steps + 1)
    return "start_left_out" if is_path and not is_close(path[:, :1], start) else ""


def create_epsilon_advice(*args: float) -> Advice:
    """Return advice on where epsilon is added. The last of `args` must be a large epsilon."""
    return Advice(
        Close(lambda rng: [create_valley_case(*args)]),
        "The book adds epsilon to the square root, before dividing. "
        "Your formula differs, which matters only where the gradient is as small as epsilon.",
    )


def repeat_start(start: Array, n_steps: int, *_: float) -> Array:
    """Return a path that stays at `start`, as the notebook's stub does."""
    return np.tile(start, n_steps + 1)


normalized_gradients = Exercise(
    worksheet,
    ref.normalized_gradients,
    equation="6.14",
    placeholder=repeat_start,
    checks=[Close(rtol=1e-4, cause=diagnose_missing_start), create_epsilon_advice(3, 0.08, 0.1)],
    hints=[
        "Each parameter should move by the same distance, regardless of its derivative.",
        "The square, the square root and the division are all elementwise.",
        "v is m**2, so m divided by the square root of v is the sign of m.",
    ],
    banned=["torch.optim"],
    picture=Trajectory(compute_surface_loss),
)
normalized_gradients.equivalent(
    "- epsilon", because="epsilon is much smaller than any gradient, so it earns a remark"
)


@normalized_gradients.cases
def generate_normalized_cases(rng: Rng) -> Iterator[Case]:
    yield create_valley_case(2, 0.08, EPSILON)
    # No step ends near the minimum, where the result would depend on the size of epsilon.
    alpha = rng.uniform(0.1, 0.2)
    start = BOWL_MINIMUM + alpha * (rng.integers(1, 6, 2) + rng.uniform(0.2, 0.8, 2)) * [1, -1]
    yield draw_bowl_case(rng, 12, alpha, EPSILON).replace_argument(0, start[:, None])


def add_direction_mistake(name: str, text: str, get_direction: Callable[[Array], Any]) -> None:
    """Add a mistake whose steps are -alpha times `get_direction(gradient)`."""

    def compute_path(
        start: Array, n_steps: int, alpha: float, _: float, *, get_loss_gradient: GradientFunction
    ) -> Array:
        path = [start[:, 0]]
        for _step in range(n_steps):
            path.append(path[-1] - alpha * get_direction(get_loss_gradient(*path[-1])))
        return np.column_stack(path)

    normalized_gradients.add_mistake(name, text, compute_path)


add_direction_mistake(
    "vector_length",
    "You divide by the length of the gradient vector. Divide each entry by its own magnitude.",
    lambda g: g / np.linalg.norm(g),
)
add_direction_mistake(
    "numerator_left_out",
    "You divide only alpha by the square root of v. alpha must also multiply the gradient.",
    lambda g: 1 / np.abs(g),
)
add_direction_mistake(
    "root_left_out", "You divide by v instead of its square root.", lambda g: 1 / g
)
add_direction_mistake(
    "not_normalized",
    "The update uses the unnormalized gradient. "
    "Divide it by the square root of v, the squared gradient.",
    lambda g: g,
)
add_direction_mistake(
    "uphill", "You add the step. The gradient points uphill, so subtract it.", lambda g: -np.sign(g)
)
add_direction_mistake(
    "square_for_gradient",
    "The numerator of your update is v, which does not have the gradient's sign. It must be m.",
    np.abs,
)
add_direction_mistake(
    "sign_left_out",
    "Both parameters always decrease by alpha, so the numerator omits the gradient's sign.",
    np.ones_like,
)
add_direction_mistake(
    "not_squared",
    "You take the square root of the gradient. v is the squared gradient.",
    lambda g: g / g**0.5,
)

adam = Exercise(
    worksheet,
    ref.adam,
    equation="6.17",
    placeholder=repeat_start,
    checks=[
        Close(
            rtol=1e-4,
            cause=lambda trial: (
                diagnose_missing_start(trial) or adam_mistakes.diagnose_wrong_correction(trial)
            ),
        ),
        create_epsilon_advice(3, 0.05, 0.9, 0.99, 0.1),
    ],
    hints=[
        "In each step: update m and v, correct both, then update the parameters.",
        "With correct bias corrections, the first step moves each parameter by exactly alpha.",
        "The corrected values are used for one step only. "
        "The next step starts from the uncorrected m and v.",
    ],
    banned=["torch.optim"],
    picture=Trajectory(compute_surface_loss),
)
adam_mistakes.add_mistakes(adam)


@adam.cases
def generate_adam_cases(rng: Rng) -> Iterator[Case]:
    yield create_valley_case(3, 0.05, 0.9, 0.99, EPSILON)
    yield draw_bowl_case(rng, 12, *rng.uniform([0.1, 0.5, 0.8], [0.2, 0.7, 0.95]).tolist(), EPSILON)


@adam.variant
def use_default_weights(
    start: Array, n_steps: int, alpha: float, *_: float, get_loss_gradient: GradientFunction
) -> Array:
    """You hard-code beta = 0.9 and gamma = 0.99. Use the parameters, so that they can be tuned."""
    return ref.adam(start, n_steps, alpha, get_loss_gradient=get_loss_gradient)


@normalized_gradients.mistake
@adam.mistake
def start_left_out(start: Array, n_steps: int, *_: float) -> Array:
    """Column 0 of your path is not the start. Step t reads column t, and writes column t + 1."""
    return repeat_start(start, n_steps) + 1
