"""Chapter 13: graph neural networks."""

from udl_exercises.ch13 import attention, layers, permutation, representation, sampling, walks

WORKSHEETS = [
    representation.worksheet,
    permutation.worksheet,
    sampling.worksheet,
    attention.worksheet,
    walks.worksheet,
    layers.worksheet,
]
