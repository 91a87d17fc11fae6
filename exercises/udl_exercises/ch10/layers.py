"""Exercises on a general 1D convolutional layer: forward, backward and transposed."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared import banned_names
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch10 import layers as ref

worksheet = Worksheet("10.layers", "Convolutional layers", chapter="ch10")

forward_pass = Exercise(
    worksheet,
    ref.conv1d_layer,
    equation="10.4",
    banned=banned_names.CONVOLUTIONS_1D,
    hints=[
        "Pad first. A window then spans dilation * (K - 1) + 1 positions.",
        "Count the windows that fit, and take each one as a slice with a step.",
    ],
)


@forward_pass.cases
def generate_layer_cases(rng: Rng) -> Iterator[Case]:
    X, Omega = np.array([[1.0, 2.0, 3.0, 4.0]]), np.array([[[1.0, 10.0, 100.0]]])
    yield Case(X, np.array([[0.5]]), Omega, 1, 1, 1)
    for n_in, n_out, length, kernel_size, *settings in (
        (2, 2, 6, 3, 2, 1, 0),
        (2, 3, 8, 2, 1, 3, 2),
        (3, 2, 9, 4, 3, 2, 1),
        (3, 1, 4, 1, 1, 1, 0),
    ):
        shapes = (n_in, length), (n_out, 1), (n_out, n_in, kernel_size)
        yield Case(*(draw_coefficients(rng, *shape) for shape in shapes), *settings)


@forward_pass.mistake
def kernel_flipped(X: Array, beta: Array, Omega: Array, *settings: int) -> Array:
    """The kernel is reversed. Weight 0 should multiply the leftmost input of a window."""
    return ref.conv1d_layer(X, beta, Omega[..., ::-1], *settings)


@forward_pass.mistake
def bias_for_each_channel(X: Array, beta: Array, Omega: Array, *settings: int) -> Array:
    """The bias is added once for each input channel. Add it only once to each output."""
    return ref.conv1d_layer(X, len(X) * beta, Omega, *settings)


@forward_pass.mistake
def last_channel_only(X: Array, beta: Array, Omega: Array, *settings: int) -> Array:
    """Only the last input channel is used. Each output is a sum over all input channels."""
    return ref.conv1d_layer(X[-1:], beta, Omega[:, -1:], *settings)


@forward_pass.mistake
def not_dilated(X: Array, beta: Array, Omega: Array, stride: int, dilation: int, pad: int) -> Array:
    """The weights multiply adjacent inputs. The inputs should be `dilation` positions apart."""
    n_outputs = ref.conv1d_layer(X, beta, Omega, stride, dilation, pad).shape[1]
    return ref.conv1d_layer(X, beta, Omega, stride, 1, pad)[:, :n_outputs]


@forward_pass.mistake
def stride_and_dilation_swapped(
    X: Array, beta: Array, Omega: Array, stride: int, dilation: int, padding: int
) -> Array:
    """The stride and the dilation are swapped. The stride is the step between windows, and the
    dilation is the step within a window.
    """
    return ref.conv1d_layer(X, beta, Omega, dilation, stride, padding)


@forward_pass.mistake
def last_window_left_out(*args: Any) -> Array:
    """The last output is missing. The number of windows is the number of steps between them plus
    one.
    """
    return ref.conv1d_layer(*args)[:, :-1]


@forward_pass.mistake
def activated(*args: Any) -> Array:
    """You apply a ReLU. The task asks for the pre-activations."""
    return ref.conv1d_layer(*args).clip(0)


backward_pass = Exercise(
    worksheet,
    ref.conv1d_layer_backward,
    equation="10.4",
    returns="dl_dX dl_dbeta dl_dOmega",
    checks=[Gradient(lambda *args: ref.conv1d_layer(*args[:-1]), "X beta Omega", upstream="dl_dF")],
    banned=(*banned_names.CONVOLUTIONS_1D, "autograd", "torch"),
    points=2,
    hints=[
        "Run the loops of the forward pass. Each product contributes a term to the gradients of "
        "both of its factors.",
        "If a weight or an input is used many times, its gradient is the sum of the terms of "
        "every use.",
        "Find the gradient with respect to the padded input, and then remove the padding.",
    ],
)


@backward_pass.cases
def generate_backward_cases(rng: Rng) -> Iterator[Case]:
    """Yield the layer cases with an upstream gradient `dl_dF` appended."""
    first_case, *other_cases = generate_layer_cases(rng)
    yield Case(*first_case.args, np.array([[1.0, -2.0, 0.5, 3.0]]))
    for case in other_cases:
        yield Case(*case.args, draw_coefficients(rng, *ref.conv1d_layer(*case.args).shape))


@backward_pass.mistake
def kernel_reversed(X: Array, beta: Array, Omega: Array, *other_args: Any) -> Any:
    """dl_dX uses the kernel in reverse order. The gradient of each input uses the same weight that
    multiplied that input in the forward pass.
    """
    return ref.conv1d_layer_backward(X, beta, Omega[..., ::-1], *other_args)


@backward_pass.mistake
def overlaps_overwritten(X: Array, beta: Array, Omega: Array, *other_args: Any) -> Any:
    """Where windows overlap, dl_dX keeps only the last window's term. The terms should be added."""
    stride, dilation, padding, dl_dF = other_args
    dl_dX = np.zeros(X.shape)
    for output_mask in np.eye(dl_dF.shape[1]):
        term = ref.conv1d_layer_backward(
            X, beta, Omega, stride, dilation, padding, dl_dF * output_mask
        )[0]
        dl_dX = np.where(term, term, dl_dX)
    return dl_dX, *ref.conv1d_layer_backward(X, beta, Omega, *other_args)[1:]


