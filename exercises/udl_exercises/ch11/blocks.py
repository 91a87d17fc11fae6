"""Exercises on residual blocks in NumPy."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared import banned_names
from udl_exercises.shared.random_inputs import draw_coefficients, draw_network
from udl_exercises.shared.torch_trace import apply_relu
from udl_grader import Case, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch11 import blocks as ref

worksheet = Worksheet("11.blocks", "Residual blocks", chapter="ch11")

Arrays = list[Array]

stack_forward = Exercise(
    worksheet,
    ref.residual_stack_forward,
    equation="11.4",
    hints=[
        "A block's input is used twice: once by the branch, and once unchanged in the sum.",
        "Negative values must be preserved along the skip connection, so keep H as well as "
        "ReLU(H).",
    ],
)


@stack_forward.cases
def generate_stack_cases(rng: Rng) -> Iterator[Case]:
    betas = [np.array([[0.5]]), np.array([[-1.0]])]
    yield Case(np.array([[-2.0, 1.0]]), betas, [np.array([[2.0]]), np.array([[-3.0]])])
    for width, depth, batch_size in (3, 1, 4), (4, 3, 4), (2, 4, 1):
        yield Case(
            draw_coefficients(rng, width, batch_size), *draw_network(rng, [width] * (depth + 1))
        )


def apply_blocks(apply_block: Any, H: Array, betas: Arrays, Omegas: Arrays) -> Array:
    """Pass `H` through the blocks. `apply_block(h, linear)` computes the output of one block."""
    for beta, Omega in zip(betas, Omegas, strict=True):
        H = apply_block(H, lambda h, beta=beta, Omega=Omega: beta + Omega @ h)
    return H


@stack_forward.mistake
def no_skip(*args: Any) -> Array:
    """Each branch replaces its input. In a residual block it is added to that input."""
    return apply_blocks(lambda h, linear: linear(apply_relu(h)), *args)


@stack_forward.mistake
def skip_after_relu(*args: Any) -> Array:
    """The skip connection carries ReLU(H). It should branch off before the ReLU, and carry H."""
    return apply_blocks(lambda h, linear: apply_relu(h) + linear(apply_relu(h)), *args)


@stack_forward.mistake
def relu_after_linear(*args: Any) -> Array:
    """The ReLU follows the linear map, so a branch can add only non-negative values. The ReLU
    should come first.
    """
    return apply_blocks(lambda h, linear: h + apply_relu(linear(h)), *args)


@stack_forward.mistake
def relu_after_sum(*args: Any) -> Array:
    """The ReLU follows the sum, on the main path. It belongs at the start of the branch."""
    return apply_blocks(lambda h, linear: apply_relu(h + linear(h)), *args)


@stack_forward.mistake
def skip_from_the_start(H: Array, *parameters: Any) -> Array:
    """Every skip connection carries the stack's input. Each should carry the input of its own
    block.
    """
    return apply_blocks(lambda h, linear: H + linear(apply_relu(h)), H, *parameters)


@stack_forward.mistake
def side_by_side(H: Array, *parameters: Any) -> Array:
    """Every branch reads the stack's input. Each should read the output of the previous block."""
    return apply_blocks(lambda h, linear: h + linear(apply_relu(H)), H, *parameters)


def compute_block_output(H: Array, Omega1: Array, Omega2: Array, dl_dout: Array) -> Any:
    """Return the block's output. It takes the exercise's arguments, and ignores `dl_dout`."""
    return H + Omega2 @ apply_relu(Omega1 @ apply_relu(H))


block_backward = Exercise(
    worksheet,
    ref.residual_block_backward,
    equation="11.6",
    returns="dl_dH dl_dOmega1 dl_dOmega2",
    checks=[Gradient(compute_block_output, "H Omega1 Omega2", upstream="dl_dout")],
    banned=banned_names.FRAMEWORKS,
    points=2,
    hints=[
        "A sum passes the gradient to both of its terms, unchanged.",
        "Backpropagate through the branch as through any network, with a mask for each ReLU.",
        "H is the input of both paths, so its gradient is the sum of the gradients from both.",
    ],
)
block_backward.equivalent("F >= 0", "H >= 0", because="a ReLU is not differentiable at zero")


