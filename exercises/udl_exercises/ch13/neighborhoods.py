"""The first half of notebook 13.3: all the nodes in the receptive field of node 16."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from udl_exercises.ch13.graphs import build_graph, renumber_nodes
from udl_exercises.ch13.node_sets import (
    LAYER_VARIABLES,
    N_NODES,
    Expansion,
    allow_inherited_error,
    find_candidates,
    probe_layers,
    read_node_set,
)
from udl_grader import Advice, Case, Cells, Exercise, Property, Rng, Trial, Worksheet, Wrong
from udl_solutions import Array
from udl_solutions.ch13 import neighborhoods as ref
from udl_solutions.ch13.neighborhoods import N_SAMPLE, OUTPUT_NODE

FIGURE_13_10 = build_graph(
    [3, 0, 1, 2, 3, 4, 5, 7, 3, 6, 7, 10, 6, 9, 1, 8, 9, 2, 0],
    [4, 7, 13, 12, 9, 11, 14, 15, 11, 16, 12, 17, 13, 18, 17, 16, 15, 19, 20, 17, 21, 22, 17],
    [9, 16, 19, 14],
    [10, 12],
    [18, 22],
    [20, 21],
)
SAMPLING_START_FRAGMENTS = ["input_layer_nodes", "n_sample ="]
"""The notebook assigns each layer's variable twice. These fragments are between the assignments."""

worksheet = Worksheet("13.3", "Neighborhood sampling", chapter="ch13")


def draw_graph_structure(*args: Any, **keywords: Any) -> None:
    """Do nothing, in place of the notebook's plotting function of this name.

    That function needs networkx, and an answer may call it inside a loop.
    """


def create_graph_case(A: Array) -> Case:
    """Return the case for the graph A, with the globals that the notebook defines."""
    return Case(A, globals={"n_sample": N_SAMPLE, "draw_graph_structure": draw_graph_structure})


def shuffle_nodes(rng: Rng, A: Array) -> Array:
    """Return A with its nodes renumbered at random, except node 16, which the task names."""
    other_nodes = np.delete(np.arange(N_NODES), OUTPUT_NODE)
    return renumber_nodes(A, np.insert(rng.permutation(other_nodes), OUTPUT_NODE, OUTPUT_NODE))


def build_ring(radius: int) -> Array:
    """Return a ring in which each node is connected to the `radius` nodes on each side."""
    offsets = np.subtract.outer(range(N_NODES), range(N_NODES)) % N_NODES
    return np.isin(np.minimum(offsets, offsets.T), range(1, radius + 1)).astype(int)


def add_layer_exercise(
    reference: Callable[[Array], Array], step_count: int, cells: Cells, hints: Sequence[str]
) -> Exercise:
    """Add and return the exercise for the layer that is `step_count` steps from node 16."""
    supplied = ["n_sample", "draw_graph_structure"]
    return Exercise(
        worksheet,
        reference,
        returns=LAYER_VARIABLES[step_count - 1],
        cells=cells,
        hints=hints,
        placeholder=0,
        supplied=supplied,
        probe=probe_layers if step_count > 1 else None,
    )


def count_walks(A: Array, step_count: int) -> Array:
    """Return the number of walks of length `step_count` from node 16 to each node."""
    return np.asarray(np.linalg.matrix_power(A, step_count)[:, [OUTPUT_NODE]])


def mask_nodes_within(A: Array, step_count: int) -> Array:
    """Return the mask of the nodes that are at most `step_count` steps from node 16."""
    return count_walks(A + np.eye(N_NODES), step_count) > 0


def generate_triangle_rich_cases(rng: Rng) -> Iterator[Case]:
    """Yield graphs like the notebook's, where walks of one length also reach all nearer nodes."""
    yield create_graph_case(FIGURE_13_10)
    for A in FIGURE_13_10, build_ring(2):
        yield create_graph_case(shuffle_nodes(rng, A))


def require_expected_nodes(exercise: Exercise, result: Any, A: Array) -> None:
    """Require that `result` selects the same nodes as the reference of `exercise`."""
    actual, expected = read_node_set(result), read_node_set(exercise.reference(A))
    if actual != expected:
        differences = {"missing": expected - actual, "unexpected": actual - expected}
        summary = " and ".join(
            f"{label} nodes {sorted(nodes)}" for label, nodes in differences.items() if nodes
        )
        raise Wrong(f"The layer has {summary}.")


def diagnose_node_sets(trial: Trial) -> str:
    """Return the name of the first mistake that selects the answer's nodes in every call, or "".

    An answer may mark its nodes with any nonzero values, so only the sets are compared. Different
    mistakes can give the same set on one graph, so a mistake must match on all graphs.
    """
    for mistake in trial.exercise.mistakes:
        if all(
            read_node_set(mistake(*call.case.args)) == read_node_set(call.value)
            for call in trial.calls
        ):
            return mistake.__name__
    return ""


