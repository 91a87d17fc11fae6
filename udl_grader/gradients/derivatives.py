"""Numerical derivatives of a function of one variable at zero, with error bounds."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from udl_grader.gradients.trees import Array

Line = Callable[[float], float]
"""Maps a step along one direction to the change in the function's value."""

SAFETY_FACTOR = 3
"""A difference is significant if it is more than this many error bounds."""
_STEP_RATIO = 2.7
"""The ratio of consecutive steps. With an integer, their rounding errors would be correlated."""
_NOISE_STEP_COUNT = 4
"""The number of smallest steps that only measure noise, and give no estimate."""


class Estimate(NamedTuple):
    """A numerical derivative, a bound on its error, and the step that gave it."""

    value: float
    error_bound: float
    step: float

    @property
    def is_significant(self) -> bool:
        """Whether the derivative is certainly not zero."""
        return abs(self.value) > SAFETY_FACTOR * self.error_bound


def estimate_at_step(line: Line, step: float, rounding_error: float) -> Estimate:
    """Return the five-point central difference at one step.

    Curvature, a kink and noise all increase the higher differences, which give the error bound.
    """
    far_left, left, right, far_right = (line(n * step) for n in (-2, -1, 1, 2))
    near, far = (right - left) / (2 * step), (far_right - far_left) / (4 * step)
    fourth_difference = far_left + far_right - 4 * (left + right)
    error_bound = abs(near - far) + (abs(fourth_difference) + rounding_error) / step
    if not math.isfinite(error_bound):
        return Estimate(0, math.inf, step)
    return Estimate((4 * near - far) / 3, error_bound, step)


