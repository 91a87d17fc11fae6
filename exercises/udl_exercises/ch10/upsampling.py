"""Exercises for notebook 10.4: duplication and max unpooling."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.ch10.downsampling import (
    PATCH,
    REAL_VALUES_ADVICE,
    add_resampling_exercise,
    sample_image,
    worksheet,
)
from udl_exercises.ch10.flaw_forms import create_forms
from udl_grader import Advice, Case, Close, Exercise, Flaw, Rng
from udl_solutions import Array
from udl_solutions.ch10 import resampling as ref


def generate_square_cases(rng: Rng) -> Iterator[Case]:
    """Yield square images of multiples of four, whose interpolated means need no rounding."""
    yield Case(np.array([[4, 16], [40, 24]]))
    yield Case(4 * sample_image(rng, 5, 5))


def generate_rectangular_cases(rng: Rng) -> Iterator[Case]:
    """Yield non-square images of multiples of four, one of integers and one of floats."""
    yield Case(4 * sample_image(rng, 2, 5))
    yield Case(4.0 * sample_image(rng, 4, 3))


duplication = Exercise(
    worksheet,
    ref.duplicate,
    generate_square_cases,
    placeholder=0,
    checks=[Close(), Close(generate_rectangular_cases), REAL_VALUES_ADVICE],
    hints=["Four outputs share each input.", "Output [i, j] comes from input [i // 2, j // 2]."],
)


@duplication.mistake
def picture_tiled(x_in: Array) -> Array:
    """You repeat the whole image four times. Each pixel should be repeated in its own 2x2 block."""
    return np.tile(x_in, (2, 2))


@duplication.mistake
def one_corner_filled(x_in: Array) -> Array:
    """Each value fills only the top left of its 2x2 block. It should fill all four positions."""
    return np.kron(x_in, [[1, 0], [0, 0]])


@duplication.mistake
def diagonal_filled(x_in: Array) -> Array:
    """Each value fills only the diagonal of its 2x2 block. It should fill all four positions."""
    return np.kron(x_in, [[1, 0], [0, 1]])


@duplication.mistake
def picture_transposed(x_in: Array) -> Array:
    """Rows and columns are swapped, which a symmetric example does not show."""
    return ref.duplicate(x_in.T)


@duplication.mistake
def repeated_along_rows(x_in: Array) -> Array:
    """The four copies of a value lie along a row. They should form a 2x2 block."""
    return x_in.repeat(4).reshape(2 * len(x_in), -1)


@duplication.mistake
def rows_only(x_in: Array) -> Array:
    """Only the rows are doubled. The columns should also be doubled."""
    return x_in.repeat(2, axis=0)


@duplication.mistake
def blocks_overlap(x_in: Array) -> Array:
    """The blocks are one pixel apart, so they overwrite each other. They should be two apart."""
    return np.pad(np.pad(x_in, (0, 1), "edge"), [(0, n - 1) for n in x_in.shape])


def unpool_with_flaws(
    x_in: Array,
    x_high_res: Array,
    *,
    find_index: Callable[..., Any] = np.argmax,
    read_step: int = 2,
    write_step: int = 2,
    map_position: Callable[[Array, Array], Any] = lambda row, column: (row, column),
    get_values: Callable[[Array], Array] | None = None,
) -> Array:
    """Apply max unpooling, with the flaws that the keyword arguments select."""
    i, j = np.indices(x_in.shape)
    block = [x_high_res[read_step * i + m, read_step * j + n] for m, n in np.ndindex(2, 2)]
    row, column = map_position(*np.divmod(find_index(block, axis=0), 2))
    x_out = np.zeros(2 * np.array(x_in.shape))
    values = get_values(x_high_res)[i, j] if get_values else x_in
    x_out[write_step * i + row, write_step * j + column] = values
    return x_out


def create_unpooling_case(x_high_res: Array) -> Case:
    """Return a case with the max pooling of `x_high_res`, in which every fifth value is zero.

    From the notebook's second unpooling onward, some of the maxima are zero.
    """
    x_in = ref.maxpool(x_high_res)
    x_in.flat[1::5] = 0
    return Case(x_in, x_high_res)


def generate_square_unpooling_cases(rng: Rng) -> Iterator[Case]:
    yield Case(ref.maxpool(PATCH), PATCH)
    yield create_unpooling_case(sample_image(rng, 10, 10))


def generate_rectangular_unpooling_cases(rng: Rng) -> Iterator[Case]:
    yield create_unpooling_case(sample_image(rng, 4, 10))
    yield create_unpooling_case(sample_image(rng, 8, 6).astype(float))


def generate_odd_size_cases(rng: Rng) -> Iterator[Case]:
    yield create_unpooling_case(sample_image(rng, 5, 7))


def generate_activation_cases(rng: Rng) -> Iterator[Case]:
    """Yield arrays with negative values, where `x_in` is not the pooling of `x_high_res`."""
    yield Case(rng.normal(size=(3, 4)), rng.normal(size=(6, 8)) - 1)


ALL_BLOCK_POSITIONS = np.indices((2, 2)).reshape(2, 4, 1, 1)
add_resampling_exercise(
    ref.max_unpool,
    unpool_with_flaws,
    [
        Flaw(
            "fixed_corner",
            "Each value goes to the same corner of its block, regardless of where x_high_res is "
            "largest.",
            *create_forms(
                "map_position", [lambda *_, corner=corner: corner for corner in np.ndindex(2, 2)]
            ),
        ),
        Flaw(
            "column_ignored",
            "Each value goes to the row of its block's maximum, but always to the left column.",
            {"map_position": lambda row, column: (row, 0)},
        ),
        Flaw(
            "row_ignored",
            "Each value goes to the column of its block's maximum, but always to the top row.",
            {"map_position": lambda row, column: (0, column)},
        ),
        Flaw(
            "row_and_column_swapped",
            "Within a block, the row and the column of the maximum are swapped.",
            {"map_position": lambda row, column: (column, row)},
        ),
        Flaw(
            "whole_block_filled",
            "Each value fills its whole block. Three of the four positions should stay zero.",
            {"map_position": lambda *_: ALL_BLOCK_POSITIONS},
        ),
        Flaw("minimum_found", "Each value goes to its block's minimum.", {"find_index": np.argmin}),
        Flaw(
            "wrong_block_searched",
            "The blocks that you search in x_high_res are one pixel apart. They should be two.",
            {"read_step": 1},
        ),
        Flaw(
            "block_offset_left_out",
            "The values are concentrated near the top left. A position within a block must be "
            "added to that block's corner, and the corners are two apart.",
            *create_forms("write_step", [1, 0]),
        ),
        Flaw(
            "values_from_high_res",
            "The values come from x_high_res. x_high_res determines only their positions. Take "
            "the values from x_in.",
            *create_forms("get_values", [ref.maxpool, ref.downsample, np.asarray]),
        ),
    ],
    [
        Advice(
            Close(generate_odd_size_cases),
            "The function is correct only for even sizes. The notebook's image has an odd number "
            "of rows, so x_high_res can have an extra row or column, which should be ignored.",
        ),
        Advice(
            Close(generate_activation_cases),
            "The function is correct for the maxima of an image. It fails in a network, where "
            "x_in has changed since the pooling and either array can be negative.",
        ),
    ],
    (generate_square_unpooling_cases, generate_rectangular_unpooling_cases),
    hints=[
        "Input [i, j] belongs to the block with its corner at [2 i, 2 j], in both large arrays.",
        "np.argmax returns an index into the flattened block. divmod converts that index to a row "
        "and a column.",
    ],
)