def is_error_inherited(step_count: int, expansions: Sequence[Expansion]) -> bool:
    """Return whether each layer adds all the neighbors to a previous layer that is incorrect."""
    is_previous_incorrect = any(
        previous != read_node_set(mask_nodes_within(A, step_count - 1))
        for A, previous, _ in expansions
    )
    return (
        is_previous_incorrect
        and any(nodes - previous for _, previous, nodes in expansions)
        and all(
            set(np.flatnonzero(A[[*previous]].any(axis=0))) - {OUTPUT_NODE}
            <= nodes
            <= previous | find_candidates(A, previous | {OUTPUT_NODE})
            for A, previous, nodes in expansions
        )
    )


def add_full_layer_exercise(
    reference: Callable[[Array], Array], step_count: int, hints: Sequence[str]
) -> Exercise:
    """Add and return the exercise for all nodes within `step_count` steps of node 16."""
    exercise = add_layer_exercise(
        reference, step_count, Cells(before=SAMPLING_START_FRAGMENTS), hints
    )
    exercise.cases(generate_triangle_rich_cases)
    require_nodes = partial(require_expected_nodes, exercise)
    add_fallback = partial(
        allow_inherited_error,
        Property.kind,
        step_count=step_count,
        is_inherited=partial(is_error_inherited, step_count),
    )
    exercise.checks = [
        add_fallback(Property(require_nodes, raw=True, cause=diagnose_node_sets)),
        Advice(
            add_fallback(
                Property(require_nodes, lambda rng: [create_graph_case(build_ring(1))], raw=True)
            ),
            "On a graph without triangles, the code would omit nodes. A node is also an input to "
            "itself in the next layer, so each layer includes the nodes of the next layer.",
        ),
    ]

    @exercise.variant
    def return_walk_counts(A: Array) -> Array:
        return count_walks(A, step_count).ravel()

    @exercise.mistake
    def a_step_too_far(A: Array) -> Array:
        """These nodes extend one step too far from node 16. Each earlier layer adds one step."""
        return mask_nodes_within(A, step_count + 1)

    @exercise.mistake
    def same_for_any_graph(A: Array) -> Array:
        """These are the nodes for the notebook's graph, regardless of A. Compute them from A."""
        return mask_nodes_within(FIGURE_13_10, step_count)

    @exercise.mistake
    def around_node_15(A: Array) -> Array:
        """These are the nodes around node 15. The notebook numbers its nodes from 0."""
        return np.asarray(np.linalg.matrix_power(A + np.eye(N_NODES), step_count)[OUTPUT_NODE - 1])

    return exercise


def add_missing_node_mistakes(exercise: Exercise, step_count: int) -> None:
    """Add to `exercise` the mistakes that omit nodes from a layer more than one step away."""

    @exercise.mistake
    def a_step_short(A: Array) -> Array:
        """The layer ends one step too near to node 16. Each earlier layer adds the neighbors of the
        layer after it.
        """
        return mask_nodes_within(A, step_count - 1)

    @exercise.mistake
    def nearer_nodes_dropped(A: Array) -> Array:
        """The layer contains only its new nodes. Node 16 also depends on the nearer nodes."""
        return np.asarray(mask_nodes_within(A, step_count) & ~mask_nodes_within(A, step_count - 1))

    @exercise.mistake
    def reached_once_only(A: Array) -> Array:
        """Nodes that several walks reach are omitted. Test for count > 0, not count == 1."""
        return np.asarray(count_walks(A, step_count) == 1)


add_full_layer_exercise(
    ref.hidden_layer2_nodes, 1, ["A row or a column of A marks one node's neighbors."]
)
EXPANSION_HINTS = [
    "If x marks some nodes, A @ x is nonzero at all their neighbors.",
    "Start from the layer that you found last, and keep its nodes too.",
]
hidden_layer1 = add_full_layer_exercise(ref.hidden_layer1_nodes, 2, EXPANSION_HINTS)
input_layer = add_full_layer_exercise(ref.input_layer_nodes, 3, EXPANSION_HINTS)
add_missing_node_mistakes(hidden_layer1, 2)
add_missing_node_mistakes(input_layer, 3)


@input_layer.mistake
def from_nodes_reached_once(A: Array) -> Array:
    """The layer is expanded only from the nodes of hidden layer 1 that exactly one walk reaches. If
    that layer contains counts, test for count > 0, not count == 1.
    """
    return np.asarray(A @ (count_walks(A, 2) == 1))


@input_layer.mistake
def still_the_neighbours(A: Array) -> Array:
    """These are only node 16's own neighbors. On arrays, ** and * are elementwise."""
    return mask_nodes_within(A, 1)
