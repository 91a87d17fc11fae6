"""Held-out data and test error."""

import numpy as np

from udl_solutions import Array


def split_dataset(x: Array, y: Array, n_val: int, n_test: int) -> tuple[Array, ...]:
    """A random split into training, validation and test sets.

    x has shape (D, I) and y has shape (I,). Use np.random to put n_val examples in the validation
    set, n_test others in the test set, and the rest in the training set. No set is empty, and
    every split must be equally likely. Return x_train, y_train, x_val, y_val, x_test, y_test,
    with examples still in the columns of each x.
    """
    val, test, train = np.split(np.random.permutation(len(y)), [n_val, n_val + n_test])
    return x[:, train], y[train], x[:, val], y[val], x[:, test], y[test]


def k_fold_splits(n_data: int, k: int) -> list[tuple[Array, Array]]:
    """The indices for k-fold cross-validation.

    Divide the indices 0 to n_data - 1 into k folds whose sizes differ by at most one. Return a list
    of k pairs (train, validation) of one-dimensional arrays, in which each fold is the validation
    set once and all other indices are the training set. Any order is acceptable, shuffled or not.
    """
    indices = np.arange(n_data)
    return [(np.setdiff1d(indices, fold), fold) for fold in np.array_split(indices, k)]


def noise_bias_variance(predictions: Array, y: Array) -> tuple[float, float, float]:
    """The three sources of squared test error.

    predictions has shape (M, N): row m is the model fitted to training set m, at N test inputs. y
    has shape (R, N): each row is an independent measurement at the same inputs, and the mean of the
    rows represents the true function. Return noise, bias and variance, each averaged over the
    inputs. They sum to the mean squared error of every model against every measurement.
    """
    bias = (predictions.mean(axis=0) - y.mean(axis=0)) ** 2
    return float(y.var(axis=0).mean()), float(bias.mean()), float(predictions.var(axis=0).mean())


def percent_error(logits: Array, labels: Array) -> float:
    """The error rate of a classifier, from 0 to 100.

    logits has shape (K, I), with the scores of one example in each column, and no ties. labels has
    shape (I,) and contains integers from 0 to K - 1. Return the percentage of examples whose most
    probable class is not their label.
    """
    return float(100 * np.mean(logits.argmax(axis=0) != labels))


def fit_random_features(x: Array, y: Array, beta: Array, Omega: Array) -> Array:
    """The minimum-norm fit of a network's last layer, which shows double descent.

    x has shape (D, I) and y has shape (I,). The hidden layer h = ReLU(beta + Omega x) is fixed,
    with beta of shape (H, 1) and Omega of shape (H, D). The model is omega @ h, with no offset.
    Return the omega of shape (H,) that minimizes the squared error. If there are several solutions,
    as when H exceeds I or a unit is never active, return the one with the smallest norm.
    """
    hidden = np.maximum(beta + Omega @ x, 0)
    omega: Array = np.linalg.lstsq(hidden.T, y)[0]
    return omega
