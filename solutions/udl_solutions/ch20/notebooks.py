"""Notebooks 20.2 to 20.4. torch is optional, so it is imported only when a network is built."""

from importlib import import_module
from itertools import pairwise
from typing import Any


def create_relu_network(*widths: int) -> Any:
    """Return linear layers between these widths, with a ReLU after each layer except the last."""
    nn = import_module("torch.nn")
    layers = [layer for sizes in pairwise(widths) for layer in (nn.Linear(*sizes), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def model_2_layer() -> Any:
    """A torch network with two hidden layers of 100 ReLU units.

    Return a torch.nn.Module that maps a batch of shape (N, 40) to logits of shape (N, 10).
    The notebook's comment asks for three such layers, so that is accepted too.
    """
    return create_relu_network(40, 100, 100, 10)


def model_3_layer() -> Any:
    """A torch network with three hidden layers of 75 ReLU units.

    Return a torch.nn.Module that maps a batch of shape (N, 40) to logits of shape (N, 10).
    """
    return create_relu_network(40, 75, 75, 75, 10)


def model_4_layer() -> Any:
    """A torch network with four hidden layers of 63 ReLU units.

    Return a torch.nn.Module that maps a batch of shape (N, 40) to logits of shape (N, 10).
    """
    return create_relu_network(40, 63, 63, 63, 63, 10)


def get_mask(absolute_weights: Any, percent_sparse: float) -> Any:
    """Mark the smallest weights for pruning.

    absolute_weights is a torch tensor of shape (N,) that tracks gradients. Despite its name,
    percent_sparse is a fraction, and may be exactly 0 or 1. Return a tensor of shape (N,) with 0
    for that fraction of the weights, starting from the smallest, and 1 for the others. The count
    may be rounded up or down. For [5, 6, 0, 1, 7] and 0.4, the mask is [1, 1, 0, 0, 1].
    """
    ranks = absolute_weights.argsort().argsort()
    return (ranks >= round(percent_sparse * len(ranks))).float()


def fgsm_attack(x: Any, epsilon: float, dLdx: Any) -> Any:
    """Perturb an image by the fast gradient sign method.

    x and dLdx are torch tensors of shape (1, 1, 28, 28): an image, and the gradient of the loss
    with respect to it. Return a new image in which each pixel has moved by epsilon, in the
    direction that increases the loss. The pixels are standardized, so do not clip them to [0, 1]. x
    tracks gradients, so torch does not allow it to be changed in place.
    """
    return x + epsilon * dLdx.sign()
