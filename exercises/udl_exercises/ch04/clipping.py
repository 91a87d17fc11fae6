"""Exercises of notebook 4.2: a network with two hidden layers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared import output_layer
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Finding, Rng, Trial, Worksheet, items
from udl_solutions import Activation, Array
from udl_solutions.ch03.notebooks import ReLU
from udl_solutions.ch04 import notebooks as ref

worksheet = Worksheet(
    "4.2",
    "Clipping functions",
    chapter="ch4",
    not_graded="The closing questions on what changing psi and phi does.",
)


def diagnose_padding_use(trial: Trial) -> Finding:
    """Return `padding_used` if the first pre-activation is zero in every call.

    This identifies an answer that reads the padding row, whatever other mistakes it has.
    """
    results = (items(call.value, trial.exercise.returns) for call in trial.calls)
    if not all(map(is_first_unit_zero, results)):
        return None
    return "padding_used", (
        "layer2_pre_1 is always zero, as happens if it is computed from row 0 of psi. "
        "That row is padding, and the units are rows 1 to 3."
    )


def is_first_unit_zero(result: Any) -> bool:
    """Return whether `layer2_pre_1` is all zero while `layer2_pre_2` is not."""
    match result:
        case [_, np.ndarray() as first_preactivation, np.ndarray() as second_preactivation, *_]:
            return bool(second_preactivation.any() and not first_preactivation.any())
    return False


def generate_padded_cases(rng: Rng) -> Iterator[Case]:
    """Yield ReLU networks whose padding is zero, because a correct answer may multiply by it.

    Each network is also given with psi and phi negated, so that every unit of the second layer is
    both active and inactive.
    """
    theta = np.array([[0, 0], [1, -1], [-1, 2], [0.5, 1]])
    psi = np.array([[0, 0, 0, 0], [1, 2, -1, 3], [-0.5, 1, 4, -2], [2, -3, 0.5, 1]])
    phi = np.array([[1.0], [2.0], [-1.0], [3.0]])
    for sign in 1, -1:
        yield Case(np.array([0.0, 1.0]), ReLU, sign * phi, sign * psi, theta)
    psi, theta = (np.vstack([np.zeros(n), draw_coefficients(rng, 3, n)]) for n in (4, 2))
    phi = draw_coefficients(rng, 4, 1)
    for sign in 1, -1:
        yield Case(output_layer.WIDE_INPUTS, ReLU, sign * phi, sign * psi, theta)


two_layers = Exercise(
    worksheet,
    ref.shallow_1_1_3_3,
    generate_padded_cases,
    equation="4.9",
    placeholder=0,
    checks=[
        Close(squeeze=True, cause=diagnose_padding_use),
        output_layer.create_activation_advice(generate_padded_cases),
    ],
    returns="y layer2_pre_1 layer2_pre_2 layer2_pre_3 h1_prime h2_prime h3_prime "
    "phi1_h1_prime phi2_h2_prime phi3_h3_prime",
    hints=[
        "The first layer is that of a shallow network. "
        "Each unit of the second layer receives all three first-layer units.",
        "Unit d uses row d, counting from 1.",
        "psi[d, 0] is the bias of unit d, and psi[d, e] its weight on first-layer unit e.",
    ],
)
output_layer.add_mistakes(two_layers, lambda args: args[2])


def compute_hidden_layers(x: Array, a: Activation, psi: Array, theta: Array) -> Any:
    """Return the second layer's pre-activations and activations, and wildcards for the rest."""
    y, *parts = ref.shallow_1_1_3_3(x, a, np.zeros((4, 1)), psi, theta)
    return (
        *output_layer.fill_with_wildcards(y),
        *parts[:6],
        *output_layer.fill_with_wildcards(*parts[6:]),
    )


def shift_rows(padded: Array) -> Array:
    """Return the parameters that an answer uses if it reads the units from rows 0 to 2."""
    return np.roll(padded, 1, axis=0)


def shift_columns(psi: Array) -> Array:
    """Return the psi that an answer uses if it reads columns 0 to 2 as weights and 3 as biases."""
    return np.roll(psi, 1, axis=1)


