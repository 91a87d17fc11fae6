"""Notebook 10.1: 1D convolution. Each name gives the kernel size, the stride and the dilation."""

import numpy as np

from udl_solutions import Array


def _convolve(x_in: list[float], omega: list[float], stride: int, dilation: int) -> Array:
    """Return the zero-padded convolution of `x_in` with the centered kernel `omega`."""
    offsets = dilation * np.arange(len(omega))
    padded = np.pad(x_in, offsets[-1] // 2)
    return np.array([padded[i + offsets] @ omega for i in range(0, len(x_in), stride)])


def conv_3_1_1_zp(x_in: list[float], omega: list[float]) -> Array:
    """Zero-padded convolution with kernel size 3, stride 1 and dilation 1.

    x_in is a list of n floats, and omega a list of 3. Return shape (n,). Output i is
    omega[0] * x_in[i - 1] + omega[1] * x_in[i] + omega[2] * x_in[i + 1], where inputs beyond
    either end count as zero. Do not use a library's convolution or correlation.
    """
    return _convolve(x_in, omega, stride=1, dilation=1)


def conv_3_2_1_zp(x_in: list[float], omega: list[float]) -> Array:
    """Zero-padded convolution with kernel size 3, stride 2 and dilation 1.

    This is like conv_3_1_1_zp, but the kernel is centered only on inputs 0, 2, 4 and so on. Return
    shape (ceil(n / 2),). Do not use a library's convolution or correlation.
    """
    return _convolve(x_in, omega, stride=2, dilation=1)


def conv_5_1_1_zp(x_in: list[float], omega: list[float]) -> Array:
    """Zero-padded convolution with kernel size 5, stride 1 and dilation 1.

    x_in is a list of n floats, and omega a list of 5. Return shape (n,). For output i, the weights
    multiply, in order, inputs i - 2 to i + 2, and inputs beyond either end count as zero. Do not
    use a library's convolution or correlation.
    """
    return _convolve(x_in, omega, stride=1, dilation=1)


def conv_3_1_2_zp(x_in: list[float], omega: list[float]) -> Array:
    """Zero-padded convolution with kernel size 3, stride 1 and dilation 2.

    x_in is a list of n floats, and omega a list of 3. Return shape (n,). For output i, the weights
    multiply, in order, inputs i - 2, i and i + 2, and inputs beyond either end count as zero. Do
    not use a library's convolution or correlation.
    """
    return _convolve(x_in, omega, stride=1, dilation=2)


def get_conv_mat_3_1_1_zp(n_out: int, omega: Array) -> Array:
    """A convolution as the weight matrix of a fully connected layer.

    omega has shape (3,). Return the matrix M, shape (n_out, n_out), for which M @ x equals
    conv_3_1_1_zp(x, omega) for every signal x of length n_out.
    """
    left, center, right = omega
    matrix: Array = left * np.eye(n_out, k=-1) + center * np.eye(n_out) + right * np.eye(n_out, k=1)
    return matrix
