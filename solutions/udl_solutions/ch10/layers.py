"""Convolutional layers in general: forward, backward, transposed and stacked."""

import numpy as np

from udl_solutions import Array

Layer = tuple[int, int, int]


def _compute_window_indices(length: int, size: int, stride: int, dilation: int) -> Array:
    """Return an array whose entry [i, k] is the input index for weight k and output i."""
    offsets = dilation * np.arange(size)
    return np.add.outer(np.arange(0, length - offsets[-1], stride), offsets)


def conv1d_layer(
    X: Array, beta: Array, Omega: Array, stride: int, dilation: int, padding: int
) -> Array:
    """The pre-activations of a 1D convolutional layer with any channels, stride and dilation.

    X has shape (C_in, N), beta (C_out, 1) and Omega (C_out, C_in, K). Add `padding` zeros at each
    end of every channel. Output [o, i] is beta[o] plus the sum over c and k of Omega[o, c, k] times
    padded[c, stride * i + dilation * k]. Return shape (C_out, M), with every output whose window
    lies within the padded input. Do not use a library's convolution or correlation.
    """
    padded = np.pad(X, [(0, 0), (padding, padding)])
    window_indices = _compute_window_indices(padded.shape[1], Omega.shape[2], stride, dilation)
    F: Array = beta + np.einsum("ock,cik->oi", Omega, padded[:, window_indices])
    return F


def conv1d_layer_backward(
    X: Array, beta: Array, Omega: Array, stride: int, dilation: int, padding: int, dl_dF: Array
) -> tuple[Array, Array, Array]:
    """Pass a gradient back through a 1D convolutional layer.

    The layer computes F = conv1d_layer(X, beta, Omega, stride, dilation, padding). dl_dF, shape
    (C_out, M), is the gradient of a loss with respect to F. Return the gradients of that loss
    (dl_dX, dl_dbeta, dl_dOmega), with shapes (C_in, N), (C_out, 1) and (C_out, C_in, K). Do not use
    a library's convolution or correlation, or a deep learning framework.
    """
    padded = np.pad(X, [(0, 0), (padding, padding)])
    window_indices = _compute_window_indices(padded.shape[1], Omega.shape[2], stride, dilation)
    dl_dpadded = np.zeros(padded.shape)
    for window, dl_df in zip(window_indices, dl_dF.T, strict=True):
        dl_dpadded[:, window] += np.einsum("o,ock->ck", dl_df, Omega)
    dl_dOmega = np.einsum("oi,cik->ock", dl_dF, padded[:, window_indices])
    dl_dX = dl_dpadded[:, padding : padding + X.shape[1]]
    return dl_dX, dl_dF.sum(axis=1, keepdims=True), dl_dOmega


def transposed_conv1d(z: Array, omega: Array, stride: int) -> Array:
    """Upsample a signal by transposed convolution.

    An unpadded convolution with the kernel omega, shape (K,), and this stride is a matrix A: row i
    contains omega starting at column stride * i, and zeros elsewhere. z has shape (M,), and A has M
    rows and stride * (M - 1) + K columns. Return A.T @ z. You do not need to build A. Do not use a
    library's convolution or correlation.
    """
    x = np.zeros(stride * (len(z) - 1) + len(omega))
    for i, value in enumerate(z):
        x[stride * i : stride * i + len(omega)] += value * omega
    return x


def merged_conv_kernel(first: Array, second: Array, stride: int) -> Array:
    """The kernel of a single convolution that is equivalent to two.

    A signal is convolved with `first`, shape (K1,), at this stride, and the result with `second`,
    shape (K2,), at stride 1. There is no padding, bias or activation. Return the kernel, shape
    (K1 + stride * (K2 - 1),), of a single convolution at that stride with the same result.
    """
    return transposed_conv1d(second, first, stride)


def receptive_field_sizes(layers: list[Layer]) -> list[int]:
    """The size of the receptive field after each layer of a 1D convolutional network.

    Each layer is (kernel size, stride, dilation), where dilation 1 leaves no gaps. For each layer,
    return the number of input positions from the first to the last that one of its units depends
    on, counting any gaps. The input is long enough that its ends have no effect.

    [(3, 1, 1), (3, 1, 1)] gives [3, 5].
    """
    sizes, field_size, spacing = [], 1, 1
    for kernel_size, stride, dilation in layers:
        field_size += (kernel_size - 1) * dilation * spacing
        spacing *= stride
        sizes.append(field_size)
    return sizes


def conv_network_parameters(length: int, layers: list[Layer], n_classes: int) -> int:
    """Count the weights and biases of a 1D convolutional classifier.

    The input has one channel of this length. Each layer is (output channels, kernel size, stride),
    with no padding or dilation, and one bias for each output channel. The output of the last layer
    is flattened, and a fully connected layer with biases maps it to n_classes outputs.

    Length 40, three layers of (15, 3, 2) and 10 classes give 2050.
    """
    n_parameters, channels = 0, 1
    for channels_out, kernel_size, stride in layers:
        n_parameters += (channels * kernel_size + 1) * channels_out
        length, channels = (length - kernel_size) // stride + 1, channels_out
    return n_parameters + (length * channels + 1) * n_classes
