"""Exercises of notebook 3.4: the sigmoid and the Heaviside step function."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch03 import notebooks as ref

worksheet = Worksheet(
    "3.4",
    "Activation functions",
    chapter="ch3",
    not_graded="The predictions about a linear activation, and the changes to its constants.",
)


def generate_vector_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([-0.5, 0.0, 0.2]))
    yield Case(np.array([-2.0, -0.001, 0.001, 1.5, 3.0]))
    yield Case(rng.uniform(-1, 1, 20))


sigmoid = Exercise(
    worksheet,
    ref.sigmoid,
    placeholder=0,
    hints=[
        "np.exp works on a whole array, so no loop is needed.",
        "Note the factor of 10, which only this notebook uses. It belongs inside the exponent.",
        "Put parentheses around the whole denominator.",
    ],
)
sigmoid.cases(generate_vector_cases)


@sigmoid.mistake
def factor_of_ten_left_out(z: Array) -> Array:
    """This is the standard sigmoid. Notebook 3.4 asks for a steeper one, with 10 z instead of z."""
    return ref.sigmoid(z / 10)


@sigmoid.mistake
def exponent_sign_left_out(z: Array) -> Array:
    """Your curve decreases instead of increasing: the exponent needs a minus sign."""
    return ref.sigmoid(-z)


@sigmoid.mistake
def minus_ten_left_out(z: Array) -> Array:
    """Your curve decreases, and is not steep enough.
    The exponent is missing both its minus sign and its factor of 10."""
    return ref.sigmoid(-z / 10)


@sigmoid.mistake
def brackets_left_out(z: Array) -> Any:
    """This is the denominator itself, as happens if you divide by its 1 only.
    Put parentheses around the whole denominator."""
    return 1 / ref.sigmoid(z)


@sigmoid.mistake
def input_outside_the_exponent(z: Array) -> Any:
    """You multiply exp(-10) by z. The input belongs inside the exponent."""
    return 1 / (1 + np.exp(-10) * z)


@sigmoid.mistake
def ten_outside_the_exponent(z: Array) -> Any:
    """You multiply the exponential by 10. The 10 belongs inside the exponent."""
    return 1 / (1 + 10 * np.exp(-z))


@sigmoid.mistake
def brackets_and_ten_left_out(z: Array) -> Any:
    """This is 1 + exp(-z).
    The denominator needs parentheses, and the exponent needs a factor of 10."""
    return 1 + np.exp(-z)


heaviside = Exercise(
    worksheet,
    ref.heaviside,
    equation="3.15",
    placeholder=0,
    hints=[
        "`if` tests one number, but this function receives a whole array.",
        "Comparing an array with a number gives an array of true and false.",
        "Compare first and convert afterwards. Zero itself gives 1.",
    ],
)
heaviside.cases(generate_vector_cases)


@heaviside.mistake
def zero_at_zero(z: Array) -> Array:
    """You return 0 at exactly zero, where the definition gives 1."""
    return z > 0


@heaviside.mistake
def half_at_zero(z: Array) -> Any:
    """You return 0.5 at exactly zero, as some books do. This definition gives 1."""
    return np.heaviside(z, 0.5)


@heaviside.mistake
def comparison_reversed(z: Array) -> Array:
    """Your comparison is reversed: it gives 1 for the negative entries."""
    return z < 0


@heaviside.mistake
def relu_instead(z: Array) -> Array:
    """This is ReLU. The step function gives 1 for a positive entry, not the entry itself."""
    return ref.ReLU(z)


@heaviside.mistake
def reversed_with_zero(z: Array) -> Array:
    """Your comparison is reversed: it gives 0 for the positive entries."""
    return z <= 0


@heaviside.mistake
def truncated_before_comparing(z: Array) -> Any:
    """Entries between -1 and 0 give 1, as they do if they are converted to integers first.
    Compare with zero, and convert afterwards."""
    return np.trunc(z) >= 0


@heaviside.mistake
def steps_at_one(z: Array) -> Array:
    """Entries between 0 and 1 give 0, as they do if they are truncated to integers.
    Compare with zero, and convert afterwards."""
    return z >= 1


@heaviside.mistake
def truncated_input(z: Array) -> Any:
    """You only truncate each entry to an integer. Compare with zero, and convert that result."""
    return np.trunc(z)


@heaviside.mistake
def truncated_relu(z: Array) -> Any:
    """This is ReLU truncated to an integer.
    Every entry that is zero or positive must give exactly 1."""
    return np.trunc(ref.ReLU(z))


@heaviside.mistake
def ramp(z: Array) -> Any:
    """Entries between 0 and 1 are unchanged, which gives a ramp.
    The step function jumps from 0 to 1 at zero."""
    return z.clip(0, 1)


@heaviside.mistake
def sign_instead(z: Array) -> Any:
    """This is the sign of each entry. The step function gives 0 below zero, and 1 at zero."""
    return np.sign(z)


@heaviside.mistake
def always_one(z: Array) -> Any:
    """Every entry gives 1. That happens if the negative ones are set to 0 before the test for 1."""
    return np.ones_like(z)


@heaviside.mistake
def negatives_kept(z: Array) -> Any:
    """Negative entries are unchanged. They must give 0."""
    return np.where(z >= 0, 1, z)


@heaviside.mistake
def tests_for_nonzero(z: Array) -> Any:
    """Every nonzero entry gives 1, as converting to bool does. Compare with zero first."""
    return z != 0
