"""Notebook 10.4: halving and doubling the size of an image."""

import numpy as np

from udl_solutions import Array


def _get_block_pixels(x: Array) -> Array:
    """Return the four pixels of every complete 2x2 block, stacked along a new first axis."""
    return np.array([x[:-1:2, :-1:2], x[:-1:2, 1::2], x[1::2, :-1:2], x[1::2, 1::2]])


def downsample(x_in: Array) -> Array:
    """Halve an image by keeping every second row and column, starting with the first.

    x_in has shape (H, W). Return shape (ceil(H / 2), ceil(W / 2)).
    """
    return x_in[::2, ::2]


def maxpool(x_in: Array) -> Array:
    """Halve an image by keeping the largest value of each 2x2 block.

    x_in has shape (H, W), and the blocks do not overlap. Return shape (H // 2, W // 2).
    """
    return np.asarray(_get_block_pixels(x_in).max(axis=0))


def meanpool(x_in: Array) -> Array:
    """Halve an image by averaging each 2x2 block.

    x_in has shape (H, W) and may contain integers. The blocks do not overlap. Return the means, not
    rounded, in shape (H // 2, W // 2).
    """
    return np.asarray(_get_block_pixels(x_in).mean(axis=0))


def duplicate(x_in: Array) -> Array:
    """Double an image by replacing each pixel with a 2x2 block of that value.

    x_in has shape (H, W). Return shape (2 H, 2 W).
    """
    return x_in.repeat(2, axis=0).repeat(2, axis=1)


def max_unpool(x_in: Array, x_high_res: Array) -> Array:
    """Double an image by placing each value at the position where max pooling found its maximum.

    x_in has shape (H, W), and x_high_res, the image before pooling, (2 H, 2 W). Return shape
    (2 H, 2 W). Each 2x2 block is zero except for one value of x_in, which is placed where that
    block of x_high_res is largest.
    """
    x_out = np.zeros(2 * np.array(x_in.shape))
    for (i, j), value in np.ndenumerate(x_in):
        block = np.s_[2 * i : 2 * i + 2, 2 * j : 2 * j + 2]
        x_out[block].flat[x_high_res[block].argmax()] = value
    return x_out


def bilinear(x_in: Array) -> Array:
    """Double an image by bilinear interpolation.

    x_in has shape (H, W). Return shape (2 H, 2 W), with x_in[i, j] at [2 i, 2 j]. Each remaining
    pixel is the mean of the two or four input pixels around it, rounded up to an integer. Input
    pixels beyond the last row and column count as zero.
    """
    doubled = duplicate(np.pad(x_in.astype(float), (0, 1)))[:-1, :-1]
    between_rows = (doubled[:-1] + doubled[1:]) / 2
    return np.asarray(np.ceil((between_rows[:, :-1] + between_rows[:, 1:]) / 2))
