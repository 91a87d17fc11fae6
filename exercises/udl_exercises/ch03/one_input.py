"""Exercises of notebook 3.1: a shallow network with one input."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared import output_layer, squared_errors
from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_exercises.shared.random_inputs import draw_scalars
from udl_grader import Advice, Case, Cells, Close, Exercise, Property, Rng, Worksheet, require
from udl_solutions import Activation, Array
from udl_solutions.ch03 import notebooks as ref

worksheet = Worksheet(
    "3.1",
    "Shallow neural networks I",
    chapter="ch3",
    not_graded="The predictions of what changing each parameter does to the network.",
)

RESULT_NAMES = "y pre_1 pre_2 pre_3 act_1 act_2 act_3 w_act_1 w_act_2 w_act_3"
NOTEBOOK_PARAMETERS = (-0.3, 2.0, -1.0, 7.0, 0.3, -1.0, -1.0, 2.0, -0.5, 0.65)
MAX_LOSS = 3
"""The notebook states no threshold. Changing phi_0 alone reduces its loss from 9.4 to 3.1."""
MIN_OUTPUT_RANGE = 0.1
"""A fit that varies less than this is a flat line. The range of the targets is 0.7."""


def generate_matrix_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([[-1.0, 2.0, 0.5], [3.0, -4.0, 0.0]]))


relu = Exercise(
    worksheet,
    ref.ReLU,
    equation="3.2",
    placeholder=0,
    checks=[
        Close(),
        Advice(
            Close(generate_matrix_cases),
            "Your function does not work on a matrix, which later chapters need.",
        ),
    ],
    hints=[
        "Each entry is treated separately, and positive entries do not change.",
        "np.maximum compares elementwise, whereas np.max returns one number.",
    ],
)


@relu.cases
def generate_preactivation_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([-2.0, 0.0, 0.5, 3.0]))
    yield Case(rng.normal(size=9))
    yield Case(rng.normal(size=30) * 10.0 ** rng.integers(-2, 4, 30))
    yield Case(np.array([-1e6, 1e6]))
    for sign in -1, 1:  # a hidden unit may be inactive, or active, for every input
        yield Case(sign * rng.uniform(0.5, 3, 4))


@relu.mistake
def absolute_value(z: Array) -> Any:
    """You make negative entries positive. ReLU replaces them with zero."""
    return np.abs(z)


@relu.mistake
def one_maximum(z: Array) -> Any:
    """You return the largest entry. Compare each entry with zero instead."""
    return np.max(z, initial=0)


@relu.mistake
def clipped_at_one(z: Array) -> Any:
    """You also clip the entries at 1. ReLU has no upper limit."""
    return z.clip(0, 1)


@relu.mistake
def wrong_side_clipped(z: Array) -> Any:
    """You keep the negative entries and clip the positive ones. ReLU does the opposite."""
    return np.minimum(z, 0)


@relu.mistake
def step_instead(z: Array) -> Any:
    """You return 1 for a positive entry. ReLU returns the entry itself."""
    return z > 0


@relu.mistake
def negatives_dropped(z: Array) -> Any:
    """You remove the entries that are not positive. Replace them with zeros instead."""
    return z[z > 0]


@relu.mistake
def clipped_at_the_maximum(z: Array) -> Any:
    """If every entry is negative, you return the largest one instead of zero.
    Clip from below only."""
    return z.clip(0, z.max())


def generate_network_cases(rng: Rng) -> Iterator[Case]:
    """Yield ReLU networks. The last two have opposite outputs, so some outputs are negative."""
    yield Case(np.array([0.0, 0.6, 1.0]), ref.ReLU, *NOTEBOOK_PARAMETERS)
    phi, theta = draw_scalars(rng, 4), draw_scalars(rng, 6)
    for sign in 1, -1:
        yield Case(output_layer.WIDE_INPUTS, ref.ReLU, *(sign * value for value in phi), *theta)


network = Exercise(
    worksheet,
    ref.shallow_1_1_3,
    generate_network_cases,
    equation="3.1",
    checks=[Close(), output_layer.create_activation_advice(generate_network_cases)],
    returns=RESULT_NAMES,
    placeholder=0,
    hints=[
        "Follow figure 3.3 row by row: lines, activations, weighted activations, and their sum.",
        "Each pre-activation is a line in x. Pass it to activation_fn, which may be any function.",
        "y is phi_0 plus the three weighted activations.",
    ],
)
output_layer.add_mistakes(network, lambda args: args[2:6])


@network.mistake
def offsets_and_slopes_swapped(x: Array, activation_fn: Activation, *params: float) -> Any:
    """theta_d0 and theta_d1 are swapped: the first is the offset, the second the slope."""
    return ref.shallow_1_1_3(
        x, activation_fn, *params[:4], *(params[i] for i in (5, 4, 7, 6, 9, 8))
    )


@network.mistake
def offset_inside_the_product(x: Array, activation_fn: Activation, *params: float) -> Any:
    """x multiplies theta_d0 as well as theta_d1. The offset must not be multiplied by x."""
    theta = [value for d in (4, 6, 8) for value in (0, params[d] + params[d + 1])]
    return ref.shallow_1_1_3(x, activation_fn, *params[:4], *theta)


def generate_notebook_target_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases with the notebook's targets and random predictions."""
    for _ in range(2):
        yield Case(ref.Y_TRAIN, rng.normal(size=ref.Y_TRAIN.shape))


