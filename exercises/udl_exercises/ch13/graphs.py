"""The graphs that the chapter's exercises use as inputs."""

import itertools

import numpy as np

from udl_grader import Rng
from udl_solutions import Array
from udl_solutions.ch13.walks import adjacency_from_edges


def build_graph(*walks: list[int]) -> Array:
    """Return the adjacency matrix whose edges join consecutive nodes of each walk."""
    edges = [edge for walk in walks for edge in itertools.pairwise(walk)]
    return adjacency_from_edges(edges, max(map(max, walks)) + 1)


def build_chain(node_count: int) -> Array:
    """Return the adjacency matrix of a path through nodes 0 to `node_count` - 1."""
    return build_graph([*range(node_count)])


def draw_graph(rng: Rng, node_count: int) -> Array:
    """Return a random sparse connected graph with a triangle and a leaf, so that degrees differ."""
    branches = ([int(rng.integers(node)), node] for node in range(3, node_count))
    return renumber_nodes(build_graph([0, 1, 2, 0], *branches), rng.permutation(node_count))


def renumber_nodes(A: Array, order: Array) -> Array:
    """Return the adjacency matrix in which node i is node `order[i]` of A."""
    return np.asarray(A[np.ix_(order, order)])


def add_self_loops(A: Array) -> Array:
    """Return A + I."""
    return np.asarray(A + np.eye(len(A), dtype=int))


TRIANGLE_WITH_TAIL = build_graph([0, 1, 2, 0], [2, 3])
FIGURE_13_4 = build_graph([0, 1, 2, 4, 3, 0], [3, 1, 4, 5, 7, 4], [5, 6])
