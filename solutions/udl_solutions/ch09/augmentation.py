"""Notebook 9.5: data augmentation for MNIST-1D."""

import numpy as np

from udl_solutions import Array


def augment(input_vector: Array) -> Array:
    """A randomly shifted and scaled copy of an example.

    input_vector has shape (40,). Shift it circularly by a random number of positions, so that
    entries wrap around from one end to the other. Multiply every entry by the same factor, drawn
    uniformly from 0.8 to 1.2.
    """
    offset = np.random.randint(len(input_vector))
    return np.roll(input_vector, offset) * np.random.uniform(0.8, 1.2)
