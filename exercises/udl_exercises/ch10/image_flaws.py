"""Flawed versions of the 2D convolution of notebook 10.3."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from udl_exercises.ch10.flaw_forms import create_forms
from udl_grader import Flaw
from udl_solutions import Array

IndexFunction = Callable[[Any], Any]


def convolve_with_flaws(
    image: Array,
    weights: Array,
    *settings: int,
    batch: IndexFunction = lambda loop: loop.b,
    channel: IndexFunction = lambda loop: loop.c,
    row: IndexFunction = lambda loop: loop.stride * loop.y + loop.m,
    column: IndexFunction = lambda loop: loop.stride * loop.x + loop.n,
    shift: IndexFunction = lambda loop: 0,
    kernel: IndexFunction = lambda loop: (loop.o, loop.c),
    kernel_offset: IndexFunction = lambda loop: (loop.m, loop.n),
    is_included: IndexFunction = lambda loop: True,
    replaced_by_one: Sequence[str] = (),
) -> Array:
    """Compute the notebook's seven nested loops, with the flaws that the keyword arguments select.

    Each `IndexFunction` computes an index from the loop counters: b (image), o (output channel), y
    and x (output position), c (input channel), and m and n (kernel position).
    """
    stride, pad = (1, *settings)[-2:]
    padded = np.pad(image, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    output_shape = (np.array(padded.shape[2:]) - weights.shape[2:]) // stride + 1
    loop_lengths = len(image), len(weights), *output_shape, *weights.shape[1:]
    counters = dict(zip("boyxcmn", np.indices(loop_lengths, sparse=True), strict=True))
    loop = SimpleNamespace(**counters, stride=stride, pad=pad)
    pixel = padded[batch(loop), channel(loop), row(loop) + shift(loop), column(loop) + shift(loop)]
    weight = weights[kernel(loop) + kernel_offset(loop)]
    terms = (
        (1 if "pixel" in replaced_by_one else pixel)
        * (1 if "weight" in replaced_by_one else weight)
        * is_included(loop)
    )
    return np.asarray(np.broadcast_to(terms, loop_lengths).sum(axis=(4, 5, 6), dtype=float))


WINDOW_FLAWS = [
    Flaw(
        "kernel_flipped",
        "The kernel is flipped along both axes. As in torch, weight [0, 0] multiplies the top "
        "left pixel of the window.",
        {"kernel_offset": lambda loop: (-1 - loop.m, -1 - loop.n)},
    ),
    Flaw(
        "kernel_transposed",
        "The kernel is transposed relative to the window. In both arrays, the row index comes "
        "first.",
        {"kernel_offset": lambda loop: (loop.n, loop.m)},
    ),
    Flaw(
        "kernel_shifted",
        "Each pixel is multiplied by the weight one row above and one column to the left of the "
        "correct weight. Padding shifts the image's indices, but not the kernel's.",
        {"kernel_offset": lambda loop: (loop.m - 1, loop.n - 1)},
    ),
    Flaw(
        "image_transposed",
        "The image is read with its rows and columns swapped. The row index, y, comes first.",
        {
            "row": lambda loop: loop.stride * loop.x + loop.n,
            "column": lambda loop: loop.stride * loop.y + loop.m,
        },
    ),
    Flaw(
        "padding_counted_twice",
        "The windows are too far up and to the left. The padding has already shifted the image, "
        "so the first window starts at index 0 of the padded image, with no further offset.",
        *create_forms("shift", [lambda loop: -1, lambda loop: -loop.pad]),
    ),
    Flaw(
        "one_pixel",
        "All the weights of a window multiply the same pixel. The pixel index must depend on the "
        "position in the kernel.",
        {"row": lambda loop: loop.stride * loop.y, "column": lambda loop: loop.stride * loop.x},
        {
            "row": lambda loop: loop.stride * loop.y + 1,
            "column": lambda loop: loop.stride * loop.x + 1,
        },
    ),
    Flaw(
        "window_never_moves",
        "Every output is computed from the first window. The pixel index must also depend on the "
        "position in the output.",
        {"row": lambda loop: loop.m, "column": lambda loop: loop.n},
    ),
    Flaw(
        "weight_still_one",
        "The pixels of each window are summed without their weights, as if each weight were 1.",
        {"replaced_by_one": ["weight"]},
    ),
    Flaw(
        "pixel_still_one",
        "The weights are summed without the image, as if each pixel were 1.",
        {"replaced_by_one": ["pixel"]},
    ),
]
STRIDE_FLAWS = [
    Flaw(
        "stride_ignored",
        "The window moves one pixel from each output to the next for every stride, so only the "
        "top left of the image is read.",
        {"row": lambda loop: loop.y + loop.m, "column": lambda loop: loop.x + loop.n},
    ),
    Flaw(
        "stride_always_two",
        "The window moves two pixels from each output to the next for every value of stride.",
        {"row": lambda loop: 2 * loop.y + loop.m, "column": lambda loop: 2 * loop.x + loop.n},
    ),
    Flaw(
        "stride_on_one_axis",
        "The window moves by the stride along one axis, but by one pixel along the other.",
        {"row": lambda loop: loop.y + loop.m},
        {"column": lambda loop: loop.x + loop.n},
    ),
    Flaw(
        "stride_within_kernel",
        "The stride sets the spacing of the pixels within a window, which is dilation. It should "
        "set the spacing of the windows.",
        {
            "row": lambda loop: loop.y + loop.stride * loop.m,
            "column": lambda loop: loop.x + loop.stride * loop.n,
        },
    ),
]
CHANNEL_FLAWS = [
    Flaw(
        "first_input_channel",
        "Only the image's first channel is read. Each output is a sum over all input channels.",
        {"channel": lambda loop: 0},
        {"is_included": lambda loop: loop.c == 0},
    ),
    Flaw(
        "last_input_channel",
        "Only the image's last channel is used. Each output is a sum over all input channels.",
        {"is_included": lambda loop: loop.c == loop.c.max()},
    ),
    Flaw(
        "image_by_output_channel",
        "Each output channel reads only the image's channel with the same index. It should sum "
        "over all the input channels.",
        {"channel": lambda loop: loop.o},
    ),
    Flaw(
        "channel_axes_swapped",
        "The first two axes of the weights are swapped. The output channel comes first.",
        {"kernel": lambda loop: (loop.c, loop.o)},
    ),
    Flaw(
        "kernel_shared",
        "One kernel is used for several pairs of channels. Each pair of an output channel and an "
        "input channel has its own kernel.",
        *create_forms(
            "kernel", [lambda loop: (0, loop.c), lambda loop: (loop.o, 0), lambda loop: (0, 0)]
        ),
        *create_forms("kernel", [lambda loop: (0, loop.o), lambda loop: (loop.c, 0)]),
        *create_forms("kernel", [lambda loop: (loop.o, loop.o), lambda loop: (loop.c, loop.c)]),
    ),
]
BATCH_FLAWS = [
    Flaw(
        "first_image",
        "Only the first image of the batch is read. Each result should come from its own image.",
        {"batch": lambda loop: 0},
        {"is_included": lambda loop: loop.b == 0},
    ),
    Flaw(
        "image_by_channel",
        "The image is selected by a channel index. Its first axis is the batch.",
        *create_forms("batch", [lambda loop: loop.o, lambda loop: loop.c]),
    ),
    Flaw(
        "weights_by_image",
        "The kernel is selected by the image's index in the batch. All images share the weights, "
        "whose first axis is the output channel.",
        *create_forms("kernel", [lambda loop: (loop.b, loop.c), lambda loop: (loop.b, loop.o)]),
    ),
]
