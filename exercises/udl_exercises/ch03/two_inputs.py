"""Exercises of notebook 3.2: shallow networks with two inputs."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from udl_exercises.ch03.one_input import RESULT_NAMES
from udl_exercises.shared import output_layer
from udl_exercises.shared.random_inputs import draw_scalars
from udl_grader import Case, Cases, Close, Exercise, Rng, Worksheet
from udl_solutions import Activation, Array
from udl_solutions.ch03 import notebooks as ref

worksheet = Worksheet(
    "3.2",
    "Shallow neural networks II",
    chapter="ch3",
    not_graded="The question of how many linear regions the plotted network has.",
)


def create_grid_cases(phi: list[float]) -> Cases:
    """Return cases of ReLU networks on grids of inputs. The first has the output parameters `phi`.

    The notebook's own parameters are not used, because their zeros would hide an omitted term. The
    last two networks have opposite outputs, so some outputs are negative.
    """

    def generate_grid_cases(rng: Rng) -> Iterator[Case]:
        theta = [-1.0, 2.0, 0.5, 3.0, -1.0, -0.25, 0.5, 1.5, 1.0]
        yield Case(*np.meshgrid([0.0, 1.0], [0.0, 2.0]), ref.ReLU, *phi, *theta)
        grids = np.meshgrid(output_layer.WIDE_INPUTS[::4], output_layer.WIDE_INPUTS[::4] + 1)
        random_phi, theta = draw_scalars(rng, len(phi)), draw_scalars(rng, 9)
        for sign in 1, -1:
            yield Case(*grids, ref.ReLU, *(sign * value for value in random_phi), *theta)

    return generate_grid_cases


generate_one_output_cases = create_grid_cases([1.0, -2.0, 3.0, 0.5])
generate_two_output_cases = create_grid_cases([1.0, -2.0, 3.0, 0.5, -1.5, 4.0, -1.0, 2.0])


def add_common_mistakes(exercise: Exercise) -> None:
    """Add the mistakes that apply to both networks of this notebook."""
    output_layer.add_mistakes(exercise, lambda args: args[3:-9])

    def evaluate_with_theta(transform: Callable[[Array], Array], args: Sequence[Any]) -> Any:
        return exercise.reference(*args[:-9], *transform(np.reshape(args[-9:], (3, 3))).ravel())

    @exercise.mistake
    def inputs_swapped(*args: Any) -> Any:
        """x1 and x2 are swapped: theta_d1 multiplies x1, and theta_d2 multiplies x2."""
        return evaluate_with_theta(lambda theta: theta[:, [0, 2, 1]], args)

    @exercise.mistake
    def offsets_last(*args: Any) -> Any:
        """You use theta_d2 as the offset. The offset is theta_d0, and the slopes follow it."""
        return evaluate_with_theta(lambda theta: theta[:, [2, 0, 1]], args)

    @exercise.mistake
    def first_unit_repeated(*args: Any) -> Any:
        """All three pre-activations equal the first one. In theta_di, d is the hidden unit."""
        return evaluate_with_theta(lambda theta: theta[[0, 0, 0]], args)


one_output = Exercise(
    worksheet,
    ref.shallow_2_1_3,
    generate_one_output_cases,
    equation="3.9",
    checks=[Close(), output_layer.create_activation_advice(generate_one_output_cases)],
    returns=RESULT_NAMES,
    placeholder=0,
    hints=[
        "Only the pre-activations differ from those of the network with one input.",
        "Each pre-activation is a plane: an offset, a slope in x1 and a slope in x2.",
        "In theta_di, d is the hidden unit and i is the input. i = 0 marks the offset.",
    ],
)
add_common_mistakes(one_output)


two_outputs = Exercise(
    worksheet,
    ref.shallow_2_2_3,
    generate_two_output_cases,
    equation="3.12",
    checks=[Close(), output_layer.create_activation_advice(generate_two_output_cases)],
    placeholder=0,
    returns="y1 y2 pre_1 pre_2 pre_3 act_1 act_2 act_3 "
    "w_act_11 w_act_12 w_act_13 w_act_21 w_act_22 w_act_23",
    hints=[
        "Compute the three hidden units once. Both outputs use them.",
        "In phi_jd and w_act_jd, j is the output and d is the hidden unit.",
        "There is no unit 0: phi_10 and phi_20 are the offsets of the outputs.",
    ],
)
add_common_mistakes(two_outputs)


@two_outputs.mistake
def first_terms_reused(x1: Array, x2: Array, activation_fn: Activation, *params: float) -> Any:
    """y2 sums the weighted activations of y1. It needs its own, w_act_21 to w_act_23."""
    y1, _, *parts = ref.shallow_2_2_3(x1, x2, activation_fn, *params)
    return y1, y1 - params[0] + params[4], *parts


@two_outputs.mistake
def first_offset_reused(x1: Array, x2: Array, activation_fn: Activation, *params: float) -> Any:
    """y2 has the offset of y1. It needs its own, phi_20."""
    repeated_params = params[:4] + params[:1] + params[5:]
    return ref.shallow_2_2_3(x1, x2, activation_fn, *repeated_params)


@two_outputs.mistake
def first_weights_reused(x1: Array, x2: Array, activation_fn: Activation, *params: float) -> Any:
    """The weighted activations of y2 repeat those of y1. y2 has its own weights."""
    repeated_params = params[:5] + params[1:4] + params[8:]
    y1, y2, *parts = ref.shallow_2_2_3(x1, x2, activation_fn, *repeated_params)
    return y1, *output_layer.fill_with_wildcards(y2), *parts


@two_outputs.mistake
def first_output_repeated(*args: Any) -> Any:
    """y2 is the same as y1. It has its own offset and its own weighted activations."""
    y1, _, *parts = ref.shallow_2_2_3(*args)
    return y1, y1, *parts


def evaluate_with_units(
    y1_units: Sequence[int], y2_units: Sequence[int], args: Sequence[Any]
) -> Any:
    """Return the results when the output weights multiply the hidden units with these indices."""
    y1, y2, *parts = ref.shallow_2_2_3(*args)[:8]
    weights = *args[4:7], *args[8:11]
    weighted = [w * parts[3 + d] for w, d in zip(weights, [*y1_units, *y2_units], strict=True)]
    return *output_layer.fill_with_wildcards(y1, y2), *parts, *weighted


@two_outputs.mistake
def unit_taken_from_first_index(*args: Any) -> Any:
    """In phi_jd you use j as the hidden unit. j is the output, and d is the hidden unit."""
    return evaluate_with_units([0, 0, 0], [1, 1, 1], args)


@two_outputs.mistake
def second_output_from_first_unit(*args: Any) -> Any:
    """w_act_21 to w_act_23 are all computed from act_1. In w_act_jd, d is the hidden unit."""
    return evaluate_with_units([0, 1, 2], [0, 0, 0], args)


@two_outputs.mistake
def second_output_from_second_unit(*args: Any) -> Any:
    """w_act_21 to w_act_23 are all computed from act_2. In w_act_jd, d is the hidden unit."""
    return evaluate_with_units([0, 1, 2], [1, 1, 1], args)


@two_outputs.mistake
def units_taken_in_pairs(*args: Any) -> Any:
    """Your six weighted activations use each unit twice in a row. Each output needs all three."""
    return evaluate_with_units([0, 0, 1], [1, 2, 2], args)
