"""Notebook 8.1: a network for MNIST-1D. torch is optional, so each function imports it."""

from importlib import import_module
from typing import Any


def mnist1d_model() -> Any:
    """A torch network with two hidden layers of 100 ReLU units.

    Return a torch.nn.Module that maps a batch of shape (N, 40) to logits of shape (N, 10).
    """
    nn = import_module("torch.nn")
    return nn.Sequential(
        nn.Linear(40, 100), nn.ReLU(), nn.Linear(100, 100), nn.ReLU(), nn.Linear(100, 10)
    )


def weights_init(layer_in: Any) -> None:
    """He initialization of one torch module, in place.

    model.apply calls this on every module of a network, including activations and containers. Give
    a torch.nn.Linear random weights with mean 0 and variance 2 / (its number of inputs), and biases
    of zero. Do not change other modules.
    """
    nn = import_module("torch.nn")
    if isinstance(layer_in, nn.Linear):
        nn.init.normal_(layer_in.weight, std=(2 / layer_in.in_features) ** 0.5)
        nn.init.zeros_(layer_in.bias)
