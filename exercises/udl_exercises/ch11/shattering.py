"""Exercise for notebook 11.1: shattered gradients."""

from collections.abc import Iterator

import numpy as np

from udl_grader import Advice, Case, Exercise, Property, Rng, Worksheet, is_close, require
from udl_solutions import Array
from udl_solutions.ch11 import notebooks as ref

worksheet = Worksheet(
    "11.1",
    "Shattered gradients",
    chapter="ch11",
    not_graded="The plots for deeper networks, and the questions about them.",
)

SIGNAL_LENGTH = 256
"""The length of every case. The notebook's stub and plot hard-code it, so an answer may too."""
ZERO_LAG_INDEX = SIGNAL_LENGTH // 2


def is_positive_multiple(actual: Array, expected: Array) -> bool:
    """Return whether `actual` is a positive multiple of `expected`.

    The notebook divides by the value at lag zero, so any scale is acceptable.
    """
    return actual[ZERO_LAG_INDEX] > 0 and is_close(
        actual / actual[ZERO_LAG_INDEX], expected / expected[ZERO_LAG_INDEX]
    )


def require_autocorrelation(actual: Array, dydx: Array) -> None:
    """Require a positive multiple of the autocorrelation of `dydx`."""
    require(
        is_positive_multiple(actual, ref.autocorr(dydx)),
        "The result is not a positive multiple of the autocorrelation.",
    )


def require_raw_or_centered_autocorrelation(actual: Array, dydx: Array) -> None:
    """Require the autocorrelation of `dydx`, with or without its mean subtracted."""
    if not is_positive_multiple(actual, autocorrelate_centered_signal(dydx)):
        require_autocorrelation(actual, dydx)


autocorrelation = Exercise(
    worksheet,
    ref.autocorr,
    placeholder=1,
    checks=[
        Property(require_raw_or_centered_autocorrelation, squeeze=True),
        Advice(
            Property(require_autocorrelation, squeeze=True),
            "You subtract the mean first, as is usual in statistics. The notebook does not, so "
            "its curves will differ from yours.",
        ),
    ],
    hints=[
        "An autocorrelation is the correlation of a signal with itself.",
        "np.correlate gives one lag unless you choose its mode.",
    ],
)


@autocorrelation.cases
def generate_gradient_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.arange(1.0, SIGNAL_LENGTH + 1))
    yield Case(rng.normal(0.5, size=SIGNAL_LENGTH))
    yield Case(rng.normal(size=SIGNAL_LENGTH).cumsum() / 100)


@autocorrelation.variant
def autocorrelate_centered_signal(dydx: Array) -> Array:
    return ref.autocorr(dydx - dydx.mean())


@autocorrelation.mistake
def convolved(dydx: Array) -> Array:
    """This is a convolution, which reverses one copy of the signal. A correlation does not."""
    return np.convolve(dydx, dydx, mode="same")


@autocorrelation.mistake
def every_lag(dydx: Array) -> Array:
    """You return all 511 lags. Return only the middle 256, with lag zero at index 128."""
    return np.correlate(dydx, dydx, mode="full")


@autocorrelation.mistake
def one_lag(dydx: Array) -> Array:
    """You return only lag zero, as np.correlate does in its default mode."""
    return np.correlate(dydx, dydx)


@autocorrelation.mistake
def starts_at_lag_zero(dydx: Array) -> Array:
    """Your lags start at zero. They should start at -128, so that zero is at index 128."""
    return every_lag(dydx)[SIGNAL_LENGTH - 1 :]


@autocorrelation.mistake
def second_half_only(dydx: Array) -> Array:
    """You return only the lags from zero up. Return the negative lags too. The notebook's plot
    selects the lags that it needs.
    """
    return ref.autocorr(dydx)[ZERO_LAG_INDEX:]


@autocorrelation.mistake
def wraps_around(dydx: Array) -> Array:
    """The shifted signal wraps around. Beyond either end it should count as zero."""
    return np.correlate(np.pad(dydx, (ZERO_LAG_INDEX, ZERO_LAG_INDEX - 1), "wrap"), dydx)
