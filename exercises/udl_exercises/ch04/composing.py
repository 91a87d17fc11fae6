"""Exercises of notebook 4.1: composing two shallow networks."""

from collections.abc import Iterator

import numpy as np

from udl_exercises.ch04.typed_values import allow_typed_values
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Cells, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch03.notebooks import ReLU, shallow_1_1_3
from udl_solutions.ch04 import notebooks as ref

worksheet = Worksheet(
    "4.1",
    "Composing networks",
    chapter="ch4",
    not_graded="The sketches of each composition, and the counts of regions in deeper ones.",
)

NET_1 = (1.0, -2.0, -3.0, 9.3, 0.0, -1.0, 0.0, 1.0, -0.67, 1.0)
NET_2 = (0.5, -1.0, -1.5, 2.0, -0.6, -1.0, 0.2, 1.0, -0.5, 1.0)
NOTEBOOK_CASE = Case(np.arange(-1, 1, 0.001), *NET_1, *NET_2)


def perturb_parameters(rng: Rng, *parameters: float) -> list[float]:
    """Return `parameters` with small random offsets added.

    The results are distinct and nonzero, and every hidden unit is still active for some input.
    """
    return list((parameters + draw_coefficients(rng, len(parameters)) / 10).tolist())


composition = Exercise(
    worksheet,
    ref.net12_out,
    equation="4.4",
    returns="net12_out",
    placeholder=0,
    checks=[allow_typed_values(lambda cases: Close(cases, squeeze=True), NOTEBOOK_CASE)],
    cells=Cells(before="n2_phi_1*-1"),
    hints=[
        "A network's input can be any array of numbers, such as another network's output.",
        "Evaluate the second network as usual, but on the first network's output instead of x.",
    ],
)


@composition.cases
def generate_composition_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([-1.0, -0.4, 0.1, 0.6, 0.9]), *NET_1, *NET_2)
    for _ in range(2):
        yield Case(np.linspace(-1, 1, 41), *perturb_parameters(rng, *NET_1, *NET_2))


@composition.mistake
def order_reversed(x: Array, *params: float) -> Array:
    """You feed the second network into the first. The n1_ network is applied first."""
    return ref.net12_out(x, *params[10:], *params[:10])


@composition.mistake
def first_network_skipped(x: Array, *params: float) -> Array:
    """You evaluate the second network on x. Its input should be the first network's output."""
    return shallow_1_1_3(x, ReLU, *params[10:])[0]


@composition.mistake
def first_network_twice(x: Array, *params: float) -> Array:
    """You feed the first network into itself. The second stage has the n2_ parameters."""
    return ref.net12_out(x, *params[:10], *params[:10])
