"""Initializing a network, and training it from scratch."""

import itertools

import numpy as np

from udl_solutions import Array
from udl_solutions.ch04.deep import Network
from udl_solutions.ch07.backprop import batch_backpropagation


def he_initialization(widths: list[int]) -> Network:
    """He initialization, which keeps the magnitude of the activations constant in the forward pass.

    widths lists the number of inputs, the units in each hidden layer, and the number of outputs.
    Return (betas, Omegas), lists of biases (out, 1) and weights (out, in). The biases are zero. In
    every layer, including the first, draw the weights independently from a normal or uniform
    distribution with mean zero and He's variance for that layer's number of inputs.
    """
    layers = list(itertools.pairwise(widths))
    betas = [np.zeros((n_out, 1)) for _, n_out in layers]
    return betas, [np.random.normal(0, np.sqrt(2 / n_in), (n_out, n_in)) for n_in, n_out in layers]


def train_from_scratch(X: Array, Y: Array) -> Network:
    """Train a ReLU network, using only NumPy, until it predicts unseen examples accurately.

    X, shape (2, 200), lies between -1 and 1. Y, shape (1, 200), is a smooth function of X, with
    mean 0 and variance 1. Return (betas, Omegas), lists of biases (out, 1) and weights (out, in).
    ReLU follows every layer except the last. Use 1 to 10 hidden layers of at most 1000 units. The
    mean squared error on new examples must be below 0.1, and the time limit is a few seconds.
    """
    betas, Omegas = he_initialization([len(X), 24, 24, len(Y)])
    parameters = betas + Omegas
    momenta = [np.zeros_like(parameter) for parameter in parameters]
    for _ in range(400):
        _, dl_dbetas, dl_dOmegas = batch_backpropagation(X, Y, betas, Omegas)
        for parameter, momentum, gradient in zip(
            parameters, momenta, dl_dbetas + dl_dOmegas, strict=True
        ):
            momentum += 0.1 * (gradient / X.shape[1] - momentum)
            parameter -= 0.15 * momentum
    return betas, Omegas
