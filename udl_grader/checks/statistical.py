"""Tests of random results. A right answer fails each with a probability below 1e-8.

The thresholds come from proven tail bounds, so they hold for any sample size. The samples must be
independent. In each test, `what` is the subject of the failure message.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from udl_grader.model.wrong import require

FALSE_FAILURE_PROBABILITY = 1e-8
_LOG_BOUND = math.log(2 / FALSE_FAILURE_PROBABILITY)


def require_frequencies(counts: ArrayLike, trials: int, chances: ArrayLike, what: str) -> None:
    """Raise `Wrong` unless `counts` are plausible for events with probabilities `chances`.

    Each count is the number of times that the event happened in `trials` independent trials.
    """
    observed, expected = np.broadcast_arrays(
        np.atleast_1d(counts) / trials, np.asarray(chances, float)
    )
    # Chernoff: the probability of a frequency this extreme is at most exp(-trials * KL).
    divergence = _compute_kl_term(observed, expected) + _compute_kl_term(1 - observed, 1 - expected)
    worst_index = divergence.argmax()
    require(
        trials * divergence.flat[worst_index] <= _LOG_BOUND + math.log(observed.size),
        f"{what}: {observed.flat[worst_index]:.1%} of {trials}, expected "
        f"{expected.flat[worst_index]:.1%}.",
    )


def require_mean(samples: ArrayLike, mean: float, deviation: float, what: str) -> None:
    """Raise `Wrong` unless the mean of `samples` is plausible for this `mean` and `deviation`.

    For a normal or uniform distribution, `deviation` is the standard deviation. For any other, it
    is half of the whole range.
    """
    values = np.ravel(samples)
    require(
        abs(values.mean() - mean) <= deviation * math.sqrt(2 * _LOG_BOUND / len(values)),
        f"{what} have mean {values.mean():.3g}, expected {mean:.3g}.",
    )


def require_variance(samples: ArrayLike, variance: float, what: str) -> None:
    """Raise `Wrong` unless `samples` plausibly have this `variance`.

    They must come from a normal or uniform distribution with a mean of zero.
    """
    values = np.ravel(samples)
    ratio = float(np.mean(np.square(values))) / variance
    require(
        0 < ratio < math.inf and len(values) * (ratio - 1 - math.log(ratio)) / 2 <= _LOG_BOUND,
        f"{what} have variance {ratio * variance:.3g}, expected {variance:.3g}.",
    )


def require_distribution(samples: ArrayLike, cdf: Callable[[Any], Any], what: str) -> None:
    """Raise `Wrong` unless `samples` plausibly follow the continuous distribution `cdf`.

    The threshold comes from the Dvoretzky-Kiefer-Wolfowitz inequality.
    """
    values = np.sort(np.ravel(samples))
    expected, count = cdf(values), len(values)
    deviations = np.abs((np.arange(count) + 0.5) / count - expected) + 0.5 / count
    worst_index = deviations.argmax()
    require(
        deviations[worst_index] <= math.sqrt(_LOG_BOUND / (2 * count)),
        f"{what} have the wrong distribution: {np.mean(values <= values[worst_index]):.0%} "
        f"are at most {values[worst_index]:.3g}, expected {expected[worst_index]:.0%}.",
    )


def normal_cdf(z: ArrayLike) -> NDArray[np.float64]:
    """Return the cumulative distribution function of the standard normal at `z`."""
    probabilities: NDArray[np.float64] = np.vectorize(math.erfc)(np.divide(z, -math.sqrt(2))) / 2
    return probabilities


def _compute_kl_term(frequency: NDArray[Any], probability: NDArray[Any]) -> Any:
    with np.errstate(all="ignore"):
        return np.where(frequency > 0, frequency * np.log(frequency / probability), 0)
