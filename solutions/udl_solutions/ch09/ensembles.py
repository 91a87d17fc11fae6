"""Notebook 9.3: bagging."""

import numpy as np

from udl_solutions import Array


def resampled_indices(n_data: int) -> Array:
    """Choose the examples that one member of an ensemble is trained on.

    Return n_data integers from 0 to n_data - 1, drawn uniformly and with replacement.
    """
    return np.random.choice(n_data, n_data)


def y_model_median(all_y_model: Array) -> Array:
    """The median prediction of an ensemble.

    all_y_model has shape (n_model, N), with a row for each model. Return shape (N,).
    """
    return np.asarray(np.median(all_y_model, axis=0))


def y_model_mean(all_y_model: Array) -> Array:
    """The mean prediction of an ensemble.

    all_y_model has shape (n_model, N), with a row for each model. Return shape (N,).
    """
    return np.asarray(np.mean(all_y_model, axis=0))
