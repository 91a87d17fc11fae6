"""Graphs as matrices, and what the powers of the adjacency matrix count."""

from collections.abc import Sequence

import numpy as np

from udl_solutions import Array


def adjacency_from_edges(edges: Sequence[tuple[int, int]], n_nodes: int) -> Array:
    """The adjacency matrix of an undirected graph.

    Nodes are numbered from 0, and some may have no edge. edges is a list of pairs (m, n) that
    names each edge once, in either order. Return shape (n_nodes, n_nodes), with a one wherever
    two nodes are joined and zeros elsewhere.
    """
    A = np.zeros((n_nodes, n_nodes), int)
    for m, n in edges:
        A[m, n] = A[n, m] = 1
    return A


def count_walks_between(A: Array, start: int, end: int, length: int) -> int:
    """The number of walks of a given length between two nodes.

    A is the symmetric (N, N) adjacency matrix, and nodes are numbered from 0. A walk takes exactly
    `length` steps along edges, at least one, and may visit a node or an edge again.
    """
    return int(np.linalg.matrix_power(A, length)[start, end])


def shortest_walk_length(A: Array, start: int, end: int) -> int:
    """The distance between two nodes: the fewest edges that lead from one to the other.

    A is the symmetric (N, N) adjacency matrix, and nodes are numbered from 0. A node is at
    distance 0 from itself. Return -1 if no walk joins the two.
    """
    is_reached = np.arange(len(A)) == start
    for length in range(len(A)):
        if is_reached[end]:
            return length
        is_reached = A @ is_reached > 0
    return -1


def count_walks_from(A: Array, x: Array, length: int) -> Array:
    """The number of walks of a given length from one node to each node.

    A is the symmetric (N, N) adjacency matrix. x has shape (N, 1), with a one at the starting node
    and zeros elsewhere. A walk takes exactly `length` steps along edges, at least one, and may
    visit a node or an edge again. Return shape (N, 1).
    """
    walk_counts: Array = np.linalg.matrix_power(A, length) @ x
    return walk_counts
