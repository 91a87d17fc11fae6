"""Reference solutions for deep ReLU networks that are represented as lists of matrices."""

import itertools

import numpy as np

from udl_solutions import Array
from udl_solutions.ch03.notebooks import ReLU

Network = tuple[list[Array], list[Array]]


def deep_network(X: Array, betas: list[Array], Omegas: list[Array]) -> Array:
    """The forward pass of a ReLU network with K hidden layers.

    X has shape (D_i, N), one input in each column. betas and Omegas are lists of K + 1 arrays, of
    shapes (out, 1) and (out, in), with K >= 1. ReLU follows every layer except the last. Return the
    outputs, shape (D_o, N).
    """
    hidden = X
    for beta, Omega in zip(betas[:-1], Omegas[:-1], strict=True):
        hidden = ReLU(beta + Omega @ hidden)
    outputs: Array = betas[-1] + Omegas[-1] @ hidden
    return outputs


def deep_parameter_count(widths: list[int]) -> int:
    """The number of parameters of a deep network.

    widths lists the number of inputs, the units in each hidden layer, and the number of outputs.
    Count the weights and the biases.
    """
    return sum((n_in + 1) * n_out for n_in, n_out in itertools.pairwise(widths))


def compose_networks(
    betas_1: list[Array], Omegas_1: list[Array], betas_2: list[Array], Omegas_2: list[Array]
) -> Network:
    """Merge two shallow networks, the first feeding the second, into one deep network.

    Each is given as lists of two biases (out, 1) and two weight matrices (out, in), and may have
    several inputs and outputs. Return (betas, Omegas), lists of three arrays each, for a ReLU
    network with the hidden layer of the first and then that of the second.
    """
    beta, Omega = collapse_layers([betas_1[1], betas_2[0]], [Omegas_1[1], Omegas_2[0]])
    return [betas_1[0], beta, betas_2[1]], [Omegas_1[0], Omega, Omegas_2[1]]


def collapse_layers(betas: list[Array], Omegas: list[Array]) -> tuple[Array, Array]:
    """Merge any number of layers without activations into one linear layer.

    betas and Omegas list the biases (out, 1) and weights (out, in) in the order they are applied.
    Return the (beta, Omega) of an equivalent single layer, shapes (D_o, 1) and (D_o, D_i).
    """
    beta, Omega = betas[0], Omegas[0]
    for next_beta, next_Omega in zip(betas[1:], Omegas[1:], strict=True):
        beta, Omega = next_beta + next_Omega @ beta, next_Omega @ Omega
    return beta, Omega


def normalize_units(betas: list[Array], Omegas: list[Array]) -> Network:
    """Rescale the hidden units of a ReLU network without changing what it computes.

    betas and Omegas list the biases (out, 1) and weights (out, in). Return (betas, Omegas) of the
    same shapes and the same function, in which each row of every Omega except the last has
    Euclidean length 1.
    """
    betas, Omegas = list(betas), list(Omegas)
    for k in range(len(Omegas) - 1):
        lengths = np.linalg.norm(Omegas[k], axis=1, keepdims=True)
        betas[k], Omegas[k] = betas[k] / lengths, Omegas[k] / lengths
        Omegas[k + 1] = Omegas[k + 1] * lengths.T
    return betas, Omegas


def add_hidden_layer(betas: list[Array], Omegas: list[Array]) -> Network:
    """Make a ReLU network one layer deeper without changing what it computes.

    betas and Omegas list the biases (out, 1) and weights (out, in) of a network with at least one
    hidden layer. Return (betas, Omegas), each one longer. You may choose the widths.
    """
    width = Omegas[-1].shape[1]  # activations are never negative, so ReLU passes them unchanged
    return [*betas[:-1], np.zeros((width, 1)), betas[-1]], [*Omegas[:-1], np.eye(width), Omegas[-1]]