class StepSweep:
    """The central and one-sided derivatives from a geometric sequence of steps.

    Steps below `min_step` only measure noise. `rounding_error` is the least error of a value.
    """

    def __init__(
        self, line: Line, largest: float, smallest: float, min_step: float, rounding_error: float
    ) -> None:
        step_count = math.ceil(math.log(largest / smallest, _STEP_RATIO)) + 1
        self._line, self._min_step = line, min_step
        self.steps = steps = largest / _STEP_RATIO ** np.arange(step_count)
        left, right = np.array([[line(-step), line(step)] for step in steps.tolist()]).T
        self.changes = np.stack([left, right])
        """The change in the function at each negative step and at each positive step."""
        self.resolution = self._measure_resolution(rounding_error)
        """The smallest change that the function can show. It is large if values are quantized."""
        self._noise_floor = rounding_error + self.resolution
        # The even part of a smooth function has no term of order 1, so that term is a kink.
        kinks = np.abs(_extrapolate((right + left) / steps, 1)) / 2
        self.central = self._select_estimate(_extrapolate((right - left) / (2 * steps), 2), kinks)
        self.left = self._select_estimate(_extrapolate(-left / steps, 1), 0 * steps[1:])
        self.right = self._select_estimate(_extrapolate(right / steps, 1), 0 * steps[1:])

    def find_closest(self, expected: float) -> Estimate:
        """Return the estimate that proves the derivative closest to `expected`.

        A kink close to the point spoils the central estimate, but only one of the one-sided ones.
        """
        estimates = self.central, self.left, self.right
        return min(estimates, key=lambda e: abs(e.value - expected) + e.error_bound)

    def bound_error(self, expected: float) -> float:
        """Return a bound on the distance from `expected` to a derivative or a subgradient."""
        closest = self.find_closest(expected)
        error = abs(closest.value - expected) + closest.error_bound
        if (expected - self.left.value) * (expected - self.right.value) < 0:
            return min(error, max(self.left.error_bound, self.right.error_bound))
        return error

    def bound_error_below(self, expected: float) -> float:
        """Return the part of the distance from `expected` that no error or kink can explain."""
        central, left, right = self.central, self.left, self.right
        central_distance = abs(central.value - expected) - SAFETY_FACTOR * central.error_bound
        # Beside one kink, noise may hide a second one, which moves the derivative about as far.
        error_bound = max(left.error_bound, right.error_bound)
        margin = SAFETY_FACTOR * error_bound + min(abs(left.value - right.value), 100 * error_bound)
        low, high = sorted([left.value, right.value])
        return max(central_distance, low - margin - expected, expected - high - margin, 0)

    def measure_variation(self, step: float) -> float:
        """Return the function's change over `step`, divided by `step`. It includes curvature.

        Growth faster than a fourth power is left out, since it says nothing about the point.
        """
        sizes = np.abs(self.changes).max(axis=0)
        usable = (self.steps <= step * _STEP_RATIO) & (sizes > 0)
        scaled = sizes[usable] * (step / self.steps[usable]) ** 4
        return float(scaled.min()) / step if usable.any() else 0.0

    def _select_estimate(self, values: Array, kinks: Array) -> Estimate:
        """Return the most accurate of `values`, which holds one estimate for each pair of steps."""
        steps = self.steps[2:]
        residuals = (np.abs(np.diff(values)) + kinks[1:]) * steps
        residuals[np.isnan(residuals)] = np.inf
        # Noise can look smooth at one step by chance, so take the worst of all smaller steps.
        noise = np.maximum.accumulate(residuals[::-1])[::-1]
        error_bounds = (noise + self._noise_floor) / steps
        usable = np.isfinite(error_bounds) & (steps >= self._min_step)
        usable[-_NOISE_STEP_COUNT:] = False
        if not usable.any():
            return Estimate(0, math.inf, float(steps[-1]))
        values, error_bounds, steps = values[1:][usable], error_bounds[usable], steps[usable]
        # A large step can jump over a feature, so it must agree with every smaller step.
        is_far = steps[:, None] > 100 * steps
        allowances = np.where(is_far, SAFETY_FACTOR, 1) * error_bounds
        conflicts = np.abs(values[:, None] - values) - allowances
        widened = np.maximum(error_bounds, np.triu(conflicts).max(axis=1))
        # Bounds overstate noise but can understate many small kinks, so prefer smaller steps.
        best = int((widened * np.sqrt(steps)).argmin())
        # A small step can miss a float32 term entirely. Precise larger steps then contradict it.
        is_precise = error_bounds[:best] < 1e-3 * np.abs(values[:best])
        contradictions = np.abs(values[:best] - values[best]) - SAFETY_FACTOR * error_bounds[:best]
        error_bound = contradictions[is_precise].max(initial=widened[best])
        return Estimate(float(values[best]), float(error_bound), float(steps[best]))

    def _measure_resolution(self, rounding_error: float) -> float:
        """Return the jump at the end of the flat interval around 0, or 0 if there is none."""
        sizes = np.where(np.isfinite(self.changes), np.abs(self.changes), 0)
        if not sizes.any() or self.changes[:, -1].all():
            return 0.0
        side, index = np.unravel_index(np.where(sizes > 0, sizes, np.inf).argmin(), sizes.shape)
        step = float(self.steps[index] * (2 * side - 1))
        return measure_jump(self._line, step, float(sizes[side, index]), rounding_error)


def measure_jump(line: Line, step: float, change: float, rounding_error: float) -> float:
    """Return the size of the first change between 0 and `step`, where the size is `change`.

    Bisection shrinks it to nothing at a kink, but not at a quantization step.
    """
    flat_step = 0.0
    for _ in range(50):
        if change <= 2 * rounding_error:
            break
        middle = (flat_step + step) / 2
        if middle_change := line(middle):
            change, step = min(change, abs(middle_change)), middle
        else:
            flat_step = middle
    return change


def _extrapolate(values: Array, order: int) -> Array:
    """Return the Richardson extrapolation of consecutive values with an error of this `order`."""
    extrapolated: Array = values[1:] + np.diff(values) / (_STEP_RATIO**order - 1)
    return extrapolated
