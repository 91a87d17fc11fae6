"""The two number systems for cutting polytopes: floats with error bounds, and exact integers.

A vertex has homogeneous coordinates, and is a ray if the last one is zero. A plane is the
coefficients of an affine function of those coordinates. Axis 1 of every array holds a value and
its error bound. Vertices have shape (n, 2, d + 1), and a layer's planes (n, 2, d + 1, units).
"""

import math
from typing import Any

import numpy as np

from udl_grader.regions.network import Array, Network

_EPSILON = 2.0**-52
"""Twice the relative error of one operation."""
_BOUND_MARGIN = 2.0**-30
"""Far more than the relative error in computing a bound, which is a sum of positive terms."""
_UNDERFLOW_MARGIN = 2.0**-500
"""Far more than the absolute error of an underflow."""


class FloatArithmetic:
    """Float64 values with error bounds. An overflow gives NaN, which makes a sign uncertain.

    The bound of a plane also covers the rounding of a dot product with it.
    """

    is_exact = False

    def __init__(self, network: Network) -> None:
        self._layers = []
        for layer, precision in zip(network.layers, network.precisions, strict=True):
            # The error of a sum of n products is below n * _EPSILON times the sum of their sizes.
            relative_error = (layer.shape[1] + network.input_count + 4) * _EPSILON
            if network.zero_bits:
                relative_error += 2.0 ** (1 - network.zero_bits)
            sizes = np.abs(layer)
            error_bound = sizes * relative_error
            if network.rounds_parameters:
                largest = sizes.max(axis=1, keepdims=True)
                scales = np.minimum(largest, sizes * 2.0**precision.cancellation_bits)
                error_bound += scales * 2.0**-precision.rounding_bits
            error_bound *= 1 + _BOUND_MARGIN
            max_sizes = sizes * (1 + _BOUND_MARGIN) + error_bound
            bias = np.array([[layer[:, -1]], [error_bound[:, -1] + _UNDERFLOW_MARGIN]])
            self._layers.append((layer[:, :-1], max_sizes[:, :-1], error_bound[:, :-1], bias))

    def estimate_entry_cost(self, layer_index: int) -> float:
        """Return the work for one entry of an array operation."""
        return 2

    def estimate_product_cost(self, layer_index: int) -> float:
        """Return the work for one term of a matrix product."""
        return 0.1

    def convert_vertices(self, integers: Array) -> Array:
        """Return float vertices, scaled so the last coordinate (for a ray, the largest) is 1."""
        scales = np.where(integers[:, -1] > 0, integers[:, -1], np.abs(integers).max(axis=1))
        try:
            values = (integers / scales[:, None]).astype(float)
        except OverflowError:
            values = np.full(integers.shape, np.nan)
        return np.stack([values, np.abs(values) * _EPSILON + _UNDERFLOW_MARGIN], axis=1)

    def create_identity(self, polytope_count: int, dimension: int) -> Array:
        """Return the planes of the inputs themselves, for each polytope."""
        planes = np.zeros((polytope_count, 2, dimension + 1, dimension))
        planes[:, 0, :-1] = np.eye(dimension)
        return planes

    def apply_layer(self, planes: Array, layer_index: int) -> Array:
        """Return the planes of a layer's units, given the `planes` of its inputs."""
        weights, max_sizes, weight_errors, bias = self._layers[layer_index]
        values, error_bounds = planes[:, 0], planes[:, 1]
        result = np.empty((*planes.shape[:-1], len(weights)))
        result[:, 0] = _apply_weights(values, weights)
        inherited_error = _apply_weights(error_bounds, max_sizes)
        np.add(inherited_error, _apply_weights(np.abs(values), weight_errors), out=result[:, 1])
        result[:, :, -1:] += bias
        result[:, 1, :-1] += _UNDERFLOW_MARGIN
        return result

    def compute_error_bound(self, vertices: Array, planes: Array) -> Any:
        """Return the largest error in the computed value of each plane at its vertex."""
        sizes, vertex_errors = np.abs(vertices[:, 0]), vertices[:, 1]
        bound = _dot_rows(vertex_errors, np.abs(planes[:, 0]))
        bound += _dot_rows(sizes + vertex_errors, planes[:, 1])
        return bound * (1 + _BOUND_MARGIN) + _UNDERFLOW_MARGIN

    def intersect_edges(self, a: Array, b: Array, planes: Array, at_a: Array, at_b: Array) -> Array:
        """Return the points where the edges from `a` to `b` meet `planes`.

        `at_a` and `at_b` hold the plane's value and error bound at each end. The computed point
        is off the true edge by some e, and off the true plane g by a residual r. With s the edge's
        direction scaled so that g.s = 1, its error is (I - s g')e + s r. Bounding that matrix entry
        by entry keeps the error along the edge from accumulating.
        """
        g, g_bound = planes[:, 0], planes[:, 1]
        rise = at_b[:, :1] - at_a[:, :1]
        t, edge = -at_a[:, :1] / rise, b[:, 0] - a[:, 0]
        point = a[:, 0] + t * edge
        size, edge_rounding = np.abs(point), np.abs(edge) * (2 * _EPSILON)
        e_bound = (1 - t) * a[:, 1] + t * b[:, 1] + edge_rounding + size * _EPSILON
        s = edge / rise
        rise_bound = at_a[:, 1:] + at_b[:, 1:] + np.abs(rise) * _EPSILON
        min_rise = np.abs(rise) - rise_bound
        min_rise[min_rise < rise_bound] = np.nan
        max_s = (np.abs(edge) + a[:, 1] + b[:, 1] + edge_rounding) / min_rise
        residual = np.abs(_dot_rows(point, g)) + _dot_rows(size, g_bound) + _UNDERFLOW_MARGIN
        plane_error = (_dot_rows(e_bound, np.abs(g) + g_bound) + residual) * (1 + _BOUND_MARGIN)
        diagonal = s * g
        diagonal_factor = np.abs(1 - diagonal) - np.abs(diagonal) + _BOUND_MARGIN
        error_bound = diagonal_factor * e_bound + max_s * plane_error[:, None] + _UNDERFLOW_MARGIN
        return np.stack([point, error_bound], axis=1)