@block_backward.cases
def generate_block_cases(rng: Rng) -> Iterator[Case]:
    H, dl_dout = np.array([[1.0, -1.0], [2.0, 3.0]]), np.array([[1.0, 2.0], [-1.0, 0.5]])
    Omega1, Omega2 = np.array([[3.0, -1.0], [2.0, 1.0]]), np.array([[1.0, -2.0], [4.0, 0.5]])
    yield Case(H, Omega1, Omega2, dl_dout)
    for width, hidden_width, batch_size in (3, 4, 5), (4, 2, 1):
        while True:
            H = draw_coefficients(rng, width, batch_size)
            Omega1 = draw_coefficients(rng, hidden_width, width)
            if np.abs(Omega1 @ apply_relu(H)).min() > 0.05:  # a ReLU is not differentiable at zero
                break
        yield Case(
            H,
            Omega1,
            draw_coefficients(rng, width, hidden_width),
            draw_coefficients(rng, width, batch_size),
        )


@block_backward.mistake
def skip_left_out(H: Array, Omega1: Array, Omega2: Array, dl_dout: Array) -> Any:
    """dl_dH contains only the gradient from the branch. The skip connection adds another term."""
    dl_dH, *weight_gradients = ref.residual_block_backward(H, Omega1, Omega2, dl_dout)
    return dl_dH - dl_dout, *weight_gradients


@block_backward.mistake
def one_added(H: Array, Omega1: Array, Omega2: Array, dl_dout: Array) -> Any:
    """The skip connection adds 1 to dl_dH. Its derivative is 1, and that multiplies dl_dout."""
    dl_dH, *weight_gradients = skip_left_out(H, Omega1, Omega2, dl_dout)
    return dl_dH + 1, *weight_gradients


@block_backward.mistake
def skip_masked(H: Array, *other_args: Array) -> Any:
    """dl_dH is zero wherever H is negative. The skip connection bypasses the first ReLU."""
    dl_dH, *weight_gradients = ref.residual_block_backward(H, *other_args)
    return dl_dH * (H > 0), *weight_gradients


@block_backward.mistake
def first_mask_left_out(H: Array, Omega1: Array, Omega2: Array, dl_dout: Array) -> Any:
    """The branch sends a gradient to negative entries of H, where the derivative of its first ReLU
    is zero.
    """
    _, *weight_gradients = ref.residual_block_backward(H, Omega1, Omega2, dl_dout)
    return dl_dout + Omega1.T @ (
        Omega2.T @ dl_dout * (Omega1 @ apply_relu(H) > 0)
    ), *weight_gradients


@block_backward.mistake
def input_not_activated(H: Array, Omega1: Array, Omega2: Array, dl_dout: Array) -> Any:
    """dl_dOmega1 is computed from H, but Omega1 multiplies ReLU(H)."""
    dl_dH, _, dl_dOmega2 = ref.residual_block_backward(H, Omega1, Omega2, dl_dout)
    return dl_dH, (Omega2.T @ dl_dout * (Omega1 @ apply_relu(H) > 0)) @ H.T, dl_dOmega2


variance_growth = Exercise(
    worksheet,
    ref.residual_stack_variances,
    hints=[
        "The variance of a sum of uncorrelated terms is the sum of their variances.",
        "Multiplying the values by a factor multiplies their variance by the square of that "
        "factor.",
        "After a batch normalization, the variance is 1 for any input variance.",
    ],
)


@variance_growth.cases
def generate_variance_cases(rng: Rng) -> Iterator[Case]:
    yield from (Case(1.0, 3, 1.0, False), Case(1.0, 3, 1.0, True), Case(3.0, 2, 0.5**0.5, False))
    for n_blocks, normalized in (5, True), (1, True), (4, False):
        yield Case(rng.uniform(1.5, 4), n_blocks, rng.uniform(0.5, 0.9), normalized)


@variance_growth.mistake
def scale_not_squared(variance: float, n_blocks: int, scale: float, normalized: bool) -> Any:
    """The variance is multiplied by the scale. It should be multiplied by the squared scale."""
    return ref.residual_stack_variances(variance, n_blocks, scale**0.5, normalized)


@variance_growth.mistake
def input_listed(variance: float, *other_args: Any) -> Any:
    """Your list starts with the input's variance. It should start after the first block."""
    return [variance, *ref.residual_stack_variances(variance, *other_args)]


@variance_growth.mistake
def normalized_to_the_input(variance: float, *other_args: Any) -> Any:
    """Your normalized branch adds the variance of the network's input. It should add 1 for any
    input variance.
    """
    return [variance * factor for factor in ref.residual_stack_variances(1, *other_args)]
