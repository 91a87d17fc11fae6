"""Exercises for notebook 7.1: backpropagation in the toy model.

Each stage receives the correct values of the earlier stages, so one mistake fails one exercise.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_scalars
from udl_grader import Case, Cells, Exercise, Rng, Worksheet
from udl_solutions.ch07 import toy as ref

worksheet = Worksheet("7.1", "Backpropagation in toy model", chapter="ch7")

NOTEBOOK_INPUTS = (2.3, 2.0, 1.0, 2.0, -3.0, 0.4, 0.1, -0.4, 2.0, 3.0)


def generate_forward_cases(rng: Rng) -> Iterator[Case]:
    """Yield x, y and the eight parameters, starting with the notebook's values."""
    yield Case(*NOTEBOOK_INPUTS)
    for _ in range(3):
        yield Case(*draw_scalars(rng, 10))


def generate_backward_cases(rng: Rng) -> Iterator[Case]:
    """Yield the forward cases with the results of the forward pass appended."""
    for case in generate_forward_cases(rng):
        yield Case(*case.args, *ref.toy_forward_pass(*case.args))


def generate_parameter_cases(rng: Rng) -> Iterator[Case]:
    """Yield the backward cases with the results of the backward pass appended."""
    for case in generate_backward_cases(rng):
        yield Case(*case.args, *ref.toy_backward_pass(*case.args))


forward_pass = Exercise(
    worksheet,
    ref.toy_forward_pass,
    equation="7.9",
    returns="f0 h1 f1 h2 f2 h3 f3 l_i",
    placeholder=0,
    cells=Cells(),
    hints=[
        "Work from x toward the loss, alternating a linear step with a function.",
        "Each line uses the result of the previous line. Write the lines with the variables, not "
        "their values.",
    ],
)
forward_pass.cases(generate_forward_cases)


@forward_pass.mistake
def error_not_squared(x: float, y: float, *parameters: float) -> Any:
    """l_i is the error itself. The loss is its square."""
    *values, f3, _ = ref.toy_forward_pass(x, y, *parameters)
    return *values, f3, f3 - y


@forward_pass.mistake
def values_pasted(*args: float) -> Any:
    """You typed in the printed values. Compute them from x, y and the parameters."""
    return tuple(np.round(ref.toy_forward_pass(*NOTEBOOK_INPUTS), 3))


backward_pass = Exercise(
    worksheet,
    ref.toy_backward_pass,
    equation="7.13",
    returns="dldf3 dldh3 dldf2 dldh2 dldf1 dldh1 dldf0",
    placeholder=lambda *args: (*ref.toy_backward_pass(*args)[:2], 1, 1, 1, 1, 1),
    cells=Cells(after="dldf3 ="),
    hints=[
        "Each derivative is the previous one multiplied by the derivative of a single step.",
        "The derivative of fk with respect to hk is omegak.",
        "The derivative of h3 with respect to f2 is the derivative of the cosine, evaluated at f2.",
    ],
)
backward_pass.cases(generate_backward_cases)


def get_named_arguments(args: tuple[float, ...]) -> dict[str, float]:
    """Return the arguments of any of the three stages, keyed by parameter name."""
    return dict(zip(parameter_derivatives.parameters, args, strict=False))


@backward_pass.mistake
def cosine_sign_left_out(*args: float) -> Any:
    """The sign is wrong from dldf2 on. The cosine decreases where the sine is positive."""
    dldf3, dldh3, *other_values = ref.toy_backward_pass(*args)
    return dldf3, dldh3, *np.negative(other_values)


@backward_pass.mistake
def sine_sign_added(*args: float) -> Any:
    """dldf0 has the wrong sign. The derivative of the sine has no minus sign."""
    *other_values, dldf0 = ref.toy_backward_pass(*args)
    return *other_values, -dldf0


@backward_pass.mistake
def slopes_at_the_activations(*args: float) -> Any:
    """You evaluate the derivatives of cos, exp and sin at their outputs. Evaluate them at f2, f1
    and f0.
    """
    values = get_named_arguments(args)
    return ref.toy_backward_pass(
        **values | {"f0": values["h1"], "f1": values["h2"], "f2": values["h3"]}
    )


@backward_pass.mistake
def chain_broken(*args: float) -> Any:
    """dldf1 and dldf0 contain the derivative of only one step. The chain rule also multiplies by
    dldh.
    """
    values = get_named_arguments(args)
    return (
        *ref.toy_backward_pass(*args)[:4],
        values["h2"],
        values["omega1"] * values["h2"],
        np.cos(values["f0"]),
    )


parameter_derivatives = Exercise(
    worksheet,
    ref.toy_parameter_derivatives,
    equation="7.14",
    returns="dldbeta3 dldomega3 dldbeta2 dldomega2 dldbeta1 dldomega1 dldbeta0 dldomega0",
    placeholder=1,
    cells=Cells(after="dldbeta3 ="),
    hints=[
        "betak and omegak affect the loss only through fk. Find the derivative of fk with respect "
        "to each.",
        "The derivative of fk is 1 for betak. For omegak, it is the value that omegak multiplies.",
    ],
)
parameter_derivatives.cases(generate_parameter_cases)


@parameter_derivatives.mistake
def preactivations_for_activations(*args: float) -> Any:
    """You multiply by an f in the weights' derivatives. The value that omegak multiplies is hk."""
    values = get_named_arguments(args)
    return ref.toy_parameter_derivatives(**values | {f"h{k}": values[f"f{k}"] for k in (1, 2, 3)})


@parameter_derivatives.mistake
def input_left_out(x: float, *other_values: float) -> Any:
    """dldomega0 lacks a factor. In the first layer, the weight multiplies the input x instead of an
    h.
    """
    return ref.toy_parameter_derivatives(1, *other_values)
