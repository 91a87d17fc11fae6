"""Exercises on the forward passes of batch, layer and group normalization in NumPy."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from udl_exercises.shared import banned_names
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Cases, Close, Exercise, Flaw, Flaws, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch11 import normalization as ref

worksheet = Worksheet("11.normalization", "Normalization", chapter="ch11")

DenominatorFunction = Callable[[Array, float], Any]


def add_epsilon_before_root(variance: Array, epsilon: float) -> Any:
    """Return sqrt(variance + epsilon), as in equation 11.10 and in torch."""
    return np.sqrt(variance + epsilon)


def add_epsilon_after_root(variance: Array, epsilon: float) -> Any:
    """Return sqrt(variance) + epsilon, as in equation 11.8."""
    return np.sqrt(variance) + epsilon


def normalize_with_flaws(
    H: Array,
    gamma: Array,
    delta: Array,
    epsilon: float,
    *,
    source: Array | None = None,
    axis: int | None = 1,
    ddof: int = 0,
    compute_denominator: DenominatorFunction = add_epsilon_before_root,
    apply_affine: Callable[..., Array] = lambda Z, gamma, delta: gamma * Z + delta,
) -> Array:
    """Normalize `H` along `axis`, with the flaws that the other keyword arguments select.

    The mean and the variance are those of `source`, which defaults to `H`.
    """
    source = H if source is None else source
    variance = source.var(axis, ddof=ddof, keepdims=True)
    Z = (H - source.mean(axis, keepdims=True)) / compute_denominator(variance, epsilon)
    return apply_affine(Z, gamma, delta)


def normalize_at_test_time(
    H: Array, H_train: Array, *other_args: Any, use_test_batch: bool = False, **flaw_options: Any
) -> Any:
    """Normalize `H` with the statistics of `H_train`, or of `H` if `use_test_batch` is true."""
    return normalize_with_flaws(
        H, *other_args, source=H if use_test_batch else H_train, **flaw_options
    )


def normalize_in_groups(
    *args: Any, interleaved: bool = False, axis: int | None = 0, **flaw_options: Any
) -> Array:
    """Normalize each group of rows. The groups are consecutive rows unless `interleaved`."""
    H, gamma, delta, epsilon, n_groups = args
    rows = np.arange(len(H))
    groups = rows.reshape(-1, n_groups).T if interleaved else rows.reshape(n_groups, -1)
    out = np.zeros(H.shape)
    for group in groups:
        parts = H[group], gamma[group], delta[group]
        out[group] = normalize_with_flaws(*parts, epsilon, axis=axis, **flaw_options)
    return out


ARITHMETIC_FLAWS = [
    Flaw(
        "unbiased_variance",
        "The variance divides by one less than the number of values. The task uses the mean "
        "squared deviation.",
        {"ddof": 1},
    ),
    Flaw(
        "divided_by_variance",
        "You divide by the variance. Its square root has the scale of the values.",
        {"compute_denominator": lambda variance, epsilon: variance + epsilon},
    ),
    Flaw(
        "root_taken_twice",
        "You divide by the square root of the standard deviation, which is already a square root.",
        {"compute_denominator": lambda variance, epsilon: np.sqrt(np.sqrt(variance) + epsilon)},
    ),
    Flaw(
        "offset_scaled",
        "delta is multiplied by gamma. It should be added last.",
        {"apply_affine": lambda Z, gamma, delta: gamma * (Z + delta)},
    ),
]
BATCH_AXIS_FLAWS = [
    Flaw(
        "over_units",
        "You standardize each example over its units, which is layer normalization. Each unit "
        "should be standardized over the batch, along its row.",
        {"axis": 0},
    ),
    Flaw(
        "over_everything",
        "All the units share one mean and variance. Each unit should have its own statistics.",
        {"axis": None},
    ),
]
TEST_BATCH_STATISTICS = Flaw(
    "statistics_of_the_batch",
    "The statistics come from H, so its examples affect each other. Take them from H_train.",
    {"use_test_batch": True},
)
GROUPING_FLAWS = [
    Flaw(
        "over_batch",
        "The statistics are taken over the batch. Each example should use only its own values.",
        {"axis": 1},
        {"axis": None},
    ),
    Flaw(
        "groups_interleaved",
        "Each group takes every n_groups-th row. It should take consecutive rows.",
        {"interleaved": True},
    ),
]


def generate_layer_cases(rng: Rng) -> Iterator[Case]:
    """Yield H, gamma, delta and epsilon. In two cases, epsilon is large enough to matter."""
    H = np.array([[1.0, 2.0, 6.0], [-4.0, 0.0, 1.0], [3.0, 5.0, -2.0], [0.0, 9.0, 3.0]])
    gamma, delta = np.array([[2.0], [1.0], [0.5], [-1.0]]), np.array([[1.0], [0.0], [-1.0], [3.0]])
    yield Case(H, gamma, delta, 0.1)
    for width, batch_size, epsilon in (6, 6, 1e-5), (12, 4, 0.5):
        H = 2 * draw_coefficients(rng, width, 1) + rng.normal(size=(width, batch_size))
        yield Case(H, draw_coefficients(rng, width, 1), draw_coefficients(rng, width, 1), epsilon)


def generate_test_time_cases(rng: Rng) -> Iterator[Case]:
    for case, batch_size in zip(generate_layer_cases(rng), (2, 1, 5), strict=True):
        yield Case(np.round(3 * draw_coefficients(rng, len(case.args[0]), batch_size)), *case.args)


def generate_group_cases(rng: Rng) -> Iterator[Case]:
    for case, n_groups in zip(generate_layer_cases(rng), (2, 1, 3), strict=True):
        yield Case(*case.args, n_groups)


def add_forward_exercise(
    reference: Callable[..., Array],
    cases: Cases,
    model: Callable[..., Array],
    flaws: Sequence[Flaw],
    *hints: str,
) -> Exercise:
    """Add and return a forward-pass exercise. Each flaw sets keyword arguments of `model`."""
    flaws = [*flaws, *ARITHMETIC_FLAWS]
    checks = [Close(cause=Flaws(model, flaws))]
    exercise = Exercise(
        worksheet,
        reference,
        cases,
        equation="11.10",
        checks=checks,
        banned=banned_names.FRAMEWORKS,
        hints=hints,
    )
    exercise.mistakes += [flaw.mistake(model) for flaw in flaws]

    @exercise.variant
    def normalize_with_epsilon_after_root(*args: Any) -> Array:
        """You add epsilon after the square root, as equation 11.8 does. Most libraries add it
        before.
        """
        return model(*args, compute_denominator=add_epsilon_after_root)

    return exercise


add_forward_exercise(
    ref.batch_norm_forward,
    generate_layer_cases,
    normalize_with_flaws,
    BATCH_AXIS_FLAWS,
    "Each unit is a row, so its statistics are computed along axis 1.",
    "keepdims=True keeps the statistics as columns, which broadcast over the batch.",
)
add_forward_exercise(
    ref.batch_norm_at_test_time,
    generate_test_time_cases,
    normalize_at_test_time,
    [TEST_BATCH_STATISTICS, BATCH_AXIS_FLAWS[1]],
    "Only the source of the mean and the variance differs from training.",
    "H may be a single example, which has no variance of its own.",
)
add_forward_exercise(
    ref.group_norm_forward,
    generate_group_cases,
    normalize_in_groups,
    GROUPING_FLAWS,
    "Each group of each example has its own mean and variance.",
    "Reshape H to (n_groups, D // n_groups, I), and compute the statistics along the middle axis.",
)
