"""Exercises on the activation functions in the chapter's notes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_grader import Advice, Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch03 import activations as ref
from udl_solutions.ch03 import notebooks as book

worksheet = Worksheet("3.activations", "More activation functions", chapter="ch3")


def generate_array_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([-2.0, -0.5, 0.0, 1.0]))
    yield Case(rng.uniform(-1, 1, (2, 3)) + np.array([[-4, -2, 0], [2, 4, 7]]))
    yield Case(rng.uniform(-5, 5, 20))


def generate_parameterized_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases (z, parameter) for an activation function with one parameter."""
    for case, parameter in zip(
        generate_array_cases(rng), (0.5, *rng.uniform(0.05, 0.9, 2).tolist()), strict=True
    ):
        yield Case(*case.args, parameter)


def generate_extreme_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([-1000.0, 1000.0]))


OVERFLOW_ADVICE = Advice(
    Close(generate_extreme_cases), "Your function overflows for inputs such as 1000 or -1000."
)

logistic = Exercise(
    worksheet,
    ref.logistic_sigmoid,
    equation="5.18",
    checks=[Close(), OVERFLOW_ADVICE],
    hints=[
        "It is 0.5 at zero, and tends to 1 as z grows.",
        "np.exp works on a whole array. Put parentheses around the whole denominator.",
    ],
)
logistic.cases(generate_array_cases)


@logistic.mistake
def falling_sigmoid(z: Array) -> Array:
    """Your curve decreases instead of increasing: the exponent needs a minus sign."""
    return ref.logistic_sigmoid(-z)


tanh = Exercise(
    worksheet,
    ref.tanh,
    checks=[Close(), OVERFLOW_ADVICE],
    hints=[
        "It has the shape of the logistic sigmoid, and passes through the origin.",
        "It is (exp(z) - exp(-z)) / (exp(z) + exp(-z)), or a rescaled logistic sigmoid.",
    ],
)
tanh.cases(generate_array_cases)


@tanh.mistake
def half_as_steep(z: Array) -> Array:
    """Your slope at zero is 0.5, expected 1.
    Scale the sigmoid's input by 2 as well as its output."""
    return ref.tanh(z / 2)


leaky_relu = Exercise(
    worksheet,
    ref.leaky_relu,
    hints=[
        "With alpha = 0 it is the ordinary ReLU.",
        "np.where selects elementwise from two arrays.",
    ],
)
leaky_relu.cases(generate_parameterized_cases)
leaky_relu.equivalent("z > 0", because="the two pieces are equal at zero")


@leaky_relu.mistake
def floor_at_alpha(z: Array, alpha: float) -> Any:
    """You use alpha as a lower bound. It is the slope of the negative part, so it multiplies z."""
    return np.maximum(z, alpha)


softplus = Exercise(
    worksheet,
    ref.softplus,
    checks=[Close(), OVERFLOW_ADVICE],
    hints=[
        "The logarithm is the natural one, so the value at zero is about 0.693.",
        "1 is exp(0), and np.logaddexp adds two exponentials without overflow.",
    ],
)
softplus.cases(generate_array_cases)


@softplus.mistake
def base_ten(z: Array) -> Any:
    """You use the logarithm to base 10. The book uses the natural logarithm."""
    return ref.softplus(z) / np.log(10)


elu = Exercise(
    worksheet,
    ref.elu,
    hints=[
        "The two pieces meet at zero, and alpha scales only the left one.",
        "np.where selects elementwise from two arrays.",
    ],
)
elu.cases(generate_parameterized_cases)
elu.equivalent("z > 0", because="the two pieces are equal at zero")
elu.equivalent("minimum(z, 1)", because="the bound only prevents overflow in the unused piece")


@elu.mistake
def brackets_left_out(z: Array, alpha: float) -> Array:
    """alpha multiplies only exp(z) in your formula. It should multiply exp(z) - 1."""
    return np.where(z >= 0, z, alpha * np.exp(z) - 1)


gelu = Exercise(
    worksheet,
    ref.gelu,
    checks=[Close(rtol=1e-4)],
    hints=[
        "For large z the probability is nearly 1, and the result is nearly z.",
        "math.erf takes one number, so wrap it in np.vectorize or use scipy.special.erf.",
    ],
)
gelu.cases(generate_array_cases)


@gelu.variant
def approximate_with_tanh(z: Array) -> Any:
    return z * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3))) / 2


@gelu.mistake
def root_two_left_out(z: Array) -> Any:
    """Your argument of erf is z, expected z / sqrt(2)."""
    return ref.gelu(z * np.sqrt(2)) / np.sqrt(2)


swish = Exercise(
    worksheet,
    ref.swish,
    hints=[
        "The sigmoid is a factor between 0 and 1 that scales z.",
        "beta goes inside the sigmoid only.",
    ],
)
swish.cases(generate_parameterized_cases)


@swish.mistake
def beta_outside_too(z: Array, beta: float) -> Array:
    """You multiply the sigmoid by beta * z. The factor outside it is z alone."""
    return beta * ref.swish(z, beta)


hard_swish = Exercise(
    worksheet,
    ref.hard_swish,
    equation="3.13",
    hints=[
        "All three pieces are z times a factor that increases from 0 to 1.",
        "np.clip keeps that factor constant outside the middle piece.",
    ],
)
hard_swish.cases(lambda rng: [*generate_array_cases(rng), Case(np.array([-3.0, 3.0]))])


@hard_swish.mistake
def parabola_continues(z: Array) -> Any:
    """You use the quadratic piece above 3. There the function equals z."""
    return z * book.ReLU(z + 3) / 6
