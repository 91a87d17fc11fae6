"""Exercises for notebook 7.2: the forward and backward passes of a ReLU network."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch07.random_networks import sample_mixed_activation_network
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import (
    Advice,
    Case,
    Cases,
    Close,
    Either,
    Exercise,
    Gradient,
    Rng,
    Worksheet,
    declare_kind,
)
from udl_solutions import Array
from udl_solutions.ch03.notebooks import ReLU
from udl_solutions.ch07 import notebooks as ref

worksheet = Worksheet("7.2", "Backpropagation", chapter="ch7")

Arrays = list[Array]
SCALAR_ONLY_REMARK = "The function works only for networks with one input and one output."
FIXED_SIZE_REMARK = (
    "The function works only for the notebook's 5 hidden layers of 6 units. Take the sizes from "
    "the weights."
)


def generate_network_cases(rng: Rng) -> Iterator[Case]:
    """Yield an input and the parameters of networks with one input and one output.

    Unequal widths expose a missing transpose. Outputs of both signs expose a ReLU on the output.
    """
    weights = [np.array(w) for w in ([[1.0], [-1.0]], [[-1.0, 3.0], [2.0, 1.0]], [[1.0, -2.0]])]
    biases = [np.array([[1.0], [0.5]]), np.array([[1.0], [-2.0]]), np.array([[3.0]])]
    for input_value in 2.0, 0.25:
        yield Case(np.array([[input_value]]), weights, biases)
    for widths in (3, 1), (4, 3, 5, 1), (4, 4, 4, 4, 4, 1):
        x = draw_coefficients(rng, 1, 1)
        yield Case(x, *sample_mixed_activation_network(rng, x, widths)[::-1])


def generate_notebook_size_cases(rng: Rng) -> Iterator[Case]:
    """Yield networks with the notebook's sizes, which an answer may hard-code.

    The outputs have both signs, which exposes a ReLU on the output.
    """
    for expected_output in -1.5, 2.5, 0.5:
        x = draw_coefficients(rng, 1, 1)
        biases, weights = sample_mixed_activation_network(rng, x, (6, 6, 6, 6, 6, 1))
        biases[-1] += expected_output - ref.compute_network_output(x, weights, biases)[0]
        yield Case(x, weights, biases)


def generate_multivariate_cases(rng: Rng) -> Iterator[Case]:
    """Yield a network with three inputs and two outputs, which the notebook does not use."""
    x = draw_coefficients(rng, 3, 1)
    yield Case(x, *sample_mixed_activation_network(rng, x, (4, 5, 2))[::-1])


def return_stub_activations(x: Array, weights: Arrays, biases: Arrays) -> Any:
    """Return the result of the notebook's unmodified `compute_network_output`."""
    output = np.zeros_like(biases[-1])
    return output, [x] * (len(weights) - 1) + [output], [x] * len(weights)


forward_pass = Exercise(
    worksheet,
    ref.compute_network_output,
    equation="7.17",
    returns="net_output all_f all_h",
    checks=[
        declare_kind("close")(
            Either(Close(), Close(generate_notebook_size_cases), FIXED_SIZE_REMARK)
        ),
        Advice(Close(generate_multivariate_cases), SCALAR_ONLY_REMARK),
    ],
    placeholder=return_stub_activations,
    provided={"ReLU": ReLU},
    hints=[
        "Each layer multiplies by its weights and adds its bias.",
        "Layer k computes all_f[k] from all_h[k], and the ReLU of that is all_h[k + 1].",
        "The last layer is like the others, but no ReLU follows it.",
    ],
)
forward_pass.cases(generate_network_cases)
forward_pass.equivalent(
    "* net_input", because="it is correct for the notebook's scalar input, and gets a remark"
)


@forward_pass.mistake
def output_activated(*args: Any) -> Any:
    """You apply ReLU to the output too. The last layer is linear."""
    output, all_f, all_h = ref.compute_network_output(*args)
    return ReLU(output), [*all_f[:-1], ReLU(output)], all_h


