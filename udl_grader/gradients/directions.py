"""Derivatives of the objective along directions within one parameter array."""

import math

import numpy as np

from udl_grader.gradients.derivatives import Estimate, Line, StepSweep, estimate_at_step
from udl_grader.gradients.objective import Objective, compute_norm
from udl_grader.gradients.trees import SINGLE_EPSILON, Array, Path

_DISTANT_STEP = 1e6
"""The largest relative step with which to look for any change in a flat function."""


class ArrayProbe:
    """Moves the entries `indices` of one flattened array by multiples of `direction`."""

    def __init__(self, objective: Objective, path: Path, rng: np.random.Generator) -> None:
        self.objective, self._path, self._rng = objective, path, rng
        self.values = objective.point[path].ravel()
        self.scale = compute_rms(self.values) or 1.0
        self.sweep_count = 0

    def draw_direction(self, size: int) -> Array:
        """Return a random direction. No entry is near zero, so none can hide an error."""
        values = self._rng.uniform(-0.5, 0.5, size)
        direction: Array = values + np.copysign(0.5, values)
        return direction

    def estimate_derivative(self, indices: Array, direction: Array, step: float) -> Estimate:
        """Return the derivative from four calls at `step`."""
        line = self._create_line(indices, direction)
        return estimate_at_step(line, step, self.objective.rounding_error)

    def sweep_steps(self, indices: Array, direction: Array) -> StepSweep:
        """Return the derivatives from steps of all sizes.

        The function may vary on the scale of these entries, of the whole array, or of 1.
        """
        self.sweep_count += 1
        scale = max(compute_rms(self.values[indices]) or self.scale, 1e-30 * self.scale, 1e-290)
        largest = min(max(scale, self.scale, 1), 1e30 * scale)
        smallest = max(1e-9 * min(scale, self.scale, 1), 1e-15 * scale)
        # The function may round its argument to the dtype of `at`.
        min_step = 8 * min(self.objective.parameter_epsilon, SINGLE_EPSILON) * scale
        line, rounding_error = self._create_line(indices, direction), self.objective.rounding_error
        sweep = StepSweep(line, largest, smallest, min_step, rounding_error)
        if sweep.changes.any():
            return sweep
        # The function is flat here, or it is quantized more coarsely than any of these steps.
        distant = self.sweep_distant_steps(indices, direction)
        is_flat = not (np.abs(distant.changes) > 0).any()
        resolution = self.objective.resolution if is_flat else distant.resolution
        return StepSweep(lambda _: 0.0, largest, smallest, min_step, rounding_error + resolution)

    def sweep_distant_steps(self, indices: Array, direction: Array) -> StepSweep:
        """Return the changes over steps that are far larger than the parameters."""
        line, scale = self._create_line(indices, direction), min(max(self.scale, 1), 1e290)
        return StepSweep(line, _DISTANT_STEP * scale, scale / 100, 0, self.objective.rounding_error)

    def _create_line(self, indices: Array, direction: Array) -> Line:
        """Return the change in the objective as a function of the step."""
        point, offset = self.objective.point, np.zeros_like(self.values)
        offset[indices] = direction

        def measure_change(step: float) -> float:
            moved = (self.values + step * offset).reshape(point[self._path].shape)
            return self.objective.measure_change({**point, self._path: moved})

        return measure_change


def compute_rms(values: Array) -> float:
    """Return the root mean square of `values`."""
    return compute_norm(values) / math.sqrt(values.size)
