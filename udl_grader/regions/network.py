"""Validation of a network's parameters, and their conversion to exact rational numbers."""

import math
from collections.abc import Sequence, Sized
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from udl_grader.regions.budget import Budget
from udl_grader.regions.residues import find_residues
from udl_grader.tensors import convert_tensors

Array = NDArray[Any]
Reading = Literal["meant", "stored", "tolerant"]
Ratio = tuple[int, int]
"""A numerator and a positive denominator."""


class Precision(NamedTuple):
    """The rule for rounding floats of one dtype to fractions."""

    max_denominator: int
    rounding_bits: int
    """A number moves by at most `2 ** -rounding_bits` of the largest number in its unit."""
    cancellation_bits: int
    """That largest number counts as at most `2 ** cancellation_bits` times the number itself.

    This allows for the bits lost in `1.001 - 1`, and leaves a small number its own precision.
    """


_FLOAT64, _FLOAT32 = Precision(10**6, 48, 10), Precision(256, 21, 3)
_ZERO_BITS = 44
"""The tolerant reading takes `2 ** -_ZERO_BITS` as zero. A wider tolerance loses real regions."""


class Network:
    """A validated network, with its domain, its reading and the budget for counting it."""

    def __init__(
        self,
        weights: Sequence[ArrayLike],
        biases: Sequence[ArrayLike],
        domain: ArrayLike | None,
        reading: Reading,
        budget: Budget,
    ) -> None:
        if reading not in ("meant", "stored", "tolerant"):
            raise ValueError(f"reading is {reading!r}, expected 'meant', 'stored' or 'tolerant'.")
        for name, value in ("weights", weights), ("biases", biases):
            if not isinstance(value, Sized):
                raise ValueError(f"{name} is a {type(value).__name__}, expected a list of arrays.")
        if len(weights) != len(biases) or not len(weights):
            raise ValueError(
                f"weights has {len(weights)} matrices and biases has {len(biases)} vectors, "
                "expected the same number of each, and at least one."
            )
        self.rounds_parameters, self.budget = reading != "stored", budget
        self.layers: list[Array] = []
        """For each layer, one row for each unit: its weights, then its bias."""
        self.precisions: list[Precision] = []
        for weight, bias in zip(weights, biases, strict=True):
            self._add_layer(weight, bias)
        self.input_count = self.layers[0].shape[1] - 1
        self.box = None if domain is None else _parse_box(domain, self.input_count)
        self.unit_offsets: list[int] = np.cumsum([0, *map(len, self.layers[:-1])]).tolist()
        """The index of each layer's first unit among all hidden units, then their total count."""
        self.zero_bits = _ZERO_BITS if reading == "tolerant" else 0
        self.is_rounded = False
        """Whether any number has been replaced by a fraction that differs from it."""
        self._integer_layers: list[Array] = []
        self._denominator = 1
        if self.rounds_parameters:
            self._remove_residues()

    def get_unit_slice(self, layer_index: int) -> slice:
        """Return the range of a hidden layer's units among all hidden units."""
        return slice(*self.unit_offsets[layer_index : layer_index + 2])

    def get_integer_layer(self, layer_index: int) -> Array:
        """Return a layer in integers, which gives a positive multiple of its pre-activations."""
        for index in range(len(self._integer_layers), layer_index + 1):
            layer, precision = self.layers[index], self.precisions[index]
            self.budget.spend_work(layer.size * 10_000)
            rows = [self._convert_to_ratios(row, precision) for row in layer.tolist()]
            integers, denominator = _clear_denominators(rows)
            integers[:, -1] *= self._denominator
            self._integer_layers.append(integers)
            self._denominator *= denominator
        return self._integer_layers[layer_index]

    def compute_integer_box(self) -> tuple[Array, int]:
        """Return the bounds of the domain as integers, and their common denominator."""
        assert self.box is not None
        rows = []
        for bounds in self.box.tolist():
            low, high = (self._convert_to_ratios([bound], _FLOAT64)[0] for bound in bounds)
            rows.append([low, high] if low != high else [b.as_integer_ratio() for b in bounds])
        return _clear_denominators(rows)

    def select_inputs(self, columns: list[int]) -> None:
        """Remove all inputs but `columns` from the first layer."""
        self._integer_layers[0] = self.get_integer_layer(0)[:, [*columns, -1]]
        self.layers[0] = self.layers[0][:, [*columns, -1]]

    def _convert_to_ratios(self, numbers: list[float], precision: Precision) -> list[Ratio]:
        """Return the numbers of one unit as fractions, rounded as the reading requires."""
        ratios, largest = [number.as_integer_ratio() for number in numbers], max(map(abs, numbers))
        max_denominator, rounding_bits, cancellation_bits = precision
        for index, (numerator, denominator) in enumerate(ratios):
            if self.rounds_parameters and denominator > max_denominator:
                p, q = find_nearest_fraction(numerator, denominator, max_denominator)
                scale = min(largest, abs(numbers[index]) * 2.0**cancellation_bits)
                scale_numerator, scale_denominator = scale.as_integer_ratio()
                distance = abs(numerator * q - p * denominator) * scale_denominator
                if distance << rounding_bits <= scale_numerator * denominator * q:
                    ratios[index], self.is_rounded = (p, q), True
        return ratios

    def _remove_residues(self) -> None:
        """Set to zero the parameters that are only rounding error."""
        bits = [precision.rounding_bits for precision in self.precisions]
        masks = find_residues(self.layers, bits, self.box)
        for layer, mask in zip(self.layers, masks, strict=True):
            layer[mask] = 0
            self.is_rounded |= bool(mask.any())

    def _add_layer(self, weight: ArrayLike, bias: ArrayLike) -> None:
        """Validate the next layer's parameters and append them to `layers`."""
        index = len(self.layers)
        W, b = _parse_array(weight, f"weights[{index}]"), _parse_array(bias, f"biases[{index}]")
        if W.ndim != 2 or not W.size:
            raise ValueError(f"weights[{index}] has shape {W.shape}, expected a matrix (out, in).")
        if index and W.shape[1] != len(self.layers[-1]):
            raise ValueError(
                f"weights[{index}] has {W.shape[1]} columns, expected {len(self.layers[-1])}: "
                "one for each unit of the previous layer."
            )
        if b.shape not in ((len(W),), (len(W), 1)) and not b.size == len(W) == 1:
            raise ValueError(f"biases[{index}] has shape {b.shape}, expected ({len(W)},).")
        self.budget.spend_work(W.size * 20 + 50_000)
        self.layers.append(np.column_stack([W, b.ravel()]).astype(float))
        self.precisions.append(_FLOAT32 if np.float32 in (W.dtype, b.dtype) else _FLOAT64)


