"""Exercise for notebook 9.5: data augmentation."""

from typing import Any

import numpy as np

from udl_exercises.shared.causes import attribute_failure_to
from udl_exercises.shared.datasets import create_mnist_1d_globals
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import (
    Case,
    Exercise,
    Property,
    Worksheet,
    require,
    require_distribution,
    require_frequencies,
)
from udl_solutions import Array
from udl_solutions.ch09 import augmentation as ref

worksheet = Worksheet("9.5", "Augmentation", chapter="ch9")

SIGNAL_LENGTH = 40
ROUNDING_TOLERANCE = 1e-5


def require_random_shift_and_scale(results: list[Array], x: Array) -> None:
    """Require that each result is a circular shift of `x` times a factor uniform in [0.8, 1.2].

    The notebook does not specify the range of the shift, so the shift only has to vary.
    """
    outputs = np.array(results)
    rotations = np.array([np.roll(x, shift) for shift in range(len(x))])
    shifts = (outputs @ rotations.T).argmax(axis=1)
    ratios = outputs / rotations[shifts]
    require(
        outputs.all(),
        "The result contains zeros, but the input has none.",
        "padded_with_zeros" if np.mean(outputs.any(axis=1)) > 0.9 else "",
    )
    are_ratios_in_range = (
        ratios.min() > 0.8 - ROUNDING_TOLERANCE and ratios.max() < 1.2 + ROUNDING_TOLERANCE
    )
    require(
        np.ptp(ratios, axis=1).max() < ROUNDING_TOLERANCE,
        "The result is not a circular shift of the input multiplied by a single factor.",
        "factor_for_each_entry" if are_ratios_in_range else "",
    )
    require(
        np.ptp(shifts) > 0,
        f"The shift is {shifts[0]} on every call, expected a random shift.",
        "fixed_shift" if shifts[0] else "shift_left_out",
    )
    factors = ratios[:, 0]
    min_factor, max_factor = factors.min(), factors.max()
    require(
        max_factor - min_factor > ROUNDING_TOLERANCE,
        f"The factor is {min_factor:.3g} on every call, expected a random factor.",
        "not_scaled",
    )
    # The probability that 800 correct samples all miss a given tenth of the range is 2e-37.
    require(
        0.8 - ROUNDING_TOLERANCE < min_factor < 0.84
        and 1.16 < max_factor < 1.2 + ROUNDING_TOLERANCE,
        f"The factors range from {min_factor:.3g} to {max_factor:.3g}, expected 0.8 to 1.2.",
        "wrong_range",
    )
    with attribute_failure_to("factors_uneven"):
        require_distribution(factors, lambda factor: (factor - 0.8) / 0.4, "The factors")
        # These counts are more sensitive to a bell shape, and to factors clipped to the range.
        for radius in 0.105, 0.185:
            require_frequencies(
                np.sum(np.abs(factors - 1) < radius),
                len(factors),
                radius / 0.2,
                f"Factors from {1 - radius:g} to {1 + radius:g}",
            )


augment = Exercise(
    worksheet,
    ref.augment,
    placeholder=0,
    checks=[Property(require_random_shift_and_scale, squeeze=True, times=800)],
    provided={"D_i": SIGNAL_LENGTH, **create_mnist_1d_globals()},
    hints=["np.roll shifts an array circularly.", "Scale the shifted copy, not the input."],
)
augment.cases(lambda rng: [Case(draw_coefficients(rng, SIGNAL_LENGTH))])


def sample_factor() -> float:
    """Return a scale factor from the distribution that the task specifies."""
    return np.random.uniform(0.8, 1.2)


@augment.variant
def augment_with_small_shift(x: Array) -> Any:
    return (np.roll(x, np.random.randint(-2, 3)) * sample_factor()).astype(np.float32)


@augment.mistake
def shift_left_out(x: Array) -> Any:
    """The result is never shifted. If you do shift, scale that copy and not the input."""
    return x * sample_factor()


@augment.mistake
def not_scaled(x: Array) -> Any:
    """The scale never varies. Draw a factor in each call, and return the scaled copy."""
    return np.roll(x, np.random.randint(SIGNAL_LENGTH))


@augment.mistake
def padded_with_zeros(x: Array) -> Any:
    """Some entries remain zero. Entries that are shifted past one end should wrap around to the
    other end.
    """
    return np.pad(x, (np.random.randint(5), 0))[:SIGNAL_LENGTH] * sample_factor()


@augment.mistake
def factor_for_each_entry(x: Array) -> Any:
    """Each entry has a different factor, which distorts the signal. Draw one factor for all
    entries.
    """
    return not_scaled(x) * np.random.uniform(0.8, 1.2, SIGNAL_LENGTH)


@augment.mistake
def factors_uneven(x: Array) -> Any:
    """Your factors are not uniformly distributed. Any number from 0.8 to 1.2 must be equally
    likely.
    """
    return not_scaled(x) * np.random.choice([0.8, 1.2])


@augment.mistake
def fixed_shift(x: Array) -> Any:
    """The shift never varies. Draw a new shift in each call."""
    return np.roll(x, 3) * sample_factor()


@augment.mistake
def wrong_range(x: Array) -> Any:
    """Your factor is drawn from a different range than the task specifies. Check both bounds."""
    return not_scaled(x) * (0.8 + 1.2 * np.random.random())
