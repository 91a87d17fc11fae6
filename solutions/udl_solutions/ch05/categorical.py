"""Reference solutions for notebook 5.3: multiclass cross-entropy."""

import numpy as np

from udl_solutions import Array


def softmax(model_out: Array) -> Array:
    """The softmax of each column.

    model_out has shape (K, N): one row for each class, and one column for each example. Return
    probabilities of that shape.
    """
    exponentials = np.exp(model_out - model_out.max(axis=0))
    probabilities: Array = exponentials / exponentials.sum(axis=0)
    return probabilities


def categorical_distribution(y: Array, lambda_param: Array) -> Array:
    """Return the probability that column i of `lambda_param` assigns to the label y[i]."""
    probabilities: Array = lambda_param[y, np.arange(len(y))]
    return probabilities


def compute_likelihood(y_train: Array, lambda_param: Array) -> float:
    """The likelihood of class labels.

    y_train holds integer labels starting at 0, shape (I,). Column i of lambda_param, shape (K, I),
    holds the class probabilities of example i. Return the product of the labels' probabilities.
    """
    return float(np.prod(categorical_distribution(y_train, lambda_param)))


def compute_negative_log_likelihood(y_train: Array, lambda_param: Array) -> float:
    """The negative log-likelihood of class labels.

    y_train holds integer labels starting at 0, shape (I,). Column i of lambda_param, shape (K, I),
    holds the class probabilities of example i. Sum the logarithms: the product of a thousand
    probabilities underflows to zero.
    """
    return float(-np.sum(np.log(categorical_distribution(y_train, lambda_param))))
