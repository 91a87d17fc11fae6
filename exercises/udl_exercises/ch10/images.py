"""Exercises for notebook 10.3: 2D convolution."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from udl_exercises.ch10.image_flaws import (
    BATCH_FLAWS,
    CHANNEL_FLAWS,
    STRIDE_FLAWS,
    WINDOW_FLAWS,
    convolve_with_flaws,
)
from udl_exercises.shared import banned_names
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Advice, Case, Close, Exercise, Flaw, Flaws, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch10 import images as ref

worksheet = Worksheet("10.3", "2D convolution", chapter="ch10")

FLOAT32_RTOL = 1e-4
"""The relative tolerance. The notebook accumulates its sums in single precision."""


def sample_convolution_case(
    rng: Rng,
    stage: int,
    shape: Sequence[int],
    kernel_shape: Sequence[int] = (3, 3),
    stride: int = 1,
    pad: int = 1,
) -> Case:
    """Return a random case without the features that this `stage` of the notebook lacks.

    `shape` is (B, C_out, C_in, H, W).
    """
    batch_size, n_out, n_in = (
        length if stage >= first_stage else 1
        for length, first_stage in zip(shape, (4, 3, 3), strict=False)
    )
    image = draw_coefficients(rng, batch_size, n_in, *shape[3:])
    settings = [pad] if stage == 1 else [stride, pad]  # conv_numpy_1 has no stride parameter
    return Case(image, draw_coefficients(rng, n_out, n_in, *kernel_shape), *settings)


def get_required_stride(stage: int, stride: int) -> int:
    """Return `stride` for stage 2, the only stage whose text varies it, and otherwise 1."""
    return stride if stage == 2 else 1


def generate_square_cases(stage: int, rng: Rng) -> Iterator[Case]:
    """Yield cases whose paired axes have equal lengths.

    Swapped indices then give values that can be diagnosed, instead of an exception.
    """
    image, weights, *settings = sample_convolution_case(rng, stage, (2, 2, 2, 3, 3)).args
    sequential_arrays = (
        np.arange(1.0, values.size + 1).reshape(values.shape) for values in (image, weights)
    )
    yield Case(*sequential_arrays, *settings)
    for size, stride in (5, 2), (4, 3):
        shape = 2, 2, 2, size, size
        yield sample_convolution_case(rng, stage, shape, stride=get_required_stride(stage, stride))


RECTANGULAR_SHAPES = (2, 2, 3, 4, 6), (3, 1, 2, 8, 5), (1, 3, 2, 4, 6)


def generate_rectangular_cases(stage: int, rng: Rng) -> Iterator[Case]:
    """Yield cases whose axes have unequal lengths."""
    for stride, shape in enumerate(RECTANGULAR_SHAPES, start=1):
        yield sample_convolution_case(rng, stage, shape, stride=get_required_stride(stage, stride))


def generate_stride_cases(stage: int, rng: Rng) -> Iterator[Case]:
    """Yield cases with strides 2 and 3."""
    for stride, shape in enumerate(RECTANGULAR_SHAPES[1:], start=2):
        yield sample_convolution_case(rng, stage, shape, stride=stride)


def generate_padding_cases(stage: int, rng: Rng) -> Iterator[Case]:
    """Yield cases whose padding is not the notebook's 1."""
    for pad, shape in zip((0, 2), RECTANGULAR_SHAPES, strict=False):
        yield sample_convolution_case(rng, stage, shape, pad=pad)


def generate_kernel_size_cases(stage: int, rng: Rng) -> Iterator[Case]:
    """Yield cases whose kernels are not 3x3."""
    for kernel_shape in (1, 1), (2, 4), (5, 3):
        yield sample_convolution_case(rng, stage, (2, 1, 2, 4, 5), kernel_shape)


def add_convolution_exercise(
    stage: int, reference: Callable[..., Array], flaws: list[Flaw], *hints: str
) -> Exercise:
    """Add and return the exercise for `stage` 1 to 4 of the notebook."""
    exercise = Exercise(
        worksheet,
        reference,
        partial(generate_rectangular_cases, stage),
        equation="10.6",
        placeholder=partial(convolve_with_flaws, replaced_by_one=["pixel", "weight"]),
        banned=banned_names.CONVOLUTIONS_2D,
        hints=hints,
        checks=[
            Close(
                partial(generate_square_cases, stage),
                rtol=FLOAT32_RTOL,
                cause=Flaws(convolve_with_flaws, flaws),
            ),
            Close(rtol=FLOAT32_RTOL, cause=Flaws(convolve_with_flaws, flaws)),
            Advice(
                Close(partial(generate_kernel_size_cases, stage), rtol=FLOAT32_RTOL),
                "The function is correct only for 3x3 kernels. Take their size from the shape of "
                "the weights.",
            ),
            Advice(
                Close(partial(generate_padding_cases, stage), rtol=FLOAT32_RTOL),
                "The function is correct only for pad=1. Test it with pad=0 and pad=2.",
            ),
        ],
    )
    if stage > 2:
        stride_advice = Advice(
            Close(partial(generate_stride_cases, stage), rtol=FLOAT32_RTOL),
            "The function is correct only for stride=1. Use the stride as in conv_numpy_2.",
        )
        exercise.checks = [*exercise.checks, stride_advice]
    exercise.mistakes += [flaw.mistake(convolve_with_flaws) for flaw in flaws]
    if stage < 3:
        exercise.equivalent(
            "(1, 0), (pad", "(0, 1), (pad", because="a channel of zeros adds nothing"
        )
    return exercise


add_convolution_exercise(
    1,
    ref.conv_numpy_1,
    WINDOW_FLAWS,
    "In the padded image, the window of output [y, x] has its top left corner at [y, x].",
    "Add the position in the kernel to that corner to find the pixel.",
)
add_convolution_exercise(
    2,
    ref.conv_numpy_2,
    STRIDE_FLAWS + WINDOW_FLAWS,
    "The stride moves the corner of the window, and changes nothing within it.",
    "The corner of output [y, x] is at [stride * y, stride * x].",
)
add_convolution_exercise(
    3,
    ref.conv_numpy_3,
    CHANNEL_FLAWS + WINDOW_FLAWS,
    "The pixel depends on the input channel alone, and the weight on both channels.",
    "Keep the stride from the previous exercise, although the notebook tests only stride 1 here.",
)
add_convolution_exercise(
    4,
    ref.conv_numpy_4,
    BATCH_FLAWS + CHANNEL_FLAWS + WINDOW_FLAWS,
    "The images of a batch are processed independently, and they share the weights.",
    "Only the first index of the image and of the output changes from the previous exercise.",
)
