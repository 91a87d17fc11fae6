"""Notebook 13.3: the nodes that one output depends on, all of them or a sample."""

import numpy as np

from udl_solutions import Array

OUTPUT_NODE = 16
N_SAMPLE = 3


def hidden_layer2_nodes(A: Array) -> Array:
    """The nodes that node 16 depends on one layer earlier: those within one step.

    A is the adjacency matrix of 23 nodes, numbered from 0. Return shape (23, 1), nonzero at those
    nodes and zero at the others. Node 16 itself may be marked or not.
    """
    return _add_neighbors(A, _mask_output_node(A))


def hidden_layer1_nodes(A: Array) -> Array:
    """The nodes that node 16 depends on two layers earlier: those within two steps.

    A and the result are as in hidden_layer2_nodes.
    """
    return _add_neighbors(A, hidden_layer2_nodes(A))


def input_layer_nodes(A: Array) -> Array:
    """The nodes that node 16 depends on three layers earlier: those within three steps.

    A and the result are as in hidden_layer2_nodes.
    """
    return _add_neighbors(A, hidden_layer1_nodes(A))


def sampled_hidden_layer2(A: Array) -> Array:
    """A sample of the nodes that node 16 depends on one layer earlier.

    A is the adjacency matrix of 23 nodes, numbered from 0. Draw three of the neighbors of node
    16 at random, without replacement. Return shape (23, 1), nonzero at those nodes and zero at the
    others. Node 16 itself may be marked or not.
    """
    return _add_sampled_neighbors(A, _mask_output_node(A))


def sampled_hidden_layer1(A: Array) -> Array:
    """A sample of the nodes that node 16 depends on two layers earlier.

    Draw a layer as in sampled_hidden_layer2. Then add three more nodes in total, drawn at random
    without replacement from the neighbors of that layer that are neither in it nor node 16. Return
    the nodes of both samples, marked in the same way.
    """
    return _add_sampled_neighbors(A, sampled_hidden_layer2(A))


def sampled_input_layer(A: Array) -> Array:
    """A sample of the nodes that node 16 depends on three layers earlier.

    Draw a layer as in sampled_hidden_layer1. Then add three more nodes in total, drawn at random
    without replacement from the neighbors of that layer that are neither in it nor node 16. Return
    the nodes of all three samples, marked in the same way.
    """
    return _add_sampled_neighbors(A, sampled_hidden_layer1(A))


def _mask_output_node(A: Array) -> Array:
    return np.eye(len(A), dtype=bool)[:, [OUTPUT_NODE]]


def _add_neighbors(A: Array, nodes: Array) -> Array:
    """Return the mask of `nodes` and all their neighbors."""
    return np.asarray(nodes | (A @ nodes > 0))


def _add_sampled_neighbors(A: Array, nodes: Array) -> Array:
    """Add N_SAMPLE random new neighbors to the mask `nodes`, in place, and return it."""
    candidates = np.flatnonzero(_add_neighbors(A, nodes) & ~nodes)
    nodes[np.random.choice(candidates, N_SAMPLE, replace=False)] = True
    return nodes