@forward_pass.mistake
def activations_stored_twice(*args: Any) -> Any:
    """all_f contains the values after the ReLU. It should contain the pre-activations."""
    output, _, all_h = ref.compute_network_output(*args)
    return output, [*all_h[1:], output], all_h


@forward_pass.mistake
def last_bias_left_out(x: Array, weights: Arrays, biases: Arrays) -> Any:
    """The output lacks its bias, which is the last entry of all_biases."""
    return ref.compute_network_output(x, weights, [*biases[:-1], 0 * biases[-1]])


@forward_pass.mistake
def biases_left_out(x: Array, weights: Arrays, biases: Arrays) -> Any:
    """No layer adds its bias."""
    return ref.compute_network_output(x, weights, [0 * bias for bias in biases])


@forward_pass.mistake
def hidden_biases_left_out(x: Array, weights: Arrays, biases: Arrays) -> Any:
    """The hidden layers do not add their biases."""
    return ref.compute_network_output(x, weights, [*(0 * bias for bias in biases[:-1]), biases[-1]])


@forward_pass.mistake
def activation_left_out(x: Array, weights: Arrays, biases: Arrays) -> Any:
    """The activations equal the pre-activations. The ReLU is missing between them."""
    values = [x]
    for Omega, beta in zip(weights, biases, strict=True):
        values.append(beta + Omega @ values[-1])
    return values[-1], values[1:], values[:-1]


@forward_pass.mistake
def output_from_preactivations(x: Array, weights: Arrays, biases: Arrays) -> Any:
    """The last layer receives pre-activations. Like the other layers, it needs the values after the
    ReLU.
    """
    _, all_f, all_h = ref.compute_network_output(x, weights, biases)
    output = biases[-1] + weights[-1] @ all_f[-2]
    return output, [*all_f[:-1], output], all_h


@forward_pass.mistake
def output_left_at_zero(x: Array, weights: Arrays, biases: Arrays) -> Any:
    """The hidden layers are correct, but the output is still zero. The last layer is missing."""
    return ref.compute_network_output(x, *([*p[:-1], 0 * p[-1]] for p in (weights, biases)))


def create_backward_case_generator(generate_forward_cases: Cases) -> Cases:
    """Return a case generator that adds the forward results and a target `y` to each network."""

    def generate_backward_cases(rng: Rng) -> Iterator[Case]:
        for index, case in enumerate(generate_forward_cases(rng)):
            _, weights, biases = case.args
            output, all_f, all_h = ref.compute_network_output(*case.args)
            y = output + (draw_coefficients(rng, *output.shape) if index else 2)
            yield Case(weights, biases, all_f, all_h, y, globals={"K": len(weights) - 1})

    return generate_backward_cases


def compute_loss(weights: Arrays, biases: Arrays, all_f: Arrays, all_h: Arrays, y: Array) -> float:
    """Return the least squares loss, recomputed from the input `all_h[0]` and the parameters."""
    return ref.least_squares_loss(ref.compute_network_output(all_h[0], weights, biases)[0], y)


backward_pass = Exercise(
    worksheet,
    ref.backward_pass,
    equation="7.25",
    returns="all_dl_dweights all_dl_dbiases",
    checks=[
        declare_kind("gradient")(
            Either(
                Gradient(compute_loss, "all_weights all_biases", names="weights biases"),
                Close(create_backward_case_generator(generate_notebook_size_cases), squeeze=True),
                FIXED_SIZE_REMARK,
            )
        ),
        Advice(
            Close(
                create_backward_case_generator(generate_multivariate_cases), rtol=1e-3, squeeze=True
            ),
            SCALAR_ONLY_REMARK,
        ),
    ],
    placeholder=0,
    provided={
        "ReLU": ReLU,
        "least_squares_loss": ref.least_squares_loss,
        "d_loss_d_output": ref.d_loss_d_output,
        "indicator_function": ref.indicator_function,
    },
    hints=[
        "A bias is added to f, so the two have the same derivative.",
        "The derivative with respect to an array has the shape of that array, which determines "
        "the transposes.",
        "all_h[layer] is the ReLU of all_f[layer - 1], so compute the mask from all_f[layer - 1].",
    ],
    banned=["autograd", "jax", "torch.autograd"],
)
backward_pass.cases(create_backward_case_generator(generate_network_cases))
backward_pass.equivalent(
    "gradient * h.T", because="a column times a row broadcasts to their product"
)