loss = Exercise(
    worksheet,
    ref.least_squares_loss,
    equation="2.5",
    placeholder=0,
    checks=[allow_narrow_answer(Close(), Close(generate_notebook_target_cases))],
    hints=[
        "Errors of opposite sign must not cancel.",
        "Subtract, square each difference, and then sum.",
    ],
)
squared_errors.add_mistakes(loss)
squared_errors.add_pairing_mistakes(loss)


@loss.cases
def generate_prediction_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1.0, 2.0, 0.0]), np.array([1.5, 0.0, 1.0]))
    for size in 7, 20:
        yield Case(*rng.normal(size=(2, size)))


def require_serious_fit(parameters: list[float]) -> None:
    """Require a curve that follows the notebook's training data, with a loss below `MAX_LOSS`.

    The loss alone cannot decide: the best flat line has 0.89, which is less than that of many
    serious attempts by hand.
    """
    y = ref.shallow_1_1_3(ref.X_TRAIN, ref.ReLU, *parameters)[0]
    require(
        np.ptp(y) >= MIN_OUTPUT_RANGE,
        f"With your parameters the predictions vary by {np.ptp(y):.3g}, "
        f"expected at least {MIN_OUTPUT_RANGE}.",
        mistake="flat_line",
    )
    loss = ref.least_squares_loss(ref.Y_TRAIN, y)
    correlation = np.corrcoef(y, ref.Y_TRAIN)[0, 1]
    is_shape_acceptable = (
        correlation > 0 and squared_errors.compute_centered_loss(y - ref.Y_TRAIN) < MAX_LOSS
    )
    require(
        loss < MAX_LOSS,
        f"With your parameters the loss is {loss:.3f}, expected below {MAX_LOSS}.",
        mistake="wrong_height" if is_shape_acceptable else "wrong_shape",
    )
    require(
        correlation > 0,
        f"The correlation of your predictions with the targets is {correlation:.2g}, "
        "expected a positive value.",
        mistake="wrong_shape",
    )


fitted_parameters = Exercise(
    worksheet,
    ref.fitted_network,
    checks=[Property(require_serious_fit)],
    returns="phi_0 phi_1 phi_2 phi_3 theta_10 theta_11 theta_20 theta_21 theta_30 theta_31",
    cells=Cells(after="def least_squares_loss"),
    placeholder=lambda: NOTEBOOK_PARAMETERS,
    hints=[
        "Change one parameter at a time, and keep the change if the loss decreases.",
        "Adjust phi_0 until the curve passes through the middle of the points.",
        "On the left, y increases with x. Which weight sets the slope there?",
    ],
)


fitted_parameters.equivalent(
    *("[1.33", "[0.33, 1.0]", "-2.0]", "[0.52", "-1.52", " 2.0]", "[0.77", "-1.77"),
    because="with these hidden units too, the optimal phi gives an acceptable fit",
)


@fitted_parameters.mistake
def all_zero() -> tuple[float, ...]:
    """With every parameter zero, the network predicts zero everywhere."""
    return (0.0,) * 10


@fitted_parameters.mistake
def flat_line() -> tuple[float, ...]:
    """Your network is constant, or nearly so. Use the hidden units to follow the points."""
    return 0.2, 0.0, 0.0, 0.0, *NOTEBOOK_PARAMETERS[4:]


@fitted_parameters.mistake
def wrong_height() -> tuple[float, ...]:
    """The shape of your curve is acceptable, but it is too high or too low. Adjust phi_0 next."""
    phi_0, *other_params = ref.fitted_network()
    return phi_0 + 1, *other_params


@fitted_parameters.mistake
def wrong_shape() -> tuple[float, ...]:
    """No value of phi_0 makes your curve follow the points. Change the slopes or joints too."""
    return 0.0, -3.0, *NOTEBOOK_PARAMETERS[2:5], 1.0, *NOTEBOOK_PARAMETERS[6:]
