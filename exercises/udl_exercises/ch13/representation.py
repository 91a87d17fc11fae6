"""Notebook 13.1, whose answers are only printed."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from udl_exercises.ch13.graphs import FIGURE_13_4, draw_graph
from udl_exercises.ch13.printed_numbers import (
    Numbers,
    has_scalar,
    has_vector,
    remove_printed_powers,
)
from udl_grader import (
    Case,
    Cells,
    Check,
    Exercise,
    Rng,
    Trial,
    Worksheet,
    Wrong,
    array,
    declare_kind,
)
from udl_solutions import Array
from udl_solutions.ch13 import representation as ref
from udl_solutions.ch13 import walks

worksheet = Worksheet(
    "13.1",
    "Graph representation",
    chapter="ch13",
    not_graded="The question on complexity is answered in prose.",
)

NODE_0 = np.eye(8, 1, dtype=int)
PLOT_FRAGMENT = "draw_graph_structure(A)"
DISTANCE_FRAGMENT = "Minimum"
VECTOR_FRAGMENT = "x = np.array([[1]"
MAX_REQUIRED_DISTANCE = 4
"""The distance in the notebook's graph, which is the only graph that a search must reach across."""


class Output(NamedTuple):
    """The graph of one call, and the numbers that the answer printed for it."""

    A: Array
    numbers: list[float]


Matcher = Callable[[Sequence[Output], Sequence[Numbers]], bool]
"""Returns whether each output states the expected values for its graph."""


def generate_graph_cases(rng: Rng) -> Iterator[Case]:
    """Yield the notebook's graph, then one graph for each distance between nodes 0 and 6."""
    yield Case(FIGURE_13_4)
    yield Case(1 - np.eye(8, dtype=int))
    for expected_distance in range(1, MAX_REQUIRED_DISTANCE + 1):
        while True:
            A = np.maximum(draw_graph(rng, 8), draw_graph(rng, 8) * (expected_distance < 3))
            if ref.distance_from_0_to_6(A) == expected_distance:
                break
        yield Case(A)


def matches_scalar(outputs: Sequence[Output], expected: Sequence[Numbers]) -> bool:
    """Return whether each output has its one expected value, with any labels around it."""
    shortest_walk_counts = [
        walks.count_walks_between(A, 0, 6, ref.distance_from_0_to_6(A)) for A, _ in outputs
    ]
    candidates = [[remove_printed_powers(numbers, A, row_count=1) for A, numbers in outputs]]
    if len({len(numbers) for _, numbers in outputs}) > 1:
        # The steps of a search can equal a row of a power of A by coincidence.
        candidates.append([numbers for _, numbers in outputs])
    values = [value for (value,) in expected]
    return any(has_scalar(numbers, values, [shortest_walk_counts]) for numbers in candidates)


def matches_counts(outputs: Sequence[Output], expected: Sequence[Numbers]) -> bool:
    """Return whether each output has its expected count for each node.

    The task asks for "every other node", so node 0 may be omitted. So may the nodes without walks.
    """
    remainders = [remove_printed_powers(numbers, A, row_count=len(A)) for A, numbers in outputs]
    return any(
        has_vector(remainders, counts)
        or has_vector(remainders, [[count for count in values if count] for values in counts])
        for counts in (expected, [values[1:] for values in expected])
    )


def check_printed_answer(matches_values: Matcher, trial: Trial) -> None:
    """Check that the printed numbers state the result of the reference or of a variant."""
    exercise, calls = trial.exercise, list(trial.results())
    # A count is never negative, so a minus sign is a dash between a label and its value.
    outputs = [
        Output(call.case.args[0], np.abs(array(call.value, [None])).tolist())
        for call in trial.results()
    ]

    def compute_values(function: Callable[..., Any]) -> list[list[float]]:
        return [np.ravel(trial.replay(function, call)).tolist() for call in calls]

    def matches_function(function: Callable[..., Any]) -> bool:
        return matches_values(outputs, compute_values(function))

    if any(map(matches_function, (exercise.reference, *trial.variants))):
        return
    mistake = next(filter(matches_function, exercise.mistakes), None)
    expected = compute_values(exercise.reference)
    # Report a graph for which the output does not end with the answer, if there is one.
    index = next(
        (n for n, values in enumerate(expected) if outputs[n].numbers[-len(values) :] != values), 0
    )
    trial.current = calls[index]
    raise Wrong(
        f"The output has {format_numbers(outputs[index].numbers)}, expected "
        f"{format_numbers(expected[index])} as its final result.",
        mistake=mistake.__name__ if mistake else "",
    )


def format_numbers(numbers: Numbers) -> str:
    """Return `numbers` as text for a message, or their count if there are too many to show."""
    if len(numbers) > 24:
        return f"{len(numbers)} numbers"
    return " ".join(f"{number:g}" for number in numbers) or "no number"


def create_printed_answer_check(matches_values: Matcher) -> Check:
    """Return the check for an exercise whose output `matches_values` compares."""
    return declare_kind("ends_with_the_answer")(partial(check_printed_answer, matches_values))


walk_count = Exercise(
    worksheet,
    ref.walks_from_3_to_7,
    generate_graph_cases,
    cells=Cells(PLOT_FRAGMENT, DISTANCE_FRAGMENT, printed=True),
    checks=[create_printed_answer_check(matches_scalar)],
    placeholder=lambda A: [],
    hints=[
        "Entry [m, n] of A @ A counts the two-step walks from m to n.",
        "Each further product with A adds one step.",
    ],
)


@walk_count.mistake
def entries_raised(A: Array) -> Any:
    """This shows only whether the nodes are neighbors. On arrays, ** and * are elementwise."""
    return A[3, 7]


@walk_count.mistake
def counted_from_one(A: Array) -> int:
    """This is the count for nodes 2 and 6. The notebook numbers its nodes from 0."""
    return walks.count_walks_between(A, 2, 6, 3)


distance = Exercise(
    worksheet,
    ref.distance_from_0_to_6,
    generate_graph_cases,
    cells=Cells(PLOT_FRAGMENT, VECTOR_FRAGMENT, printed=True),
    checks=[create_printed_answer_check(matches_scalar)],
    placeholder=lambda A: [],
    hints=[
        "Try longer and longer walks.",
        "Stop at the first length with a walk from node 0 to node 6.",
    ],
)


@distance.mistake
def nodes_counted(A: Array) -> int:
    """The distance is too large by 1, as if the nodes of the path were counted. Count the edges."""
    return ref.distance_from_0_to_6(A) + 1


walks_from_node = Exercise(
    worksheet,
    ref.walks_from_node_0,
    lambda rng: (Case(*case.args, NODE_0) for case in generate_graph_cases(rng)),
    cells=Cells(VECTOR_FRAGMENT, printed=True),
    checks=[create_printed_answer_check(matches_counts)],
    placeholder=0,
    hints=["A @ x marks the nodes one step from the start.", "Each product with A adds a step."],
)


@walks_from_node.variant
def count_simple_paths(A: Array, x: Array) -> Array:
    counts = np.zeros(8, int)
    for a, b, c in itertools.permutations(range(1, 8), 3):
        counts[c] += A[0, a] * A[a, b] * A[b, c]
    return counts


@walks_from_node.mistake
def one_step(A: Array, x: Array) -> Any:
    """This marks the neighbors of node 0. On arrays, ** and * are elementwise."""
    return A @ x
