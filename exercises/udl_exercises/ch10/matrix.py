"""Exercise for notebook 10.1: a convolution as a matrix."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from udl_exercises.ch10.flaw_forms import create_forms
from udl_exercises.ch10.signals import ZERO_END_FORMS, convolve_with_flaws
from udl_exercises.ch10.signals import worksheet as worksheet
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Close, Exercise, Flaw, Flaws, Rng
from udl_solutions import Array
from udl_solutions.ch10 import signals as ref


def build_matrix_with_flaws(n_out: int, omega: Sequence[float], **flaw_options: Any) -> Array:
    """Return the matrix of the 1D convolution that has the flaws selected by `flaw_options`."""
    return np.transpose(
        [convolve_with_flaws(column, omega, **flaw_options) for column in np.eye(n_out)]
    )


FLAWS = [
    Flaw(
        "kernel_flipped",
        "Each row contains the kernel in reverse order, as the transposed matrix does. Row i "
        "computes output i, and omega[0] multiplies the input to the left.",
        {"order": np.flip},
    ),
    Flaw(
        "band_off_centre",
        "The band of weights is off center. The middle weight belongs on the diagonal.",
        *create_forms("shift", [1, -1, 2, -2]),
    ),
    Flaw(
        "end_row_empty",
        "A row at the top or bottom is empty. In those rows the kernel extends past the end of "
        "the signal, and only the weight that multiplies the padding is omitted.",
        *ZERO_END_FORMS,
    ),
    Flaw(
        "wraps_around",
        "A weight whose column is outside the matrix is stored in the opposite corner. In Python "
        "a negative index raises no error: it counts from the end.",
        *create_forms("padding_mode", ["negative", "circular"]),
    ),
    Flaw(
        "end_column_empty",
        "The first or last column is empty, so the bounds check is off by one.",
        *create_forms("padding_mode", ["no first", "no last"]),
    ),
]
convolution_matrix = Exercise(
    worksheet,
    ref.get_conv_mat_3_1_1_zp,
    equation="10.3",
    aliases=["get_conv_mat_3_1_0_zp"],
    placeholder=0,
    checks=[Close(cause=Flaws(build_matrix_with_flaws, FLAWS))],
    hints=[
        "Row i contains the weight that each input has in output i.",
        "Only three diagonals are nonzero. The first and last rows each lose one weight.",
    ],
)
convolution_matrix.mistakes += [flaw.mistake(build_matrix_with_flaws) for flaw in FLAWS]


@convolution_matrix.cases
def generate_kernel_cases(rng: Rng) -> Iterator[Case]:
    yield Case(5, np.array([1.0, 2.0, 3.0]))
    for n_out in 12, 8:
        yield Case(n_out, draw_coefficients(rng, 3))
