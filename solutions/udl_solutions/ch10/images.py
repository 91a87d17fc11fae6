"""Notebook 10.3: 2D convolution, with one more feature at each step."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from udl_solutions import Array


def _convolve(image: Array, weights: Array, stride: int, pad: int) -> Array:
    """Return the zero-padded convolution of `image` (B, C_in, H, W) with `weights`."""
    padded = np.pad(image, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    windows = sliding_window_view(padded, weights.shape[2:], axis=(2, 3))
    out: Array = np.einsum("bcyxmn,ocmn->boyx", windows[:, :, ::stride, ::stride], weights)
    return out


def conv_numpy_1(image: Array, weights: Array, pad: int = 1) -> Array:
    """2D convolution of one image with one channel.

    image has shape (1, 1, H, W), and weights (1, 1, K_h, K_w). Add `pad` rows or columns of zeros
    on each side of the image. Output [0, 0, y, x] is the sum over m and n of weights[0, 0, m, n]
    times padded[0, 0, y + m, x + n], wherever the whole kernel fits. Return shape
    (1, 1, H + 2 pad - K_h + 1, W + 2 pad - K_w + 1). Do not use a library's 2D convolution.
    """
    return _convolve(image, weights, 1, pad)


def conv_numpy_2(image: Array, weights: Array, stride: int = 1, pad: int = 1) -> Array:
    """2D convolution with a stride.

    This is like conv_numpy_1, but the kernel moves `stride` pixels, vertically or horizontally,
    from one output to the next. The result has (H + 2 pad - K_h) // stride + 1 rows, and the same
    formula with W and K_w gives the number of columns. Do not use a library's 2D convolution.
    """
    return _convolve(image, weights, stride, pad)


def conv_numpy_3(image: Array, weights: Array, stride: int = 1, pad: int = 1) -> Array:
    """2D convolution with several channels.

    This is like conv_numpy_2, but image has shape (1, C_in, H, W), and weights
    (C_out, C_in, K_h, K_w). Output channel o is the sum over c of input channel c convolved with
    weights[o, c]. Return shape (1, C_out, rows, columns). Do not use a library's 2D convolution.
    """
    return _convolve(image, weights, stride, pad)


def conv_numpy_4(image: Array, weights: Array, stride: int = 1, pad: int = 1) -> Array:
    """2D convolution of a batch of images.

    This is like conv_numpy_3, but image has shape (B, C_in, H, W), and the same weights are applied
    to each of the B images. Return shape (B, C_out, rows, columns). Do not use a library's 2D
    convolution.
    """
    return _convolve(image, weights, stride, pad)