@backward_pass.mistake
def padding_kept(X: Array, beta: Array, Omega: Array, *other_args: Any) -> Any:
    """dl_dX has columns for the padding. Those zeros are not inputs, so remove those columns."""
    stride, dilation, padding, dl_dF = other_args
    padded = np.pad(X, [(0, 0), (padding, padding)])
    return ref.conv1d_layer_backward(padded, beta, Omega, stride, dilation, 0, dl_dF)


@backward_pass.mistake
def empty_without_padding(X: Array, beta: Array, Omega: Array, *other_args: Any) -> Any:
    """dl_dX is empty when there is no padding. A slice that ends at -0 ends at 0."""
    dl_dX, *parameter_gradients = ref.conv1d_layer_backward(X, beta, Omega, *other_args)
    return dl_dX if other_args[2] else dl_dX[:, :0], *parameter_gradients


@backward_pass.mistake
def averaged(*args: Any) -> Any:
    """You average over the positions. They all share the parameters, so sum their terms."""
    dl_dX, *parameter_gradients = ref.conv1d_layer_backward(*args)
    return dl_dX, *(gradient / args[-1].shape[1] for gradient in parameter_gradients)


transposed_convolution = Exercise(
    worksheet,
    ref.transposed_conv1d,
    banned=banned_names.CONVOLUTIONS_1D,
    hints=[
        "A.T @ z is a sum of the rows of A, each weighted by one entry of z.",
        "Each entry of z adds a scaled copy of the kernel to the result, `stride` positions after "
        "the previous copy.",
    ],
)


@transposed_convolution.cases
def generate_signal_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1.0, 10.0]), np.array([1.0, 2.0, 3.0]), 2)
    for length, kernel_size, stride in (4, 3, 1), (5, 4, 2), (3, 2, 3), (1, 3, 2):
        yield Case(draw_coefficients(rng, length), draw_coefficients(rng, kernel_size), stride)


@transposed_convolution.mistake
def copies_reversed(z: Array, omega: Array, stride: int) -> Array:
    """The copies of the kernel are reversed. Each copy should have the same order as in its row of
    A.
    """
    return ref.transposed_conv1d(z, omega[::-1], stride)


@transposed_convolution.mistake
def copies_overwritten(z: Array, omega: Array, stride: int) -> Array:
    """Where copies of the kernel overlap, the later copy overwrites the earlier one. They should be
    added.
    """
    x = ref.transposed_conv1d(z, omega, stride)
    for i, value in enumerate(z):
        x[stride * i :][: len(omega)] = value * omega
    return x


@transposed_convolution.mistake
def kernel_spread(z: Array, omega: Array, stride: int) -> Array:
    """The stride sets the spacing of the weights. It should set the spacing of the entries of z."""
    return ref.transposed_conv1d(omega, z, stride)