class IntegerArithmetic:
    """Exact values. For the tolerant reading, the bound of a plane is the size of its terms."""

    is_exact = True

    def __init__(self, network: Network) -> None:
        self._network = network
        self._component_count = 2 if network.zero_bits else 1
        """The length of axis 1: the value, and for the tolerant reading the size of its terms."""
        self._weight_bits: list[int] = []

    def estimate_entry_cost(self, layer_index: int) -> float:
        """Return the work for one entry of an array operation, which grows with the bit length."""
        bits = self._count_total_bits(layer_index)
        return self._component_count * (25 + bits / 10 + bits**2 / 20_000)

    def estimate_product_cost(self, layer_index: int) -> float:
        """Return the work for one term of a matrix product."""
        bits = self._count_total_bits(layer_index)
        layer_bits = self._weight_bits[layer_index]
        return self._component_count * (25 + bits / 30 + bits * layer_bits / 1000)

    def _count_total_bits(self, layer_index: int) -> int:
        """Return the sum of the bit lengths of the largest weights, up to this layer."""
        for index in range(len(self._weight_bits), layer_index + 1):
            weights = self._network.get_integer_layer(index)[:, :-1]
            self._weight_bits.append(int(np.abs(weights).max(initial=1)).bit_length())
        return sum(self._weight_bits[: layer_index + 1])

    def convert_vertices(self, integers: Array) -> Array:
        """Return integer vertices with the axis that holds the value."""
        return integers[:, None]

    def create_identity(self, polytope_count: int, dimension: int) -> Array:
        """Return the planes of the inputs themselves, for each polytope."""
        planes = np.zeros((polytope_count, self._component_count, dimension + 1, dimension), object)
        planes[:, :, :-1] = np.eye(dimension, dtype=int)
        return planes

    def apply_layer(self, planes: Array, layer_index: int) -> Array:
        """Return the planes of a layer's units, given the `planes` of its inputs."""
        layer = self._network.get_integer_layer(layer_index)
        result = np.empty((*planes.shape[:-1], len(layer)), object)
        for component, numbers in enumerate([layer, np.abs(layer)][: self._component_count]):
            result[:, component] = _apply_weights(planes[:, component], numbers[:, :-1])
            result[:, component, -1] += numbers[:, -1]
        return result

    def compute_error_bound(self, vertices: Array, planes: Array) -> Any:
        """Return the largest value of each plane at its vertex that is read as zero."""
        if not self._network.zero_bits:
            return np.zeros(planes[:, 0, 0].shape, object)
        return _dot_rows(np.abs(vertices[:, 0]), planes[:, 1]) >> self._network.zero_bits

    def intersect_edges(self, a: Array, b: Array, planes: Array, at_a: Array, at_b: Array) -> Array:
        """Return the points, in lowest terms, where the edges from `a` to `b` meet `planes`."""
        point = np.abs(at_b[:, :1]) * a[:, 0] + np.abs(at_a[:, :1]) * b[:, 0]
        divisors = np.maximum(np.gcd.reduce(point, axis=1, keepdims=True), 1)
        return self.convert_vertices(point // divisors)

    def compare_planes(self, first: Array, second: Array) -> Any:
        """Return, for each pair of rows, whether all their planes are equal."""
        zero_bits = self._network.zero_bits
        tolerance = (first[:, 1] + second[:, 1]) >> zero_bits if zero_bits else 0
        return (np.abs(first[:, 0] - second[:, 0]) <= tolerance).all(axis=(1, 2))


Arithmetic = FloatArithmetic | IntegerArithmetic


def evaluate_planes(vertices: Array, planes: Array) -> Any:
    """Return the value of each row's planes at that row's vertex."""
    return _dot_rows(vertices[:, 0], planes[:, 0])


def compute_next_planes(
    network: Network, arithmetic: Arithmetic, layer_index: int, planes: Array, patterns: Array
) -> Array:
    """Return the planes of the next layer on each polytope, given the `planes` of this layer."""
    term_count = planes.size * len(network.layers[layer_index + 1])
    network.budget.spend_work(term_count * arithmetic.estimate_product_cost(layer_index + 1))
    is_active = patterns[:, None, None, network.get_unit_slice(layer_index)]
    return arithmetic.apply_layer(np.where(is_active, planes, 0), layer_index + 1)


def _dot_rows(a: Array, b: Array) -> Any:
    """Return the dot product of each row of `a` with the same row of `b`."""
    return np.einsum("nj,nj...->n...", a, b)


def _apply_weights(planes: Array, weights: Array) -> Array:
    """Return `planes @ weights.T`, computed as a single matrix product."""
    product: Array = planes.reshape(math.prod(planes.shape[:-1]), planes.shape[-1]) @ weights.T
    return product.reshape(*planes.shape[:-1], len(weights))
