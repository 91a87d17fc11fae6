"""Reference solutions for losses that are computed directly from a network's outputs."""

import math

import numpy as np

from udl_solutions import Array


def squared_error_loss(Y: Array, outputs: Array) -> float:
    """The least squares loss for several outputs.

    The targets Y and the outputs both have shape (D_o, I). Return the sum of the squared errors
    over all outputs and examples.
    """
    return float(np.sum((Y - outputs) ** 2))


def best_variance(y: Array, mu: Array) -> float:
    """The variance that maximizes the likelihood of a regression model.

    The targets y and predicted means mu have shape (I,). Return the sigma squared that minimizes
    the negative log-likelihood under a normal distribution.
    """
    return float(np.mean((y - mu) ** 2))


def heteroscedastic_loss(y: Array, outputs: Array) -> float:
    """The negative log-likelihood when a network predicts its own uncertainty.

    y has shape (I,) and outputs has shape (2, I). Row 0 is the mean of a normal distribution, and
    the square of row 1, which may be negative, is its variance. Return the sum over examples,
    constants included.
    """
    mean, variance = outputs[0], outputs[1] ** 2
    return float(np.sum(np.log(2 * np.pi * variance) / 2 + (y - mean) ** 2 / (2 * variance)))


def binary_cross_entropy(y: Array, logits: Array) -> float:
    """The binary cross-entropy, computed stably from logits.

    y holds zeros and ones, and the sigmoid of logits is the probability of 1. Both have shape
    (I,). Return the sum over examples. It must stay accurate for logits of 1000 and -1000.
    """
    return float(np.sum(np.logaddexp(0, logits) - y * logits))


def multiclass_cross_entropy(y: Array, logits: Array) -> float:
    """The multiclass cross-entropy, computed stably from logits.

    y holds integer labels starting at 0, shape (I,). The softmax of column i of logits, shape
    (K, I), is the class probabilities of example i. Return the sum over examples. It must stay
    accurate for logits of 1000 and -1000.
    """
    return float(np.sum(np.logaddexp.reduce(logits, axis=0) - logits[y, np.arange(len(y))]))


def poisson_loss(counts: Array, log_rates: Array) -> float:
    """The negative log-likelihood of counts under a Poisson distribution.

    counts holds integers from 0 to 20, and exp(log_rates) is the rate lambda for each. Both have
    shape (I,). Return the sum over examples, constants included.
    """
    log_factorials = np.array([math.lgamma(count + 1) for count in counts])
    return float(np.sum(np.exp(log_rates) - counts * log_rates + log_factorials))


def kl_divergence(q: Array, p: Array) -> float:
    """The Kullback-Leibler divergence KL[q || p] of two discrete distributions.

    Both have shape (K,) and sum to 1. Use natural logarithms. Where q is zero the term is zero,
    for any value of p. Elsewhere p is positive.
    """
    support = q > 0
    return float(np.sum(q[support] * np.log(q[support] / p[support])))
