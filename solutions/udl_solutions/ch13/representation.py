"""Notebook 13.1: questions about one graph of eight nodes, which are numbered from 0."""

from udl_solutions import Array
from udl_solutions.ch13.walks import count_walks_between, count_walks_from, shortest_walk_length


def walks_from_3_to_7(A: Array) -> int:
    """The number of walks of length three between nodes 3 and 7.

    A is the symmetric (8, 8) adjacency matrix, and nodes are numbered from 0.
    """
    return count_walks_between(A, 3, 7, 3)


def distance_from_0_to_6(A: Array) -> int:
    """The length of the shortest walk between nodes 0 and 6.

    A is the symmetric (8, 8) adjacency matrix of a connected graph, and nodes are numbered from 0.
    """
    return shortest_walk_length(A, 0, 6)


def walks_from_node_0(A: Array, x: Array) -> Array:
    """The number of walks of length three from node 0 to each node.

    A is the symmetric (8, 8) adjacency matrix. x has shape (8, 1), with a one for node 0 and zeros
    elsewhere. Return eight counts.
    """
    return count_walks_from(A, x, 3)
