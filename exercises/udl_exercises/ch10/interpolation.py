"""Exercise for notebook 10.4: bilinear interpolation."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch10.downsampling import add_resampling_exercise, sample_image
from udl_exercises.ch10.downsampling import worksheet as worksheet
from udl_exercises.ch10.flaw_forms import create_forms
from udl_exercises.ch10.upsampling import generate_rectangular_cases, generate_square_cases
from udl_grader import Advice, Case, Close, Flaw, Rng, Trial, array, require
from udl_solutions import Array
from udl_solutions.ch10 import resampling as ref


def interpolate_with_flaws(
    x_in: Array,
    *,
    padding_mode: Any = "constant",
    top_left: Callable[..., Any] = lambda a, b, c, d: a,
    sides: Callable[..., Any] = lambda a, b, c, d: ((a + b) / 2, (a + c) / 2),
    center: Callable[..., Any] = lambda a, b, c, d: (a + b + c + d) / 4,
    copy_edge: bool = False,
    zero_edge_width: int = 0,
) -> Array:
    """Interpolate `x_in` without rounding, with the flaws that the keyword arguments select.

    Each 2x2 block is computed from four input pixels: its own pixel a, the pixel b to the right of
    a, and the pixels c and d below a and b.
    """
    x = np.pad(x_in.astype(float), (0, 1), padding_mode)
    neighbors = x[:-1, :-1], x[:-1, 1:], x[1:, :-1], x[1:, 1:]
    out = np.zeros(2 * np.array(x_in.shape))
    out[::2, ::2], out[1::2, 1::2] = top_left(*neighbors), center(*neighbors)
    out[::2, 1::2], out[1::2, ::2] = sides(*neighbors)
    if copy_edge:
        out[-1, 1::2], out[1::2, -1] = x_in[-1], x_in[:, -1]
    out[len(out) - zero_edge_width :] = out[:, out.shape[1] - zero_edge_width :] = 0
    return out


INTERPOLATION_FLAWS = [
    Flaw(
        "edge_repeated",
        "The last row and column repeat values from inside the image. Input pixels outside the "
        "image count as zero, so that edge should fade.",
        {"padding_mode": "edge"},
        {"padding_mode": "edge", "copy_edge": True},
    ),
    Flaw(
        "wraps_around",
        "Beyond the last row and column you read the first row and column. Input pixels outside "
        "the image count as zero.",
        {"padding_mode": "wrap"},
    ),
    Flaw(
        "edge_left_at_zero",
        "The bottom and right edges are zero. Only the neighbors outside the image count as zero. "
        "The input pixels at the edge keep their usual weights.",
        *create_forms("zero_edge_width", [1, 2]),
    ),
    Flaw(
        "weights_vanish",
        "Every pixel in a row or column that contains input pixels is zero. At an integer "
        "position, floor and ceil are equal, so weights computed from the distances to them are "
        "both zero. The weights must sum to 1.",
        {"top_left": lambda *_: 0, "sides": lambda *_: (0, 0)},
    ),
    Flaw(
        "not_interpolated",
        "The new pixels copy one input pixel, or remain zero. Each should be the mean of the "
        "input pixels around it.",
        {"sides": lambda a, b, c, d: (a, a), "center": lambda a, b, c, d: a},
        {"sides": lambda a, b, c, d: (b, c), "center": lambda a, b, c, d: d},
        {"sides": lambda *_: (0, 0), "center": lambda *_: 0},
    ),
    Flaw(
        "block_averaged",
        "All four pixels of a block get the same mean of four input pixels. The weights depend on "
        "the position in the block, and the input pixels are kept unchanged.",
        {"top_left": lambda *x: sum(x) / 4, "sides": lambda *x: (sum(x) / 4, sum(x) / 4)},
    ),
    Flaw(
        "axes_mixed_up",
        "A pixel between two columns gets the mean of two rows, and a pixel between two rows gets "
        "the mean of two columns.",
        {"sides": lambda a, b, c, d: ((a + c) / 2, (a + b) / 2)},
    ),
    Flaw(
        "centre_misweighted",
        "A pixel in the middle of four input pixels should give each the weight 1/4, but your "
        "weights differ.",
        *create_forms("center", [lambda a, b, c, d: (a + d) / 2, lambda a, b, c, d: (b + c) / 2]),
        *create_forms("center", [lambda *x: sum(x) / 2, lambda *x: sum(x), lambda *_: 0]),
    ),
]


def generate_fractional_mean_cases(rng: Rng) -> Iterator[Case]:
    """Yield images whose interpolated values are not all integers."""
    yield Case(np.array([[1, 2], [4, 5]]))
    yield Case(sample_image(rng, 4, 5))


class CloseWithUpwardRounding(Close):
    """A check that each pixel is at least its exact mean, and less than 1.5 above it.

    The notebook's instruction on rounding has several interpretations, such as once for each axis.
    """

    kind = "close_but_for_rounding"

    def __call__(self, trial: Trial) -> None:
        for call in trial.results(generate_fractional_mean_cases):
            exact = interpolate_with_flaws(*call.case.args)
            excess = array(call.value, exact.shape) - exact
            require(
                excess.min() > -1e-4,
                f"A pixel is {-excess.min():.3g} below its exact mean, expected no rounding down.",
                mistake="rounded_down",
            )
            require(
                excess.max() < 1.5,
                f"A pixel is {excess.max():.3g} above its exact mean, expected less than 1.5.",
            )


bilinear = add_resampling_exercise(
    ref.bilinear,
    interpolate_with_flaws,
    INTERPOLATION_FLAWS,
    [],
    (generate_square_cases, generate_rectangular_cases),
    hints=[
        "With a row and a column of zeros added, every input pixel has neighbors to its right and "
        "below it.",
        "Each input pixel gives a 2x2 block: the pixel itself, two means of two pixels, and one "
        "mean of four pixels.",
    ],
)
bilinear.checks = [
    *bilinear.checks,
    CloseWithUpwardRounding(),
    Advice(
        Close(generate_fractional_mean_cases),
        "The notebook rounds each mean up to an integer, and rounds only once.",
    ),
]


@bilinear.mistake
def rounded_down(x_in: Array) -> Array:
    """Some means are rounded down, as happens with int(), //, round() or an integer array.

    They should be rounded up.
    """
    return np.floor(interpolate_with_flaws(x_in))