def backpropagate_with(relu_backward: Callable[[Array, Arrays, int], Array], *args: Any) -> Any:
    """Run the backward pass, with `relu_backward(dl_dh, all_f, layer)` as the step for a ReLU."""
    weights, _, all_f, all_h, y = args
    dl_df = [ref.d_loss_d_output(all_f[-1], y)]
    for k in range(len(weights) - 1, 0, -1):
        dl_df.insert(0, relu_backward(weights[k].T @ dl_df[0], all_f, k))
    return [gradient @ h.T for gradient, h in zip(dl_df, all_h, strict=True)], dl_df


@backward_pass.mistake
def mask_left_out(*args: Any) -> Any:
    """The gradient passes through inactive units. The derivative of the ReLU is zero for them."""
    return backpropagate_with(lambda dl_dh, f, k: dl_dh, *args)


@backward_pass.mistake
def mask_from_the_next_layer(*args: Any) -> Any:
    """The mask comes from all_f[layer]. The ReLU in this step is applied one layer earlier."""
    return backpropagate_with(lambda dl_dh, f, k: dl_dh * (f[k] > 0), *args)


@backward_pass.mistake
def mask_from_an_earlier_layer(*args: Any) -> Any:
    """The mask comes from one layer too early. all_h[layer] is the ReLU of all_f[layer - 1]."""
    return backpropagate_with(lambda dl_dh, f, k: dl_dh * ([args[3][0], *f][k - 1] > 0), *args)


@backward_pass.mistake
def mask_alone(*args: Any) -> Any:
    """You pass back only the derivative of the ReLU. The chain rule multiplies it by
    all_dl_dh[layer].
    """
    return backpropagate_with(lambda dl_dh, f, k: 1.0 * (f[k - 1] > 0), *args)


@backward_pass.mistake
def indicator_of_the_gradient(*args: Any) -> Any:
    """You apply the indicator function to the derivative. Apply it only to the pre-activation."""
    return backpropagate_with(lambda dl_dh, f, k: 1.0 * (dl_dh > 0), *args)


@backward_pass.mistake
def mask_and_gradient_swapped(*args: Any) -> Any:
    """You mask the pre-activations with the sign of the derivative. The two roles are swapped."""
    return backpropagate_with(lambda dl_dh, f, k: (dl_dh > 0) * f[k - 1], *args)


@backward_pass.mistake
def nothing_passed_back(*args: Any) -> Any:
    """Only the last layer has a gradient. No gradient is propagated back through all_dl_dh and
    all_dl_df.
    """
    return backpropagate_with(lambda dl_dh, f, k: 0 * dl_dh, *args)


@backward_pass.mistake
def relu_as_mask(*args: Any) -> Any:
    """You multiply by the ReLU's value. The chain rule needs its derivative, which is 0 or 1."""
    return backpropagate_with(lambda dl_dh, f, k: dl_dh * ReLU(f[k - 1]), *args)


@backward_pass.mistake
def mask_from_the_gradient(*args: Any) -> Any:
    """You keep the derivatives that are positive. Keep those whose pre-activation is positive."""
    return backpropagate_with(lambda dl_dh, f, k: ReLU(dl_dh), *args)


@backward_pass.mistake
def preactivations_for_activations(
    weights: Arrays, biases: Arrays, all_f: Arrays, all_h: Arrays, y: Array, *, K: int
) -> Any:
    """The weights' derivatives use pre-activations. The values that the weights multiply are in
    all_h.
    """
    return ref.backward_pass(weights, biases, all_f, [all_h[0], *all_f[:-1]], y, K=K)


@backward_pass.mistake
def lists_swapped(*args: Any, K: int) -> Any:
    """You return the biases' derivatives first. The weights' derivatives must come first."""
    return ref.backward_pass(*args, K=K)[::-1]
