"""The second half of notebook 13.3: a sample of the receptive field of node 16.

Each layer is checked separately: it passes if some samples of the previous layers could produce it.
The array of the previous layer is used only to excuse an error in it, because an answer may modify
that array in place.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from udl_exercises.ch13.graphs import build_graph
from udl_exercises.ch13.neighborhoods import (
    SAMPLING_START_FRAGMENTS,
    add_layer_exercise,
    build_ring,
    create_graph_case,
    mask_nodes_within,
    shuffle_nodes,
)
from udl_exercises.ch13.neighborhoods import worksheet as worksheet
from udl_exercises.ch13.node_sets import (
    N_NODES,
    Expansion,
    allow_inherited_error,
    find_candidates,
    read_node_set,
)
from udl_grader import Case, Cells, Exercise, Rng, Trial, require
from udl_solutions import Array
from udl_solutions.ch13 import neighborhoods as ref
from udl_solutions.ch13.neighborhoods import N_SAMPLE, OUTPUT_NODE

CASES_PER_GRAPH = 30


def build_star(branch_count: int) -> Array:
    """Return a graph of `branch_count` paths of almost equal length that start at node 16."""
    branches = np.array_split(np.delete(np.arange(N_NODES), OUTPUT_NODE), branch_count)
    return build_graph(*([OUTPUT_NODE, *branch.tolist()] for branch in branches))


STAR_OF_PATHS = build_star(6)


def generate_graph_cases(rng: Rng) -> Iterator[Case]:
    """Yield a different graph for each sample, so that samples differ even with a fixed seed.

    The star of paths and the sparse rings expose a node that is sampled from too far away. The
    smaller stars and the dense rings vary the number of candidates, which changes a seeded sample.
    Every graph always has enough candidates.
    """
    yield create_graph_case(STAR_OF_PATHS)
    dense_rings = [build_ring(radius) for radius in range(4, 12)]
    smaller_stars = [build_star(branch_count) for branch_count in (3, 4, 5)]
    for A in [STAR_OF_PATHS, build_ring(3)] * CASES_PER_GRAPH + smaller_stars + dense_rings:
        yield create_graph_case(shuffle_nodes(rng, A))


def generate_possible_layers(nodes: set[int], A: Array, step_count: int) -> Iterator[set[int]]:
    """Yield each layer, including node 16, that `step_count` samples from `nodes` could produce."""
    if not step_count:
        yield {OUTPUT_NODE}
        return
    for layer in generate_possible_layers(nodes, A, step_count - 1):
        yield from map(
            layer.union, itertools.combinations(find_candidates(A, layer) & nodes, N_SAMPLE)
        )


def is_selected_in_order(nodes: set[int], A: Array, step_count: int, is_descending: bool) -> bool:
    """Return whether the newest of `nodes` could be the first candidates in index order."""
    return any(
        nodes - layer == set(sorted(find_candidates(A, sources), reverse=is_descending)[:N_SAMPLE])
        for layer in generate_possible_layers(nodes, A, step_count - 1)
        for sources in (layer, layer - {OUTPUT_NODE})
    )


def diagnose_sample_sizes(sizes: set[int], expected_size: int) -> str:
    """Return the name of the mistake that explains layers with these `sizes`, or ""."""
    if max(sizes) > expected_size:
        return "too_many"
    if sizes == {N_SAMPLE}:
        return "earlier_layers_dropped"
    return "drawn_twice" if expected_size in sizes else ""


def iterate_samples(trial: Trial) -> Iterator[tuple[set[int], Array]]:
    """Iterate over the selected nodes and the graph of each call.

    A failure during the iteration is attributed to the current call.
    """
    return ((read_node_set(call.value), call.case.args[0]) for call in trial.results())


def check_sampled_layer(step_count: int, trial: Trial) -> None:
    """Check that each result is a random sample of the nodes within `step_count` steps."""
    samples = list(iterate_samples(trial))
    expected_size, sizes = step_count * N_SAMPLE, {len(nodes) for nodes, _ in samples}
    # Check the edges before the sizes: an invalid node may also duplicate a selected node.
    for nodes, A in iterate_samples(trial):
        require(
            len(nodes) != expected_size
            or max(sizes) > expected_size
            or any(generate_possible_layers(nodes, A, step_count)),
            f"One sample has nodes {sorted(nodes)}, which sampling along edges cannot produce.",
            "not_neighbours",
        )
    for nodes, _ in iterate_samples(trial):
        require(
            len(nodes) == expected_size,
            f"One sample has {len(nodes)} nodes other than node 16, expected {expected_size}.",
            diagnose_sample_sizes(sizes, expected_size),
        )
    for extreme in "lowest", "highest":
        require(
            not all(
                is_selected_in_order(nodes, A, step_count, extreme == "highest")
                for nodes, A in samples
            ),
            f"In all {len(samples)} samples, the new nodes are the candidates with the {extreme} "
            "indices. Expected a random selection.",
            "not_random",
        )
    require(
        any(nodes - read_node_set(mask_nodes_within(A, step_count - 1)) for nodes, A in samples),
        f"None of the {len(samples)} samples has a node {step_count} steps from node 16. "
        "Expected at least one.",
    )


def is_error_inherited(step_count: int, expansions: Sequence[Expansion]) -> bool:
    """Return whether each layer adds a random sample to a previous layer that is incorrect."""
    is_previous_incorrect, is_lowest, is_highest = False, True, True
    for A, previous, nodes in expansions:
        candidates = sorted(find_candidates(A, previous))
        new_nodes = nodes - previous
        if not (
            previous <= nodes
            and new_nodes <= find_candidates(A, previous | {OUTPUT_NODE})
            and min(len(candidates), N_SAMPLE) <= len(new_nodes) <= N_SAMPLE
        ):
            return False
        is_previous_incorrect |= len(previous) != (step_count - 1) * N_SAMPLE or not any(
            generate_possible_layers(previous, A, step_count - 1)
        )
        is_lowest &= new_nodes == set(candidates[:N_SAMPLE])
        is_highest &= new_nodes == set(candidates[-N_SAMPLE:])
    return is_previous_incorrect and not (is_lowest or is_highest)


def draw_nodes(candidates: set[int], replace: bool = False) -> set[int]:
    """Return N_SAMPLE random draws from `candidates`, as a set."""
    return set(np.random.choice(sorted(candidates), N_SAMPLE, replace).tolist())


def grow_layer(step_count: int, A: Array, select_nodes: Callable[[set[int]], set[int]]) -> Array:
    """Return the mask of a sampled layer whose newest nodes are `select_nodes(previous_layer)`.

    The previous layer is sampled correctly, and includes node 16.
    """
    layer = {OUTPUT_NODE}
    for _ in range(step_count - 1):
        layer |= draw_nodes(find_candidates(A, layer))
    return np.isin(range(N_NODES), [*layer, *select_nodes(layer)])


def add_sampled_layer_exercise(
    reference: Callable[[Array], Array], step_count: int, hints: Sequence[str]
) -> Exercise:
    """Add and return the exercise for the sampled layer `step_count` steps from node 16."""
    exercise = add_layer_exercise(
        reference, step_count, Cells(after=SAMPLING_START_FRAGMENTS), hints
    )
    exercise.cases(generate_graph_cases)
    exercise.checks = [
        allow_inherited_error(
            "partial",
            partial(check_sampled_layer, step_count),
            step_count,
            partial(is_error_inherited, step_count),
        )
    ]

    @exercise.mistake
    def too_many(A: Array) -> Array:
        """Too many nodes are added, in this layer or a previous one. Each layer adds n_sample nodes
        in total: not every candidate, and not n_sample for each node.
        """
        return grow_layer(step_count, A, partial(find_candidates, A))

    @exercise.mistake
    def drawn_twice(A: Array) -> Array:
        """Some samples have too few nodes, in this layer or a previous one. Sample without
        replacement, and exclude node 16 and the already selected nodes from the candidates.
        """
        return grow_layer(
            step_count, A, lambda layer: draw_nodes(find_candidates(A, layer), replace=True)
        )

    @exercise.mistake
    def not_neighbours(A: Array) -> Array:
        """A sampled node is not a neighbor of the nodes that were sampled before it. Take the
        candidates from the last sampled layer, and mark their node indices, not their positions in
        the list of candidates.
        """
        return grow_layer(step_count, A, lambda layer: draw_nodes(set(range(N_NODES)) - layer))

    @exercise.mistake
    def not_random(A: Array) -> Array:
        """You take the candidates in order. Choose among them at random."""
        return grow_layer(
            step_count, A, lambda layer: set(sorted(find_candidates(A, layer))[:N_SAMPLE])
        )

    if step_count > 1:

        @exercise.mistake
        def earlier_layers_dropped(A: Array) -> Array:
            """The layer has only the nodes of one sample. It should be the union of the new nodes
            and those sampled before.
            """
            return np.isin(range(N_NODES), [*draw_nodes(find_candidates(A, {OUTPUT_NODE}))])

    return exercise


EXPANSION_HINTS = [
    "The candidates are the nonzero entries of A @ layer, except node 16 and the layer itself.",
    "Draw once from all the candidates together, and mark those nodes in a copy of the layer.",
]
add_sampled_layer_exercise(
    ref.sampled_hidden_layer2,
    1,
    [
        "np.flatnonzero converts a row of A to the indices of that node's neighbors.",
        "By default, np.random.choice samples with replacement.",
    ],
)
add_sampled_layer_exercise(ref.sampled_hidden_layer1, 2, EXPANSION_HINTS)
add_sampled_layer_exercise(ref.sampled_input_layer, 3, EXPANSION_HINTS)
