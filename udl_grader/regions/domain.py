"""The initial polytopes that cover the domain, in integers."""

import math
from typing import NamedTuple

import numpy as np

from udl_grader.regions.network import Array, Network
from udl_grader.regions.polytopes import UNDECIDED, Polytopes, pack_bits


class Domain(NamedTuple):
    """The polytopes from which cutting starts."""

    polytopes: Polytopes
    applied_units: list[int]
    """The first-layer units that have cut already. Their states in polytope i are the bits of i."""
    inputs: list[int]
    """The inputs that the coordinates of the vertices stand for."""


def build_domain(network: Network) -> Domain:
    """Return the initial polytopes for the network's box, or for the whole space."""
    return _build_whole_space(network) if network.box is None else _build_box(network)


def _list_bit_patterns(bit_count: int) -> Array:
    """Return every row of `bit_count` booleans, in numerical order."""
    return (np.arange(2**bit_count)[:, None] >> np.arange(bit_count) & 1).astype(bool)


def _build_box(network: Network) -> Domain:
    """Return the box as one polytope."""
    input_count, unit_count = network.input_count, network.unit_offsets[-1]
    network.budget.check_capacity(1, 2**input_count * (input_count * 200 + unit_count))
    (bounds, denominator), is_high = network.compute_integer_box(), _list_bit_patterns(input_count)
    vertices = np.full((len(is_high), input_count + 1), denominator, object)
    vertices[:, :-1] = np.where(is_high, bounds[:, 1], bounds[:, 0])
    incidences = np.hstack([np.zeros((len(is_high), unit_count), bool), is_high, ~is_high])
    patterns = np.full((1, unit_count), UNDECIDED, np.int8)
    polytopes = Polytopes(patterns, np.array([len(is_high)]), vertices, pack_bits(incidences))
    return Domain(polytopes, [], list(range(input_count)))


def _build_whole_space(network: Network) -> Domain:
    """Return the cones into which linearly independent planes of the first layer cut the space.

    The space itself has no vertices, but the cones do. The network is constant along the directions
    that those planes leave free, so those inputs are dropped.
    """
    unit_count = network.unit_offsets[-1]
    rows, columns = _find_pivots(network) if unit_count else ([], [])
    rank, states = len(rows), _list_bit_patterns(len(rows))
    cone_count = len(states)
    network.budget.check_capacity(cone_count, cone_count * (rank + 1) * (rank * 24 + unit_count))
    network.select_inputs(columns)
    planes = network.get_integer_layer(0)[rows].tolist()
    generators = np.array(_compute_inverse_columns([*planes, [0] * rank + [1]]), object)
    signs = np.hstack([np.where(states, 1, -1), np.ones((cone_count, 1), int)])
    vertices = (signs[:, :, None] * generators).reshape(-1, rank + 1)
    # Each generator lies on every plane but its own. The last plane is the face at infinity.
    is_incident = np.zeros((rank + 1, unit_count + 1), bool)
    is_incident[:, [*rows, unit_count]] = ~np.eye(rank + 1, dtype=bool)
    incidences = np.tile(pack_bits(is_incident), (cone_count, 1))
    patterns = np.full((cone_count, unit_count), UNDECIDED, np.int8)
    patterns[:, rows] = states
    polytopes = Polytopes(patterns, np.full(cone_count, rank + 1), vertices, incidences)
    return Domain(polytopes, rows, columns)


def _find_pivots(network: Network) -> tuple[list[int], list[int]]:
    """Return the rows and columns of a largest invertible submatrix of the first weights."""
    matrix = network.get_integer_layer(0)[:, :-1]
    term_sizes, rows, columns = np.abs(matrix), list[int](), list[int]()
    while True:
        network.budget.check_capacity(2 ** len(rows))
        network.budget.spend_work(matrix.size * 500 * (1 + len(rows)))
        if network.zero_bits:
            matrix = np.where(np.abs(matrix) > term_sizes >> network.zero_bits, matrix, 0)
        row, column = divmod(int(np.abs(matrix).argmax()), matrix.shape[1])
        if not (pivot := matrix[row, column]):
            return rows, columns
        rows.append(row)
        columns.append(column)
        term_sizes = term_sizes * abs(pivot) + np.abs(matrix[:, [column]]) * term_sizes[row]
        matrix = matrix * pivot - matrix[:, [column]] * matrix[row]
        divisor = max(math.gcd(*matrix.flat), 1)
        matrix, term_sizes = matrix // divisor, term_sizes // divisor


def _compute_inverse_columns(matrix: list[list[int]]) -> list[list[int]]:
    """Return the columns of the inverse of `matrix`, each up to a positive factor.

    This is Bareiss elimination, in which every division is exact. No pivot is zero, because the
    rows are in the order that `_find_pivots` gives.
    """
    size, divisor = len(matrix), 1
    rows = [[*row, *(int(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for k in range(size):
        pivot_row, pivot = rows[k], rows[k][k]
        rows = [
            row
            if row is pivot_row
            else [(pivot * x - row[k] * y) // divisor for x, y in zip(row, pivot_row, strict=True)]
            for row in rows
        ]
        divisor = pivot
    return [[row[size + j] * (1 if divisor > 0 else -1) for row in rows] for j in range(size)]