def find_nearest_fraction(numerator: int, denominator: int, max_denominator: int) -> Ratio:
    """Return the result of `Fraction.limit_denominator`, at a third of its cost.

    `denominator` must exceed `max_denominator`. Each p / q is a continued-fraction convergent.
    """
    p0, q0, p1, q1, n, d = 0, 1, 1, 0, numerator, denominator
    while (q2 := q0 + (quotient := n // d) * q1) <= max_denominator:
        p0, q0, p1, q1, n, d = p1, q1, p0 + quotient * p1, q2, d, n - quotient * d
    multiple = (max_denominator - q0) // q1
    p2, q2 = p0 + multiple * p1, q0 + multiple * q1
    return (p1, q1) if 2 * d * q2 <= denominator else (p2, q2)


def _clear_denominators(rows: list[list[Ratio]]) -> tuple[Array, int]:
    """Return the numerators of `rows` over their common denominator, and that denominator."""
    denominator = math.lcm(*{q for row in rows for _, q in row})
    return np.array([[p * (denominator // q) for p, q in row] for row in rows], object), denominator


def _parse_array(values: ArrayLike, name: str) -> Array:
    """Return `values` as a finite float32 or float64 array, or raise `ValueError` about `name`."""
    try:
        array = np.asarray(convert_tensors(values))
        if array.dtype.kind not in "biufO":
            raise TypeError
        array = array if array.dtype == np.float32 else array.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} is not a rectangular array of floats.") from None
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinity, expected finite numbers.")
    return array


def _parse_box(domain: ArrayLike, input_count: int) -> Array:
    """Return `domain` with one row (low, high) for each input, or raise `ValueError`."""
    box = np.atleast_2d(_parse_array(domain, "domain (None is the whole space)")).astype(float)
    if box.shape != (input_count, 2):
        raise ValueError(
            f"domain has shape {box.shape}, expected ({input_count}, 2): "
            "one (low, high) for each input."
        )
    if (box[:, 0] >= box[:, 1]).any():
        raise ValueError(f"domain {box.tolist()} is empty. Each low must be less than its high.")
    return box
