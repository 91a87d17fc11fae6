"""Exercises for notebook 8.4: distances and volumes in high-dimensional spaces."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.fallback_check import CloseWithFallback
from udl_grader import Advice, Case, Close, Exercise, Rng, Worksheet, declare_kind
from udl_solutions import Array
from udl_solutions.ch08 import dimensions as ref

worksheet = Worksheet("8.4", "High-dimensional spaces", chapter="ch8")


def generate_notebook_size_cases(rng: Rng) -> Iterator[Case]:
    """Yield the notebook's number of points, 1000, which an answer may hard-code."""
    yield Case(rng.normal(size=(3, 1000)), globals={"n_data": 1000})


distance_check = CloseWithFallback(
    generate_notebook_size_cases,
    "The function works only for 1000 points. Take their number from x.shape[1].",
    errors=["IndexError", "ValueError", "AssertionError"],
    rtol=1e-5,
)
distance_ratio = Exercise(
    worksheet,
    ref.distance_ratio,
    placeholder=1,
    checks=[declare_kind("close")(distance_check)],
    hints=["Point i is x[:, i], and there are x.shape[1] of them.", "Visit each pair i < j."],
)


@distance_ratio.cases
def generate_point_cases(rng: Rng) -> Iterator[Case]:
    """Yield sets of points, with one point in each column.

    The closest and farthest pairs include the first point in one case and the last point in
    another, which exposes a loop that skips a point.
    """
    fixed_points = np.array([[0.0, 3.0, 0.0, 6.0], [0.0, 4.0, 2.0, 8.0]])
    random_point_sets = (rng.normal(size=shape) for shape in [(2, 25), (100, 12), (30, 7)])
    for x in fixed_points, fixed_points[:, [1, 3, 2, 0]], *random_point_sets:
        # Every point set in the notebook has n_data points, so an answer may read that global.
        yield Case(x, globals={"n_data": x.shape[1]})


@distance_ratio.mistake
def rows_as_points(x: Array) -> float:
    """You measure distances between the rows of x. The points are its columns."""
    return ref.distance_ratio(x.T)


@distance_ratio.mistake
def root_left_out(x: Array) -> float:
    """You compare squared distances. The square root is missing."""
    return ref.distance_ratio(x) ** 2


@distance_ratio.mistake
def neighbours_only(x: Array) -> Any:
    """You measure only the distance from each point to the next. Include every pair of points."""
    distances = np.linalg.norm(np.diff(x), axis=0)
    return distances.max() / distances.min()


@distance_ratio.mistake
def own_distance_included(x: Array) -> float:
    """The smallest distance is zero, because each point is also paired with itself."""
    return math.inf


@distance_ratio.mistake
def minimum_starts_at_one(x: Array) -> Any:
    """The search for the smallest distance starts from the stub's 1.0, but every distance may be
    larger than that.
    """
    max_distance = np.linalg.norm(x[:, :, None] - x[:, None, :], axis=0).max()
    return max(max_distance, ref.distance_ratio(x))


volume = Exercise(
    worksheet,
    ref.volume_of_hypersphere,
    equation="8.8",
    placeholder=1,
    checks=[Close(rtol=1e-5)],
    hints=["The formula uses the radius.", "In two dimensions it should give pi * r**2."],
)


@volume.cases
def generate_sphere_cases(rng: Rng) -> Iterator[Case]:
    yield from (Case(1.0, 2), Case(2.0, 3), Case(1.0, 1))
    # The reference may replace the next exercise's helper, at up to 3 times these dimensions.
    for dimensions in 4, 7, 10, 50:
        yield Case(rng.uniform(0.5, 3), dimensions)


@volume.mistake
def diameter_as_radius(diameter: float, dimensions: int) -> float:
    """You use the diameter where the formula has the radius."""
    return ref.volume_of_hypersphere(2 * diameter, dimensions)


@volume.mistake
def power_of_pi_not_halved(diameter: float, dimensions: int) -> float:
    """You raise pi to the number of dimensions. The exponent should be half of that number."""
    return ref.volume_of_hypersphere(diameter * math.sqrt(math.pi), dimensions)


@volume.mistake
def gamma_as_factorial(diameter: float, dimensions: int) -> float:
    """The argument of the gamma function lacks its + 1."""
    return ref.volume_of_hypersphere(diameter, dimensions) * dimensions / 2


shell = Exercise(
    worksheet,
    ref.get_prop_of_volume_in_outer_1_percent,
    equation="8.8",
    placeholder=1,
    checks=[
        Close(rtol=1e-5),
        Advice(
            Close(lambda rng: [Case(300)], rtol=1e-5),
            "In 300 dimensions the volumes are outside the floating-point range. Their ratio has "
            "a simple form that avoids them.",
        ),
    ],
    hints=[
        "The shell is the whole sphere minus a sphere with 0.99 of its radius.",
        "The volume is proportional to the radius to the power of the dimension, so the constants "
        "cancel.",
    ],
)
shell.cases(lambda rng: map(Case, [1, 2, 10, *rng.integers([11, 60], [60, 150]).tolist()]))


@shell.mistake
def inner_share(dimension: int) -> float:
    """You return the proportion inside the smaller sphere. The shell is the remainder."""
    return 0.99**dimension


@shell.mistake
def whole_over_inner(dimension: int) -> float:
    """You divide the whole volume by the inner one. Compare the volume of the shell with the whole
    volume.
    """
    return 0.99**-dimension


@shell.mistake
def shell_over_inner(dimension: int) -> float:
    """You divide the shell's volume by the inner volume. Divide by the whole volume."""
    return 0.99**-dimension - 1


@shell.mistake
def percentage(dimension: int) -> float:
    """You return a percentage. A proportion lies between 0 and 1."""
    return 100 * ref.get_prop_of_volume_in_outer_1_percent(dimension)
