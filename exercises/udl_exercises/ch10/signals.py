"""Exercises for notebook 10.1: four 1D convolutions."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from udl_exercises.ch10.flaw_forms import create_forms
from udl_exercises.shared import banned_names
from udl_exercises.shared.random_inputs import draw_scalars
from udl_grader import (
    Advice,
    Case,
    Close,
    Either,
    Exercise,
    Flaw,
    Flaws,
    Rng,
    Worksheet,
    declare_kind,
)
from udl_solutions import Array
from udl_solutions.ch10 import signals as ref

worksheet = Worksheet(
    "10.1",
    "1D convolution",
    chapter="ch10",
    not_graded="The closing question on convolving twice, which 10.stacks asks as a function.",
)

# Each mode maps an index to the one of n inputs that is read there. Index n reads a zero.
PADDING_MODES: dict[str, Callable[[Array, int], Array]] = {
    "zeros": lambda index, n: np.where((index >= 0) & (index < n), index, n),
    "negative": lambda index, n: np.where(index < n, index % n, n),
    "circular": lambda index, n: index % n,
    "repeated": lambda index, n: index.clip(0, n - 1),
    "mirrored": lambda index, n: n - 1 - abs(n - 1 - abs(index)),
    "no first": lambda index, n: np.where((index > 0) & (index < n), index, n),
    "no last": lambda index, n: np.where((index >= 0) & (index < n - 1), index, n),
}


def convolve_with_flaws(
    x_in: Any,
    omega: Sequence[float],
    *,
    stride: int = 1,
    dilation: int = 1,
    window_step: int = 0,
    shift: int = 0,
    extra_outputs: int = 0,
    order: Callable[[Array], Array] = np.asarray,
    padding_mode: str = "zeros",
    ends: tuple[int, int] | str = (0, 0),
) -> Array:
    """Convolve `x_in` with `omega`, with the flaws that the keyword arguments select.

    `stride` sets the number of outputs. `window_step`, if nonzero, overrides the distance between
    windows. `ends` is the number of outputs set to zero at each end, or "dropped" to omit the
    outputs whose windows include padding.
    """
    n, k = len(x_in), np.arange(len(omega))
    output_indices = np.arange(-extra_outputs, -(-n // stride) + extra_outputs)
    centers = (window_step or stride) * output_indices + shift
    input_indices = centers[:, None] + dilation * (k - len(k) // 2)
    x = np.concatenate([x_in, np.zeros_like(x_in[:1])])
    out: Array = np.asarray(omega)[order(k)] @ x[PADDING_MODES[padding_mode](input_indices, n).T]
    if isinstance(ends, str):
        return out[((input_indices >= 0) & (input_indices < n)).all(axis=1)]
    out[: ends[0]] = out[len(out) - ends[1] :] = 0
    return out


ZERO_END_FORMS = create_forms("ends", [(1, 1), (2, 2), (1, 0), (2, 0), (0, 1), (0, 2), (0, 4)])
FLAWS = [
    Flaw(
        "kernel_flipped",
        "The kernel is applied in reverse order, which a symmetric kernel does not show. In this "
        "book, omega[0] multiplies the leftmost input of the window.",
        {"order": np.flip},
    ),
    Flaw(
        "one_weight",
        "Every input of a window gets the same weight, which a uniform kernel does not show. Each "
        "position in the window has its own weight.",
        *create_forms("order", [np.zeros_like, np.ones_like]),
    ),
    Flaw(
        "window_too_far_right",
        "The windows are too far to the right, as with too little padding on the left. The first "
        "output should have the kernel centered on the first input.",
        *create_forms("shift", [1, 2, 3]),
    ),
    Flaw(
        "window_too_far_left",
        "The windows are too far to the left, as with too much padding on the left. The first "
        "output should have the kernel centered on the first input.",
        *create_forms("shift", [-1, -2, -3, -4]),
    ),
    Flaw(
        "ends_left_at_zero",
        "Outputs at an end remain zero. Zero padding makes the missing inputs zero, and those "
        "outputs still sum the inputs that exist.",
        *ZERO_END_FORMS,
    ),
    Flaw(
        "not_padded",
        "There is no output where the kernel extends past an end of the signal, so the result is "
        "too short. Treat the missing inputs as zero.",
        {"ends": "dropped"},
    ),
    Flaw(
        "padding_in_result",
        "There are outputs for the padding, so the result is too long. Only positions in the "
        "signal have an output.",
        *create_forms("extra_outputs", [1, 2]),
        *({"extra_outputs": n, "ends": (n, n)} for n in (1, 2)),
    ),
    Flaw(
        "wraps_around",
        "A window that extends past one end reads values from the other end instead of zeros. In "
        "Python a negative index raises no error: it counts from the end.",
        *create_forms("padding_mode", ["negative", "circular"]),
    ),
    Flaw(
        "padded_with_signal",
        "Beyond the ends you repeat values of the signal. The padding should be zeros.",
        *create_forms("padding_mode", ["repeated", "mirrored"]),
    ),
    Flaw(
        "end_input_left_out",
        "The input at one end is treated as padding, so the bounds check is off by one.",
        *create_forms("padding_mode", ["no first", "no last"]),
    ),
]
STRIDE_IGNORED = Flaw(
    "stride_ignored",
    "The window moves by one input from each output to the next. With stride 2 it moves by two.",
    {"window_step": 1},
    {"stride": 1},
)
KERNEL_DILATED = Flaw(
    "kernel_dilated",
    "The weights multiply inputs that are two apart, which is dilation. A stride sets the spacing "
    "of the windows, and the inputs within a window remain adjacent.",
    {"dilation": 2},
)
NOT_DILATED = Flaw(
    "not_dilated",
    "The weights multiply adjacent inputs. With dilation 2, one input is skipped between "
    "consecutive weights.",
    {"dilation": 1},
)
DILATED_TOO_FAR = Flaw(
    "dilated_too_far",
    "The weights multiply inputs that are too far apart. Dilation 2 skips only one input between "
    "consecutive weights.",
    *create_forms("dilation", [3, 4]),
)
WINDOW_STRIDED = Flaw(
    "window_strided",
    "The window moves by two inputs from each output to the next, which is a stride. Dilation "
    "sets the spacing of the inputs within a window, and every position still gets an output.",
    {"window_step": 2},
    {"stride": 2},
)


def generate_signal_cases(kernel_size: int, lengths: Sequence[int], rng: Rng) -> Iterator[Case]:
    """Yield a signal and a kernel for each of `lengths`, after one case with simple values.

    Both are lists, as in the notebook, because an answer may pad by concatenating lists.
    """
    yield Case([float(n + 1) for n in range(lengths[0])], [10.0**k for k in range(kernel_size)])
    for length in lengths:
        yield Case(draw_scalars(rng, length), draw_scalars(rng, kernel_size))


def create_signal_check(kernel_size: int, lengths: Sequence[int], **options: Any) -> Either:
    """Return a check on signals of `lengths`, which may be either lists or arrays.

    A student may convert the notebook's lists to arrays before the call.
    """
    generate_list_cases = partial(generate_signal_cases, kernel_size, lengths)

    def generate_array_cases(rng: Rng) -> Iterator[Case]:
        return (Case(*map(np.array, case.args)) for case in generate_list_cases(rng))

    check = Either(Close(generate_list_cases, **options), Close(generate_array_cases, **options))
    return declare_kind("close")(check)


def add_convolution_exercise(
    reference: Callable[..., Array],
    old_name: str,
    kernel_size: int,
    hints: Sequence[str],
    flaws: Sequence[Flaw] = (),
    **convolution_options: Any,
) -> Exercise:
    """Add and return an exercise for the convolution that `convolution_options` describes."""
    model, flaws = partial(convolve_with_flaws, **convolution_options), [*flaws, *FLAWS]
    exercise = Exercise(
        worksheet,
        reference,
        partial(generate_signal_cases, kernel_size, [12, 12]),
        equation="10.3",
        aliases=[old_name],
        placeholder=0,
        banned=banned_names.CONVOLUTIONS_1D,
        hints=hints,
        checks=[
            create_signal_check(kernel_size, [12, 12], cause=Flaws(model, flaws, most=3)),
            Advice(
                create_signal_check(kernel_size, [7, 8, 15, 20]),
                "The function is correct for 12 values, as in the notebook, but not for every "
                "length. Test it with lengths 7 and 8.",
            ),
        ],
    )
    exercise.mistakes += [flaw.mistake(model) for flaw in flaws]
    return exercise


# The first printing counted dilation from zero, and the notebook's names once did too.
add_convolution_exercise(
    ref.conv_3_1_1_zp,
    "conv_3_1_0_zp",
    3,
    [
        "Each output is a weighted sum of an input and its two neighbors.",
        "Pad each end with one zero first, so that the ends need no special case.",
    ],
)
add_convolution_exercise(
    ref.conv_3_2_1_zp,
    "conv_3_2_0_zp",
    3,
    [
        "The result is every second output of the convolution with stride 1.",
        "Loop over the outputs. Output i is centered on input 2 i.",
    ],
    [STRIDE_IGNORED, KERNEL_DILATED],
    stride=2,
)
add_convolution_exercise(
    ref.conv_5_1_1_zp,
    "conv_5_1_0_zp",
    5,
    [
        "The kernel now extends two inputs to each side.",
        "With two zeros at each end, the window of output i starts at index i.",
    ],
)
add_convolution_exercise(
    ref.conv_3_1_2_zp,
    "conv_3_1_1_zp",
    3,
    [
        "This is a kernel of size 5 whose second and fourth weights are zero.",
        "The kernel extends two inputs to each side, so it needs two zeros at each end.",
    ],
    [NOT_DILATED, DILATED_TOO_FAR, WINDOW_STRIDED],
    dilation=2,
)
