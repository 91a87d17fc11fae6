"""Exercises for notebook 10.4: downsampling, and the helpers shared with upsampling."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from udl_exercises.ch10.flaw_forms import create_forms
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Advice, Case, Cases, Check, Close, Exercise, Flaw, Flaws, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch10 import resampling as ref

worksheet = Worksheet("10.4", "Downsampling and upsampling", chapter="ch10")

PATCH = np.array([[9, 2, 3, 14], [5, 7, 1, 8], [4, 6, 12, 11], [15, 10, 13, 17]])
"""A 4x4 image whose four 2x2 blocks have their maxima in four different corners."""


def sample_image(rng: Rng, *shape: int) -> Array:
    """Return a random image of distinct gray levels, so that no block has a tied maximum."""
    return rng.permutation(np.arange(1, 256))[: np.prod(shape)].reshape(shape)


def generate_square_cases(rng: Rng) -> Iterator[Case]:
    """Yield square images.

    These cases run first. On other shapes, swapped axes raise an exception and get no diagnosis.
    """
    yield Case(PATCH)
    yield Case(sample_image(rng, 12, 12))


def generate_rectangular_cases(rng: Rng) -> Iterator[Case]:
    yield Case(sample_image(rng, 4, 10))
    yield Case(sample_image(rng, 8, 6).astype(float))


def generate_odd_size_cases(rng: Rng) -> Iterator[Case]:
    yield Case(sample_image(rng, 5, 6))
    yield Case(sample_image(rng, 4, 7))


def generate_activation_cases(rng: Rng) -> Iterator[Case]:
    """Yield an array with negative and fractional values, as in a network's hidden layer."""
    yield Case(draw_coefficients(rng, 4, 6) - 1.5)


def generate_uint8_cases(rng: Rng) -> Iterator[Case]:
    """Yield an 8-bit image in which the sum of any two pixels overflows."""
    yield Case((sample_image(rng, 4, 6) | 128).astype(np.uint8))


REAL_VALUES_ADVICE = Advice(
    Close(generate_activation_cases),
    "The function is correct for gray levels, but not for the negative and fractional values in a "
    "network.",
)


