"""Exercises on the adjacency matrix and its powers."""

from collections.abc import Iterator

import numpy as np

from udl_exercises.ch13.graphs import (
    FIGURE_13_4,
    TRIANGLE_WITH_TAIL,
    add_self_loops,
    build_chain,
    build_graph,
    draw_graph,
)
from udl_grader import Case, Close, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch13 import walks as ref

Edges = list[tuple[int, int]]

worksheet = Worksheet("13.walks", "Adjacency matrices and walks", chapter="ch13")

adjacency = Exercise(
    worksheet,
    ref.adjacency_from_edges,
    hints=[
        "Start from a matrix of zeros, and loop over the edges.",
        "An undirected edge connects its nodes in both directions, so it sets two entries.",
    ],
)


@adjacency.cases
def generate_edge_list_cases(rng: Rng) -> Iterator[Case]:
    yield Case([(0, 1), (2, 1)], 3)
    yield Case([(1, 2)], 4)
    yield Case([], 2)
    for n_nodes in 6, 9:
        pairs = rng.permuted(np.argwhere(np.triu(draw_graph(rng, n_nodes))), axis=1)
        yield Case([*map(tuple, pairs.tolist())], n_nodes)


@adjacency.mistake
def one_direction(edges: Edges, n_nodes: int) -> Array:
    """Each edge is entered in one direction only. An undirected graph has a symmetric matrix."""
    return np.array([[(m, n) in edges for n in range(n_nodes)] for m in range(n_nodes)], int)


@adjacency.mistake
def self_connections(edges: Edges, n_nodes: int) -> Array:
    """The diagonal contains ones, but no edge joins a node to itself."""
    return add_self_loops(ref.adjacency_from_edges(edges, n_nodes))


walk_count = Exercise(
    worksheet,
    ref.count_walks_between,
    hints=[
        "Entry [m, n] of A @ A counts the two-step walks from m to n, over all intermediate nodes.",
        "Each further product with A adds one step.",
    ],
)


@walk_count.cases
def generate_walk_cases(rng: Rng) -> Iterator[Case]:
    yield Case(build_chain(3), 0, 2, 2)
    yield Case(TRIANGLE_WITH_TAIL, 2, 2, 4)
    yield Case(FIGURE_13_4, 3, 7, 3)
    for length in 1, 3, 5, 6:
        yield Case(draw_graph(rng, 7), *rng.choice(7, 2, replace=False).tolist(), length)


@walk_count.mistake
def entries_raised(A: Array, start: int, end: int, length: int) -> int:
    """This shows only whether the nodes are neighbors. On arrays, ** and * are elementwise."""
    return int(A[start, end])


@walk_count.mistake
def a_step_too_many(A: Array, start: int, end: int, length: int) -> int:
    """These walks are one step too long. A itself already counts the walks of length one."""
    return ref.count_walks_between(A, start, end, length + 1)


@walk_count.mistake
def counted_from_one(A: Array, start: int, end: int, length: int) -> int:
    """This is the count for the nodes before start and end. Nodes are numbered from 0 here."""
    return ref.count_walks_between(A, start - 1, end - 1, length)


distance = Exercise(
    worksheet,
    ref.shortest_walk_length,
    hints=[
        "The distance is the first length for which there is a walk between the two nodes.",
        "A shortest walk never repeats a node, which limits the lengths that you need to try.",
    ],
)


@distance.cases
def generate_node_pair_cases(rng: Rng) -> Iterator[Case]:
    yield Case(build_chain(3), 0, 2)
    yield Case(FIGURE_13_4, 0, 6)
    yield Case(TRIANGLE_WITH_TAIL, 1, 1)
    yield Case(build_graph([0, 1], [2, 3]), 0, 3)
    yield Case(build_chain(12), 11, 0)
    for n_nodes in 6, 9, 12:
        yield Case(draw_graph(rng, n_nodes), *rng.choice(n_nodes, 2, replace=False).tolist())


@distance.mistake
def there_and_back(A: Array, start: int, end: int) -> int:
    """The distance from a node to itself is 2. It should be 0, the length of a walk with no
    steps.
    """
    return ref.shortest_walk_length(A, start, end) or 2


@distance.mistake
def nodes_counted(A: Array, start: int, end: int) -> int:
    """This counts the nodes of the path. The distance is the number of edges."""
    length = ref.shortest_walk_length(A, start, end)
    return length + (length >= 0)


@distance.mistake
def gives_up_early(A: Array, start: int, end: int) -> int:
    """The search stops too early. The two ends of a chain of N nodes are N - 1 steps apart."""
    length = ref.shortest_walk_length(A, start, end)
    return length if length < len(A) - 1 else -1


walks_from_node = Exercise(
    worksheet,
    ref.count_walks_from,
    checks=[Close(squeeze=True)],
    hints=["A @ x marks the nodes one step from the start.", "Each product with A adds a step."],
)


@walks_from_node.cases
def generate_start_node_cases(rng: Rng) -> Iterator[Case]:
    yield Case(build_chain(3), np.array([[1], [0], [0]]), 2)
    yield Case(FIGURE_13_4, np.eye(8, 1, dtype=int), 3)
    for length in 1, 4, 5:
        yield Case(draw_graph(rng, 7), rng.permutation(np.eye(7, 1, dtype=int)), length)


@walks_from_node.mistake
def one_step(A: Array, x: Array, length: int) -> Array:
    """This marks the neighbors, for every length. On arrays, ** and * are elementwise."""
    return ref.count_walks_from(A, x, 1)


@walks_from_node.mistake
def only_whether_reached(A: Array, x: Array, length: int) -> Array:
    """This shows only whether a walk reaches each node, not how many walks reach it."""
    return np.minimum(ref.count_walks_from(A, x, length), 1)


@walks_from_node.mistake
def walks_may_pause(A: Array, x: Array, length: int) -> Array:
    """These walks may stay at a node for a step, as with A + I. Each step must follow an edge."""
    return ref.count_walks_from(add_self_loops(A), x, length)
