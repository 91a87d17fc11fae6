"""Notebook 20.1: data with no structure to learn."""

import numpy as np

from udl_solutions import Array


def train_data_x_randomized(train_data_x: Array) -> Array:
    """Replace the inputs with noise.

    train_data_x has shape (40, 4000), with an example in each column. Return random numbers of the
    same shape, with the same overall mean and variance, in which none of the examples remains.
    Samples from a normal distribution are acceptable, and so is a shuffle of all the entries.
    """
    return np.random.normal(train_data_x.mean(), train_data_x.std(), train_data_x.shape)


def train_data_y_permuted(train_data_y: Array) -> Array:
    """Permute the labels, so that they are independent of their examples.

    train_data_y has shape (4000,). Return a new array of the same labels in a random order.
    """
    return np.random.permutation(train_data_y)