def downsample_with_flaws(
    x_in: Array,
    *,
    pool: Callable[..., Array],
    window: tuple[int, int] = (2, 2),
    strides: tuple[int, int] = (2, 2),
    start: tuple[int, int] = (0, 0),
    resize_output: bool = False,
    skipped_pixels: Sequence[tuple[int, int]] = (),
    regroup: Callable[[Array], Array] = np.asarray,
    rounding: Callable[[Array], Array] = np.asarray,
) -> Array:
    """Apply `pool` to the windows of `x_in`, with the flaws that the keyword arguments select.

    If `resize_output` is true, `strides` also determines the output size. Windows are truncated at
    the edge of the image.
    """
    rows, columns = (
        np.add.outer(
            np.arange(first_index, length, stride)[: length if resize_output else length // 2],
            np.arange(size),
        )
        for first_index, length, stride, size in zip(
            start, x_in.shape, strides, window, strict=True
        )
    )
    x = np.full(np.add(x_in.shape, 2), np.nan)
    x[:-2, :-2] = regroup(x_in)
    for row, column in skipped_pixels:
        x[row::2, column::2] = np.nan
    return rounding(pool(x[rows[:, None, :, None], columns[:, None]], axis=(2, 3)))


def group_consecutive_pixels(x: Array) -> Array:
    """Rearrange `x` so that each four consecutive pixels in row-major order form a block."""
    return x.reshape(len(x) // 2, -1, 2, 2).swapaxes(1, 2).reshape(x.shape)


def group_distant_pixels(x: Array) -> Array:
    """Rearrange `x` so that pixels that are half the image apart form a block."""
    return x.reshape(2, len(x) // 2, 2, -1).transpose(1, 0, 3, 2).reshape(x.shape)


STRIDE_IGNORED = Flaw(
    "stride_ignored",
    "You move one pixel from each output to the next, and never read the last part of the image. "
    "Along both axes, output i starts at input 2 i.",
    *create_forms("strides", [(1, 1), (1, 2), (2, 1)]),
)
STARTS_AT_ONE = Flaw(
    "starts_at_one",
    "You start at the second row or column. The first output comes from the top left corner.",
    *create_forms("start", [(1, 1), (0, 1), (1, 0)]),
)
SUBSAMPLING_FLAWS = [
    STRIDE_IGNORED,
    STARTS_AT_ONE,
    Flaw(
        "wrong_step",
        "The rows or the columns that you keep are not two apart, so the result is not half the "
        "size along both axes.",
        *(
            {"strides": strides, "resize_output": True}
            for strides in itertools.product((2, 1, 3, 4), repeat=2)
            if strides != (2, 2)
        ),
    ),
    Flaw(
        "pooled",
        "You combine the pixels of each block, which is pooling. This task keeps one pixel of "
        "each block unchanged.",
        *({"window": (2, 2), "pool": pool} for pool in (np.nanmean, np.nanmax)),
    ),
]
BLOCK_FLAWS = [
    STRIDE_IGNORED,
    STARTS_AT_ONE,
    Flaw(
        "block_too_small",
        "Each output reads only part of its 2x2 block. A slice or a range excludes its end index.",
        *create_forms("window", [(1, 1), (1, 2), (2, 1)]),
    ),
    Flaw(
        "block_too_large",
        "Each output reads pixels outside its own 2x2 block.",
        *create_forms("window", [(3, 3), (2, 3), (3, 2)]),
    ),
    Flaw(
        "wrong_pixels_grouped",
        "Each output comes from four pixels that do not form a block. A reshape keeps the order "
        "in memory, so each axis must split into (blocks, 2).",
        *create_forms("regroup", [group_consecutive_pixels, group_distant_pixels]),
    ),
]
MAX_POOLING_FLAWS = [
    Flaw(
        "pixel_missed",
        "In every block, the same position is never read. All four pixels should be compared.",
        *create_forms("skipped_pixels", [[corner] for corner in np.ndindex(2, 2)]),
        *create_forms("skipped_pixels", [[(0, 1), (1, 0)], [(0, 0), (1, 1)]]),
    ),
    Flaw(
        "position_taken",
        "You return the position of each block's maximum. The task asks for its value.",
        {"pool": lambda blocks, axis: blocks.reshape(*blocks.shape[:2], -1).argmax(axis=2)},
    ),
    Flaw("mean_taken", "You average each block instead of taking its maximum.", {"pool": np.mean}),
    Flaw("minimum_taken", "You keep the smallest value of each block.", {"pool": np.min}),
]
MEAN_POOLING_FLAWS = [
    Flaw("maximum_taken", "You keep the maximum of each block, not its mean.", {"pool": np.max}),
    Flaw("median_taken", "You take the median of each block, not its mean.", {"pool": np.median}),
    Flaw("not_divided", "You sum each block, but do not divide the sum.", {"pool": np.sum}),
    Flaw(
        "fraction_left_out",
        "The means lose their fractional parts, which an example with integer means does not "
        "show. int(), // and an integer array all discard them, but the task asks for no rounding.",
        {"rounding": np.floor},
    ),
    Flaw(
        "rounded",
        "The means are rounded to integers, which the task does not ask for.",
        *create_forms("rounding", [np.round, np.ceil]),
    ),
]


def add_resampling_exercise(
    reference: Callable[..., Array],
    model: Callable[..., Array],
    flaws: Sequence[Flaw],
    advice: Sequence[Advice],
    cases: Sequence[Cases] = (generate_square_cases, generate_rectangular_cases),
    **options: Any,
) -> Exercise:
    """Add and return an exercise for `reference`, with one `Close` check for each of `cases`.

    Each of `flaws` sets keyword arguments of `model`, and becomes a named mistake.
    """
    checks: list[Check] = [
        *(Close(generate_cases, cause=Flaws(model, flaws)) for generate_cases in cases),
        *advice,
    ]
    exercise = Exercise(worksheet, reference, cases[0], placeholder=0, checks=checks, **options)
    exercise.mistakes += [flaw.mistake(model) for flaw in flaws]
    return exercise


ODD_SIZE_ADVICE = Advice(
    Close(generate_odd_size_cases),
    "The function is correct only for even sizes. The notebook's image has an odd number of rows, "
    "and an incomplete block at the edge should be dropped.",
)
add_resampling_exercise(
    ref.downsample,
    partial(downsample_with_flaws, pool=np.max, window=(1, 1)),
    SUBSAMPLING_FLAWS,
    [
        Advice(
            Close(generate_odd_size_cases),
            "The function is correct only for even sizes. The notebook's image has an odd number "
            "of rows, and the last row should be kept.",
        ),
        REAL_VALUES_ADVICE,
    ],
    aliases=["subsample"],
    hints=[
        "Output [i, j] is one pixel of the input. Find the index of that pixel.",
        "A slice can have a step.",
    ],
)
add_resampling_exercise(
    ref.maxpool,
    partial(downsample_with_flaws, pool=np.nanmax),
    BLOCK_FLAWS + MAX_POOLING_FLAWS,
    [ODD_SIZE_ADVICE, REAL_VALUES_ADVICE],
    hints=[
        "Loop over the outputs, and slice the block of each output from the input.",
        "The block of output [i, j] has its top left corner at [2 i, 2 j].",
    ],
)
add_resampling_exercise(
    ref.meanpool,
    partial(downsample_with_flaws, pool=np.nanmean),
    BLOCK_FLAWS + MEAN_POOLING_FLAWS,
    [
        ODD_SIZE_ADVICE,
        REAL_VALUES_ADVICE,
        Advice(
            Close(generate_uint8_cases),
            "The result is wrong for 8-bit pixels, as in the notebook's image, because their sums "
            "overflow at 256. Convert them to floats first.",
        ),
    ],
    hints=[
        "The blocks are the same as in maxpool.",
        "The mean of integers is not always an integer, so the result needs an array of floats.",
    ],
)
