"""Chapter 7: gradients and initialization."""

from udl_exercises.ch07 import activations, backprop, losses, network, toy, training, variance

WORKSHEETS = [
    toy.worksheet,
    network.worksheet,
    variance.worksheet,
    activations.worksheet,
    losses.worksheet,
    backprop.worksheet,
    training.worksheet,
]
