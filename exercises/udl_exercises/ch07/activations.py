"""Exercises on the derivatives of the activation functions of chapter 3."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch03 import activations
from udl_solutions.ch03.activations import logistic_sigmoid
from udl_solutions.ch07 import derivatives as ref

worksheet = Worksheet("7.activations", "Derivatives of activation functions", chapter="ch7")


def generate_array_cases(rng: Rng) -> Iterator[Case]:
    """Yield arrays of pre-activations that have both signs and no zeros."""
    yield Case(np.array([-2.0, -0.5, 1.0]))
    # np.vectorize takes its dtype from the first entry, so the cases start with each sign.
    yield Case(np.array([[1.5, -1.0, 0.5], draw_coefficients(rng, 3)]))
    yield Case(np.append(2 * draw_coefficients(rng, 8), [-0.05, 0.05]))


def generate_cases_with_constant(rng: Rng) -> Iterator[Case]:
    """Yield the array cases with a second argument, the activation's `alpha` or `beta`."""
    for case, constant in zip(
        generate_array_cases(rng), (0.5, *rng.uniform(0.1, 0.9, 2).tolist()), strict=True
    ):
        yield Case(*case.args, constant)


def add_derivative_exercise(
    activation: Callable[..., Array],
    reference: Callable[..., Array],
    *hints: str,
    equation: str = "",
) -> Exercise:
    """Add and return an exercise that asks for the derivative of `activation`."""
    exercise = Exercise(
        worksheet, reference, equation=equation, checks=[Gradient(activation, "z")], hints=hints
    )
    exercise.cases(
        generate_array_cases if exercise.parameters == ["z"] else generate_cases_with_constant
    )

    @exercise.mistake
    def not_differentiated(*args: Any) -> Array:
        """This is the activation function itself. The task asks for its derivative."""
        return activation(*args)

    return exercise


sigmoid = add_derivative_exercise(
    logistic_sigmoid,
    ref.sigmoid_derivative,
    "Write it as (1 + exp(-z)) ** -1, and use the chain rule.",
    "The result can be written with the sigmoid and 1 minus the sigmoid.",
    equation="7.38",
)


@sigmoid.mistake
def sigmoid_not_applied(z: Array) -> Any:
    """You use z where the formula has the sigmoid of z. The argument is the pre-activation."""
    return z * (1 - z)


@sigmoid.mistake
def inner_sign_left_out(z: Array) -> Any:
    """The sign is wrong. The derivative of exp(-z) contributes a second minus sign."""
    return -ref.sigmoid_derivative(z)


tanh = add_derivative_exercise(
    activations.tanh,
    ref.tanh_derivative,
    "Use the quotient rule on sinh(z) / cosh(z).",
    "The derivative of sinh is cosh, and the derivative of cosh is sinh.",
)


@tanh.mistake
def tanh_not_applied(z: Array) -> Any:
    """You use z where the formula has tanh(z). The argument is the pre-activation."""
    return 1 - z**2


softplus = add_derivative_exercise(
    activations.softplus,
    ref.softplus_derivative,
    "Differentiate the logarithm, and then its argument.",
    "The result is another of the activation functions.",
)


@softplus.mistake
def inner_derivative_left_out(z: Array) -> Any:
    """You differentiate only the logarithm. The chain rule also needs the derivative of its
    argument.
    """
    return logistic_sigmoid(-z)


leaky_relu = add_derivative_exercise(
    activations.leaky_relu,
    ref.leaky_relu_derivative,
    "The function is linear on each side of zero.",
    "np.where chooses between two values.",
    equation="7.43",
)
leaky_relu.equivalent("z >= 0", because="z has no zeros")


@leaky_relu.mistake
def no_leak(z: Array, alpha: float) -> Any:
    """The derivative is 0 for negative z, as for a plain ReLU. Check whether alpha is stored in an
    integer array.
    """
    return 1.0 * (z > 0)


elu = add_derivative_exercise(
    activations.elu,
    ref.elu_derivative,
    "Differentiate the cases z < 0 and z > 0 separately.",
    "For z < 0, the constant -1 has derivative 0, and the factor alpha remains.",
)
elu.equivalent("z >= 0", because="z has no zeros")
elu.equivalent("minimum(z, 1)", because="it only prevents overflow in the unused branch")


@elu.mistake
def alpha_left_out(z: Array, alpha: float) -> Any:
    """The factor alpha is missing for z < 0. A constant factor remains in the derivative."""
    return ref.elu_derivative(z, 1)


swish = add_derivative_exercise(
    activations.swish,
    ref.swish_derivative,
    "Use the product rule, and then the chain rule.",
    "The derivative of the sigmoid is sigmoid * (1 - sigmoid), and the derivative of its argument "
    "is beta.",
)


@swish.mistake
def gate_held_constant(z: Array, beta: float) -> Any:
    """You treat the sigmoid as a constant. It depends on z too, which gives a second term."""
    return logistic_sigmoid(beta * z)


@swish.mistake
def beta_left_out(z: Array, beta: float) -> Any:
    """The second term lacks the factor that comes from differentiating beta * z."""
    return logistic_sigmoid(beta * z) + z * ref.sigmoid_derivative(beta * z)
