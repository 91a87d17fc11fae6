"""Notebook 16.3: contraction mappings."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.causes import match_mistake_within
from udl_grader import (
    Advice,
    Case,
    Check,
    Close,
    Exercise,
    Property,
    Rng,
    StaticText,
    Trial,
    Worksheet,
    Wrong,
    declare_kind,
    require,
)
from udl_solutions.ch16 import contraction as ref
from udl_solutions.ch16.contraction import Map

ATOL = 2e-2
"""The task states no tolerance, so an answer may stop when a step is smaller than 0.01."""
ITERATION_LIMIT = 2000

worksheet = Worksheet(
    "16.3",
    "Contraction mappings",
    chapter="ch16",
    not_graded="Printing the iterations, and predicting what they will do.",
)


class IterationLimitError(OverflowError):
    """The answer has iterated a divergent map more than ITERATION_LIMIT times."""


def create_rippled_line(offset: float, slope: float, ripple: float) -> Map:
    """Return a linear function plus a sinusoid of amplitude `ripple`."""
    return lambda z: offset + slope * z + ripple * np.sin(15 * z)


def draw_multistable_map(rng: Rng) -> tuple[Map, list[float]]:
    """Return a map with three attracting fixed points, and a start near each of the outer two."""
    middle, strength, frequency = rng.uniform(0.47, 0.53), rng.uniform(0.65, 0.8), 18
    starts = [middle + side * rng.uniform(0.40, 0.44) for side in (-1, 1)]
    return lambda z: z - strength * np.sin(frequency * (z - middle)) / frequency, starts


@declare_kind("is_one_number")
def check_result_is_not_path(trial: Trial) -> None:
    """Check that the result is not the list of all iterates.

    That list can have any length, so no single named mistake reproduces every such answer.
    """
    for call in trial.results():
        iterates = call.value.ravel().tolist() if isinstance(call.value, np.ndarray) else call.value
        match iterates:
            case [float(), float(), *_, float(last)]:
                if abs(last - trial.replay(trial.exercise.reference, call)) < ATOL:
                    raise Wrong(
                        f"The result has {len(iterates)} entries, expected a single number.",
                        mistake="whole_path",
                        why=StaticText(
                            "You return the z of every iteration. Only the last is the solution."
                        ),
                    )


CONVERGENCE_CHECKS: list[Check] = [
    check_result_is_not_path,
    Close(atol=ATOL, squeeze=True, cause=match_mistake_within(ATOL)),
]


def increment_z(z: float) -> float:
    """Return z + 1. This map has no fixed point, and z counts the iterations."""
    if np.max(z) > ITERATION_LIMIT:
        raise IterationLimitError(f"f was applied more than {ITERATION_LIMIT} times")
    return z + 1


def generate_divergent_cases(rng: Rng) -> list[Case]:
    return [Case(increment_z, 0.0)]


@declare_kind("gives_up")
def check_termination(trial: Trial) -> None:
    """Check that the answer stops on a map without a fixed point. It may return or raise."""
    fault = None
    with trial.checkpoint():
        try:
            list(trial.results(generate_divergent_cases))
        except Wrong:
            fault = trial.current and trial.current.outcome.fault
    # In a sandbox, the exception type of a callback is reported in the message and not in `kind`.
    if fault and IterationLimitError.__name__ in f"{fault.kind}: {fault.message}":
        raise Wrong(
            f"With f(z) = z + 1, the function is still running after {ITERATION_LIMIT} iterations.",
            mistake="no_limit",
            why=StaticText(
                "The loop stops only when z converges, which may never happen. Stop after 20 "
                "iterations."
            ),
        )


def require_twenty_iterations(z: float, *_: Any) -> None:
    """Require that z, which counts the iterations, is within 1 of MAX_ITERATIONS."""
    require(
        abs(z - ref.MAX_ITERATIONS) <= 1,
        f"The iteration count is {z}, expected {ref.MAX_ITERATIONS}.",
    )


fixed_point = Exercise(
    worksheet,
    ref.fixed_point_iteration,
    equation="16.20",
    placeholder=0.5,
    checks=[
        *CONVERGENCE_CHECKS,
        check_termination,
        Advice(
            Property(require_twenty_iterations, generate_divergent_cases, squeeze=True),
            "When z does not converge, the task asks for the z after 20 iterations.",
        ),
    ],
    hints=[
        "The output of one iteration is the input of the next.",
        "Keep one variable z, which starts at z0, and replace it with f(z) in a loop.",
    ],
)


@fixed_point.cases
def generate_contraction_cases(rng: Rng) -> Iterator[Case]:
    yield Case(create_rippled_line(0.3, 0.5, 0.02), 0.2)
    yield Case(create_rippled_line(0.7, -0.6, 0.03), 0.9)
    f, starts = draw_multistable_map(rng)
    yield from (Case(f, z0) for z0 in starts)


@fixed_point.mistake
def one_step(f: Map, z0: float) -> float:
    """The result is f(z0), a single step. Each iteration must start from the previous result."""
    return f(z0)


@fixed_point.mistake
def start_ignored(f: Map, z0: float) -> float:
    """The search starts at 0.5, regardless of z0. With several fixed points, the start matters."""
    return ref.fixed_point_iteration(f, 0.5)


@fixed_point.mistake
def steps_added_up(f: Map, z0: float) -> float:
    """You add f(z) to z. The new z is f(z) itself."""
    return ref.fixed_point_iteration(lambda z: z + f(z), z0)


def generate_multiple_solution_cases(rng: Rng) -> list[Case]:
    y, (update_z, starts) = rng.uniform(0.3, 0.7), draw_multistable_map(rng)
    return [Case(lambda z: y - update_z(z), y, z0) for z0 in starts]


residual = Exercise(
    worksheet,
    ref.fixed_point_iteration_z_plus_f,
    equation="16.21",
    placeholder=1,
    checks=[
        *CONVERGENCE_CHECKS,
        Advice(
            Close(generate_multiple_solution_cases, atol=ATOL, squeeze=True),
            "Start from z0. It determines which z is found, if f is not a contraction everywhere.",
        ),
    ],
    hints=[
        "Rearrange y = z + f(z) so that z is alone on one side.",
        "The other side is a contraction too, and its fixed point is the z that you want.",
    ],
)


@residual.cases
def generate_layer_cases(rng: Rng) -> Iterator[Case]:
    yield Case(create_rippled_line(-0.3, 0.5, 0.02), 0.8, 0.2)
    yield Case(create_rippled_line(0.1, rng.uniform(-0.3, -0.1), 0.01), rng.uniform(0.3, 0.6), 0.9)
    yield Case(
        create_rippled_line(-0.1, rng.uniform(0.25, 0.35), 0.005), rng.uniform(0.3, 0.6), 0.0
    )


@residual.mistake
def f_added(f: Map, y: float, z0: float) -> float:
    """Your z satisfies y = z - f(z). Check the sign of f when you move it to the other side."""
    return ref.fixed_point_iteration(lambda z: y + f(z), z0)


@residual.mistake
def sides_swapped(f: Map, y: float, z0: float) -> float:
    """Your z satisfies z = f(z) - y. Rearranging y = z + f(z) gives the opposite signs."""
    return ref.fixed_point_iteration(lambda z: f(z) - y, z0)


@residual.mistake
def layer_iterated(f: Map, y: float, z0: float) -> float:
    """You apply the layer z + f(z) repeatedly, which ignores y. Rearrange y = z + f(z) so that z is
    alone on one side, and iterate the other side.
    """
    return ref.fixed_point_iteration(lambda z: z + f(z), z0)


@residual.mistake
def fixed_point_of_f(f: Map, y: float, z0: float) -> float:
    """This is the fixed point of f itself, regardless of y. The required z satisfies y = z +
    f(z).
    """
    return ref.fixed_point_iteration(f, z0)


@residual.mistake
def one_step_back(f: Map, y: float, z0: float) -> float:
    """The result is that of a single step. Each iteration must start from the previous z."""
    return y - f(z0)


@residual.mistake
def output_returned(f: Map, y: float, z0: float) -> float:
    """The result is y, the layer's output. Return the z that the layer maps to y."""
    return y