def remove_biases(padded: Array) -> Array:
    """Return a copy of `padded` in which column 0 is zero."""
    return np.where(np.arange(padded.shape[1]) > 0, padded, 0)


@two_layers.mistake
def rows_counted_from_zero(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """You use rows 0 to 2 of theta and psi. Row 0 is padding, and the units are rows 1 to 3."""
    return compute_hidden_layers(x, a, shift_rows(psi), shift_rows(theta))


@two_layers.mistake
def theta_counted_from_zero(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """You use rows 0 to 2 of theta. Row 0 is padding, and the units are rows 1 to 3."""
    return compute_hidden_layers(x, a, psi, shift_rows(theta))


@two_layers.mistake
def psi_counted_from_zero(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """You use rows 0 to 2 of psi. Row 0 is padding, and the units are rows 1 to 3."""
    return compute_hidden_layers(x, a, shift_rows(psi), theta)


@two_layers.mistake
def all_counted_from_zero(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """You count the units from 0, in the rows of theta and in the rows and columns of psi.
    Row 0 is padding, and column 0 holds the biases."""
    return compute_hidden_layers(x, a, shift_rows(shift_columns(psi)), shift_rows(theta))


@two_layers.mistake
def from_zero_without_biases(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """You count the units from 0, and the second layer has no biases.
    Row 0 of theta and psi is padding, and column 0 holds the biases."""
    return all_counted_from_zero(x, a, _, psi * [1, 1, 1, 0], theta)


@two_layers.mistake
def biases_last(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """You read the biases from the last column of psi. They are in column 0."""
    return compute_hidden_layers(x, a, shift_columns(psi), theta)


@two_layers.mistake
def biases_as_weights(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """You read the weights from columns 0 to 2 of psi. Column 0 holds the biases."""
    return compute_hidden_layers(x, a, remove_biases(shift_columns(psi)), theta)


@two_layers.mistake
def second_biases_left_out(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """The second layer's biases, in column 0 of psi, are missing."""
    return compute_hidden_layers(x, a, remove_biases(psi), theta)


@two_layers.mistake
def first_biases_left_out(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """The first layer's biases, in column 0 of theta, are missing."""
    return compute_hidden_layers(x, a, psi, remove_biases(theta))


@two_layers.mistake
def theta_columns_swapped(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """The columns of theta are swapped: column 0 is the offset, and column 1 is the slope."""
    return compute_hidden_layers(x, a, psi, theta[:, ::-1])


@two_layers.mistake
def psi_transposed(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """The indices of psi are swapped. In psi[d, e], d is the unit of the second layer."""
    psi[1:, 1:] = psi[1:, 1:].T.copy()
    return compute_hidden_layers(x, a, psi, theta)


@two_layers.mistake
def biases_from_the_padding(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """The indices of psi are swapped, and the biases are missing.
    In psi[d, e], d is the unit of the second layer, and e = 0 is its bias."""
    return compute_hidden_layers(x, a, psi.T, theta)


@two_layers.mistake
def one_unit_each(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """Each unit of the second layer uses only one unit of the first layer.
    It needs a sum over all three."""
    psi[1:, 1:] = np.diag(psi[1:, 1])
    return compute_hidden_layers(x, a, psi, theta)


@two_layers.mistake
def diagonal_only(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """You use only the weights psi[d, d].
    Each unit of the second layer must use all three units of the first."""
    psi[1:, 1:] *= np.eye(3)
    return compute_hidden_layers(x, a, psi, theta)


@two_layers.mistake
def one_unit_for_every_weight(x: Array, a: Activation, _: Array, psi: Array, theta: Array) -> Any:
    """All the weights in row d of psi multiply the same unit. The column index selects the unit."""
    psi[1:, 1:] = np.diag(psi[1:, 1:].sum(axis=1))
    return compute_hidden_layers(x, a, psi, theta)


@two_layers.mistake
def second_term_twice(*args: Any) -> Any:
    """y adds the second weighted activation twice, and omits the third."""
    y, *parts = ref.shallow_1_1_3_3(*args)
    return y + parts[-2] - parts[-1], *parts
