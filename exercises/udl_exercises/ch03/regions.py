"""Challenges: shallow networks with the maximum or minimum number of linear regions."""

from collections.abc import Iterator

import numpy as np

from udl_exercises.shared.regions import add_dead_unit_mistake
from udl_grader import Case, CountedNetwork, Exercise, RegionCount, Rng, Worksheet, Wrong, require
from udl_solutions.ch03 import regions as ref
from udl_solutions.ch03.notebooks import number_regions

worksheet = Worksheet("3.regions", "Region challenges", chapter="ch3")

GENERAL_POSITION_HINT = (
    "No two boundaries may be parallel, and as few as possible may meet at any one point."
)


def require_nonzero_weights(network: CountedNetwork) -> None:
    for weight, bias in zip(network.weights, network.biases, strict=True):
        # A weight that is negligible relative to the others in its row counts as zero.
        max_magnitude = np.abs(np.column_stack([weight, bias])).max(axis=1, keepdims=True)
        require((np.abs(weight) > 1e-12 * max_magnitude).all(), "A weight is zero or nearly zero.")


def require_zero_biases(network: CountedNetwork) -> None:
    require(not network.biases[0].any(), "The biases of the hidden units must be zero.")


def require_minimal_width(network: CountedNetwork) -> None:
    """Fail, with partial credit, if a network with fewer units could have 100 regions."""
    unit_count, region_count = len(network.biases[0]), network.regions.linear
    if number_regions(2, unit_count - 1) >= 100:
        message = (
            f"The network has {region_count} linear regions from {unit_count} hidden units, "
            "but fewer units are enough for 100 regions."
        )
        raise Wrong(message, credit=min(region_count - 1, 99) / 99 * 14 / unit_count)


Exercise(
    worksheet,
    ref.four_regions,
    equation="3.1",
    checks=[RegionCount([1, 3, 1], [0, 2], at_least=4)],
    hints=[
        "Each unit makes one joint, where its pre-activation is zero.",
        "The joints must be distinct and strictly between 0 and 2, and each unit needs a weight.",
    ],
)
Exercise(
    worksheet,
    ref.one_region,
    equation="3.1",
    checks=[RegionCount([1, 3, 1], at_most=1, also=require_nonzero_weights)],
    hints=[
        "Every unit has a joint, but the slope of the sum must not change at any of them.",
        "Changes of slope can cancel if the joints are at the same position.",
    ],
)
Exercise(
    worksheet,
    ref.seven_regions,
    equation="3.9",
    checks=[RegionCount([2, 3, 1], at_least=7)],
    hints=["Each unit defines one line in the plane.", GENERAL_POSITION_HINT],
)
Exercise(
    worksheet,
    ref.sixteen_regions,
    equation="3.11",
    checks=[RegionCount([2, 5, 1], at_least=16)],
    hints=[GENERAL_POSITION_HINT, "Try tangents to a curve."],
)
Exercise(
    worksheet,
    ref.eight_regions,
    equation="3.11",
    checks=[RegionCount([3, 3, 1], at_least=8)],
    hints=[
        "Each unit defines one plane. "
        "For eight regions, each plane must split every existing region in two.",
        "Figure 3.10 shows the simplest choice.",
    ],
)
Exercise(
    worksheet,
    ref.regions_without_biases,
    equation="3.11",
    checks=[RegionCount([3, 4, 1], at_least=14, also=require_zero_biases)],
    hints=[
        "With no biases, every plane passes through the origin.",
        "No three of the planes should share a line.",
    ],
)
Exercise(
    worksheet,
    ref.hundred_regions,
    equation="3.11",
    checks=[RegionCount([2, None, 1], at_least=100, also=require_minimal_width)],
    hints=[
        "Zaslavsky's formula, from notebook 3.3, gives the number of units needed.",
        GENERAL_POSITION_HINT,
    ],
)

orthants = Exercise(
    worksheet,
    ref.orthant_network,
    equation="3.11",
    checks=[RegionCount(lambda D: [D, D, 1], at_least=lambda D: 2**D)],
    hints=[
        "Every pattern of active and inactive units must occur somewhere.",
        "Give each unit its own input.",
    ],
)
orthants.cases(lambda rng: [Case(2), Case(int(rng.integers(4, 8)))])

zaslavsky = Exercise(
    worksheet,
    ref.zaslavsky_network,
    equation="3.11",
    checks=[RegionCount(lambda D_i, D: [D_i, D, 1], at_least=number_regions)],
    hints=[GENERAL_POSITION_HINT, "Random values almost never give such special cases."],
)


@zaslavsky.cases
def generate_size_cases(rng: Rng) -> Iterator[Case]:
    yield from (Case(1, 3), Case(2, 4), Case(4, 3))
    yield Case(3, int(rng.integers(5, 9)))


for exercise in worksheet.exercises:
    add_dead_unit_mistake(exercise)
