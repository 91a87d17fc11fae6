"""Challenges: deep networks that multiply their regions by folding."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.regions import add_dead_unit_mistake
from udl_grader import Case, CountedNetwork, Exercise, RegionCount, Rng, Worksheet, require
from udl_solutions import Array
from udl_solutions.ch04 import regions as ref

worksheet = Worksheet("4.regions", "Region challenges", chapter="ch4")

FOLDING_HINT = (
    "Each time that a layer's output goes from 0 to 1 or back, the next layer's function repeats."
)
MERGING_HINT = "To feed one network into another, merge the two adjacent linear layers."
FIRST_SLOPE_HINT = (
    "Only a unit that is active to the left of its joint can give the first piece a slope."
)


def require_full_range_pieces(network: CountedNetwork) -> None:
    """Require the output of every linear piece to go from 0 to 1, or from 1 to 0."""
    for piece in network.regions.pieces:
        left, right = piece.corners[:, 0]
        start, end = piece.offset[0] + piece.slope[0, 0] * piece.corners[:, 0]
        require(
            np.allclose(sorted([start, end]), [0, 1], atol=0.05),
            f"From x = {left:.4g} to {right:.4g} the output goes from {start:.4g} to {end:.4g}, "
            "expected from 0 to 1 or from 1 to 0.",
        )


def require_parameter_limit(network: CountedNetwork, n_parameters: int) -> None:
    """Require at least two hidden layers, and at most `n_parameters` parameters."""
    require(len(network.weights) > 2, "The network has one hidden layer, expected at least two.")
    parameter_count = sum(part.size for part in network.weights + network.biases)
    require(
        parameter_count <= n_parameters,
        f"The network has {parameter_count} parameters, expected at most {n_parameters}.",
    )


def compute_region_target(n_parameters: int) -> int:
    """Return one more than the most regions of a shallow network with `n_parameters`.

    D hidden units have 3D + 1 parameters, and make at most D + 1 regions.
    """
    return (n_parameters - 1) // 3 + 2


for unit_count, zigzag in (3, ref.zigzag_of_three), (4, ref.zigzag_of_four):
    Exercise(
        worksheet,
        zigzag,
        equation="3.6",
        checks=[
            RegionCount(
                [1, unit_count, 1], [0, 1], at_least=unit_count + 1, also=require_full_range_pieces
            )
        ],
        hints=["The pieces need not be equally wide.", FIRST_SLOPE_HINT],
    )
Exercise(
    worksheet,
    ref.two_layers_of_three,
    equation="4.5",
    checks=[RegionCount([1, 3, 3, 1], [0, 1], at_least=16)],
    hints=[FOLDING_HINT, MERGING_HINT],
)
Exercise(
    worksheet,
    ref.three_layers_of_three,
    equation="4.5",
    checks=[RegionCount([1, 3, 3, 3, 1], [0, 1], at_least=64)],
    hints=[FOLDING_HINT, MERGING_HINT],
)
Exercise(
    worksheet,
    ref.two_layers_of_two,
    equation="4.17",
    checks=[RegionCount([1, 2, 2, 1], at_least=7)],
    hints=[
        "Each unit of the second layer must switch twice.",
        "A region where both are inactive has slope zero.",
    ],
)

folding = Exercise(
    worksheet,
    ref.folding_network,
    equation="4.17",
    hints=[FOLDING_HINT, FIRST_SLOPE_HINT, MERGING_HINT],
    checks=[RegionCount(lambda D, K: [1, *[D] * K, 1], [0, 1], at_least=lambda D, K: (D + 1) ** K)],
)


@folding.cases
def generate_size_cases(rng: Rng) -> Iterator[Case]:
    yield from (Case(3, 1), Case(4, 2), Case(5, 4))
    yield Case(int(rng.integers(6, 10)), int(rng.integers(2, 4)))


Exercise(
    worksheet,
    ref.folded_square,
    equation="4.17",
    checks=[RegionCount([2, 6, 6, 1], [(0, 1), (0, 1)], at_least=352)],
    hints=[
        "Fold each input with three units. How many copies of the square does that make?",
        "Six lines can divide a square into 22 regions. "
        "A fold adds regions only where the slope is not zero.",
    ],
)

depth_efficiency = Exercise(
    worksheet,
    ref.deep_beats_shallow,
    equation="4.17",
    checks=[RegionCount([1, ..., 1], at_least=compute_region_target, also=require_parameter_limit)],
    hints=["A shallow network needs three parameters for each region.", FOLDING_HINT],
)
depth_efficiency.cases(lambda rng: [Case(22), Case(int(rng.integers(23, 60))), Case(60)])

for exercise in worksheet.exercises:
    add_dead_unit_mistake(exercise)

region_counter = Exercise(
    worksheet,
    ref.count_linear_regions,
    equation="4.15",
    banned=["udl_grader.regions"],
    hints=[
        "Keep a sorted list of joints. Between two joints, each pre-activation is a straight line.",
        "Sampling misses narrow regions. "
        "Solve for each zero crossing, optionally with exact fractions.",
    ],
)


region_counter.equivalent(
    "z >= 0", because="a unit that is zero between two knots has no slope there"
)


def split_parameters(*layers: list[list[int]]) -> tuple[list[Array], list[Array]]:
    """Return (weights, biases) from `layers` whose rows hold a unit's weights and then its bias."""
    arrays = [np.array(layer, float) for layer in layers]
    return [array[:, :-1].copy() for array in arrays], [array[:, -1].copy() for array in arrays]


@region_counter.cases
def generate_network_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*split_parameters([[1, -1], [2, -3]], [[1, 1, 0]]), 0.0, 2.0)
    yield Case(*split_parameters([[1, -1], [2, -2], [1, -2], [1, -5]], [[1, 1, 1, 1, 0]]), 0.0, 2.0)
    yield Case(*split_parameters([[1, 0], [-1, 0], [0, 1]], [[1, -1, 3, 0]]), -1.0, 1.0)
    yield Case(*split_parameters([[1, 0], [2, -1], [1, -1]], [[1, -1, 1, 0]]), -2.0, 3.0)
    yield Case(*split_parameters([[1000, -1], [1001, -1]], [[1, 1, 0]]), -1.0, 2.0)
    for widths in [1, 3, 3, 1], [1, 4, 3, 1], [1, 5, 4, 1], [1, 3, 3, 3, 1]:
        shapes = zip(widths[1:], np.add(widths[:-1], 1), strict=True)
        yield Case(
            *split_parameters(*(rng.integers(-3, 4, shape).tolist() for shape in shapes)), -4.0, 4.0
        )
    tent_layer = [[2, -4, 0], [2, -4, -1]]
    yield Case(*split_parameters([[2, 0], [2, -1]], tent_layer, tent_layer, [[1, -2, 0]]), 0.0, 1.0)


@region_counter.mistake
def activation_regions(weights: list[Array], biases: list[Array], low: float, high: float) -> Any:
    """You count every joint. Where the slope is the same on both sides, there is one region."""
    return len(ref.find_knots(weights, biases, low, high)) - 1


@region_counter.mistake
def joints_for_regions(*args: Any) -> int:
    """Your result is always 1 too small: you count the joints, and there is one more region than
    joints."""
    return ref.count_linear_regions(*args) - 1
