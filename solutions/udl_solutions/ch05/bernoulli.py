"""Reference solutions for notebook 5.2: binary cross-entropy from the Bernoulli distribution."""

import numpy as np

from udl_solutions import Array


def sigmoid(model_out: Array) -> Array:
    """The logistic sigmoid, which converts a network's output to a probability.

    model_out has shape (1, N). Return an array of that shape.
    """
    probability: Array = 1 / (1 + np.exp(-model_out))
    return probability


def bernoulli_distribution(y: Array, lambda_param: Array) -> Array:
    """The probability of a label, 0 or 1, when lambda_param is the probability of 1.

    Both are numbers, or y is integers of shape (I,) and lambda_param has shape (1, I). Return the
    probability of each label.
    """
    probability: Array = (1 - lambda_param) ** (1 - y) * lambda_param**y
    return probability


def compute_likelihood(y_train: Array, lambda_param: Array) -> float:
    """The likelihood of binary labels.

    y_train holds zeros and ones, shape (I,). lambda_param holds the probability of 1 for each,
    shape (1, I). Return the product of the labels' probabilities.
    """
    return float(np.prod(bernoulli_distribution(y_train, lambda_param)))


def compute_negative_log_likelihood(y_train: Array, lambda_param: Array) -> float:
    """The negative log-likelihood of binary labels.

    y_train holds zeros and ones, shape (I,). lambda_param holds the probability of 1 for each,
    shape (1, I). Sum the logarithms: the product of a thousand probabilities underflows to zero.
    """
    return float(-np.sum(np.log(bernoulli_distribution(y_train, lambda_param))))
