"""The caller's function as a scalar function of float64 arrays."""

import contextlib
import math
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from udl_grader.gradients.derivatives import measure_jump
from udl_grader.gradients.trees import (
    SINGLE_EPSILON,
    Array,
    Arrays,
    Path,
    flatten_tree,
    get_epsilon,
    map_leaves,
)
from udl_grader.tensors import convert_tensors, is_tensor

_REPEAT_TOLERANCE = 100
"""The difference between two calls, in rounding errors, that a parallel sum may cause."""


class Objective:
    """Measures how the function changes around one point.

    Every call receives new copies of the parameters, so the function may modify its argument.
    """

    def __init__(self, function: Callable[[Any], Any], at: Any, upstream: Any) -> None:
        self._function = function
        self.template = map_leaves(lambda _, leaf: _detach_leaf(leaf), at)
        """The structure and leaf types of `at`, before `function` can change them."""
        self.point, self.parameter_epsilon = flatten_tree(at, at, "at")
        self._has_tensors = self._has_changed = False
        self._uses_double = True
        try:
            output = self._call(function, self.point)
        except (RuntimeError, TypeError, ValueError, AssertionError):
            if not self._has_tensors:
                raise
            self._uses_double = False  # The function accepts only the dtypes of `at`.
            output = self._call(function, self.point)
        self.output = _to_array(output)
        if upstream is None and self.output.size != 1:
            raise ValueError(
                f"function returns shape {self.output.shape}, expected a single number. "
                "Pass `upstream`, or sum the result."
            )
        self._upstream = np.ones(1) if upstream is None else _to_array(upstream).ravel()
        if self._upstream.size != self.output.size:
            raise ValueError(
                f"upstream has {self._upstream.size} entries, expected {self.output.size}: "
                "one for each entry that function returns."
            )
        self.epsilon = max(get_epsilon(output), self._detect_epsilon())
        """The machine epsilon of the function's result."""
        self.rounding_error = self.epsilon * compute_norm(self._upstream * self.output.ravel())
        """The least error to assume in a value of the function."""

    def build_argument(self, point: Arrays, keep_dtype: bool = False) -> Any:
        """Return copies of the arrays of `point`, with the structure and leaf types of `at`."""

        def convert_leaf(path: Path, leaf: Any) -> Any:
            if not is_tensor(leaf):
                return point[path].copy() if hasattr(leaf, "__len__") else float(point[path])
            self._has_tensors, torch = True, sys.modules["torch"]
            keeps_dtype = leaf.is_floating_point() and (keep_dtype or not self._uses_double)
            dtype = leaf.dtype if keeps_dtype else torch.float64
            tensor = torch.tensor(point[path], dtype=dtype, device=leaf.device)
            return tensor.requires_grad_(leaf.requires_grad)

        return map_leaves(convert_leaf, self.template)

    def measure_change(self, point: Arrays) -> float:
        """Return the value at `point` minus the value at `self.point`, or NaN if undefined."""
        try:
            output = _to_array(self._call(self._function, point))
        except (ValueError, ArithmeticError, AssertionError, RuntimeError):
            return math.nan  # A step may leave the function's domain.
        change = float(self._upstream @ (output - self.output).ravel())
        self._has_changed |= change != 0
        return change

    def is_repeatable(self, call_count: int) -> bool:
        """Return whether `call_count` more calls at `self.point` all give the first value."""
        tolerance = _REPEAT_TOLERANCE * min(self.epsilon, SINGLE_EPSILON) / self.epsilon
        return all(
            abs(self.measure_change(self.point)) <= tolerance * self.rounding_error
            for _ in range(call_count)
        )

    def restore_state(self) -> None:
        """Call the function with the values and dtypes of `at`, if those include tensors.

        A function that loads its argument into a model would otherwise leave it in float64.
        """
        if self._has_tensors:
            with contextlib.suppress(RuntimeError):
                self._function(self.build_argument(self.point, keep_dtype=True))

    def matches_reference(self, reference: Callable[[Any], Any], rtol: float) -> bool:
        """Return whether `reference` gives the function's output at `self.point`."""
        actual = self.output.squeeze()
        expected = _to_array(self._call(reference, self.point)).squeeze()
        tolerance = max(rtol, 4 * self.epsilon) * np.abs(expected).max()
        return actual.shape == expected.shape and bool((abs(actual - expected) <= tolerance).all())

    @property
    def is_constant(self) -> bool:
        """Whether the function has had the same value at every point so far, and far away."""
        return not (self._has_changed or self.distant_change)

    @property
    def distant_change(self) -> float:
        """A typical change when all parameters move far. It is 0 if none was found."""
        return self._distant_sample[1]

    @cached_property
    def resolution(self) -> float:
        """The smallest change that the function can show when all parameters move."""
        target, change = self._distant_sample

        def measure_change(step: float) -> float:
            moved = {path: x + step * (target[path] - x) for path, x in self.point.items()}
            return self.measure_change(moved)

        return measure_jump(measure_change, 1.0, change, self.rounding_error)

    @cached_property
    def _distant_sample(self) -> tuple[Arrays, float]:
        """A distant point with a different value, and the size of the difference."""
        rng = np.random.default_rng(0)
        for distance in [1, 3, 30] * 12:
            point = perturb_point(self.point, distance, rng, min_scale=1)
            if (change := self.measure_change(point)) and math.isfinite(change):
                return point, abs(change)
        return self.point, 0.0

    def _call(self, function: Callable[[Any], Any], point: Arrays) -> Any:
        """Return the result of `function` at `point`, computed in float64 where possible."""
        argument = self.build_argument(point)
        if not (self._has_tensors and self._uses_double):
            return function(argument)
        from udl_grader.gradients.torch_promotion import PromoteToDouble

        with PromoteToDouble():
            return function(argument)

    def _detect_epsilon(self) -> float:
        """Return the epsilon of float32 if the results are float32 values in a wider type.

        `loss.item()` and `float(loss)` give such results. Otherwise the result is 0.
        """
        rng = np.random.default_rng(0)
        if self.output.size != 1 or self.output.astype("f4") != self.output:
            return 0.0
        value, scale = self.output.item(), self._upstream[0]
        points = (perturb_point(self.point, 0.01, rng) for _ in range(3))
        values = np.array([value + self.measure_change(point) / scale for point in points])
        is_single = (values.astype("f4") == values).all() and (values != value).any()
        return SINGLE_EPSILON if is_single else 0.0


def perturb_point(
    point: Arrays, distance: float, rng: np.random.Generator, min_scale: float = 0
) -> Arrays:
    """Return `point` plus normal noise of `distance` times the largest entry of each array."""
    return {
        path: x + distance * (np.abs(x).max(initial=min_scale) or 1) * rng.normal(size=x.shape)
        for path, x in point.items()
    }


def compute_norm(values: Array) -> float:
    """Return the Euclidean norm of `values`, without overflow or underflow in the squares."""
    largest = float(np.abs(values).max(initial=0))
    return largest * float(np.linalg.norm(values / largest)) if 0 < largest < math.inf else largest


def _detach_leaf(leaf: Any) -> Any:
    """Return a separate tensor object with the same dtype and `requires_grad`, or a non-tensor."""
    return leaf.detach().requires_grad_(leaf.requires_grad) if is_tensor(leaf) else leaf


def _to_array(value: Any) -> Array:
    """Return a float64 copy of a number, an array or a tensor."""
    return np.array(convert_tensors(value), float)
