"""The derivatives of chapter 3's activation functions and chapter 5's losses."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch03.activations import logistic_sigmoid


def sigmoid_derivative(z: Array) -> Array:
    """The derivative of the logistic sigmoid, 1 / (1 + exp(-z)).

    z is an array of any shape. Return the derivative at each entry.
    """
    return logistic_sigmoid(z) * logistic_sigmoid(-z)


def tanh_derivative(z: Array) -> Array:
    """The derivative of the hyperbolic tangent.

    z is an array of any shape. Return the derivative at each entry.
    """
    derivative: Array = 1 - np.tanh(z) ** 2
    return derivative


def softplus_derivative(z: Array) -> Array:
    """The derivative of softplus, log(1 + exp(z)).

    z is an array of any shape. Return the derivative at each entry.
    """
    return logistic_sigmoid(z)


def leaky_relu_derivative(z: Array, alpha: float) -> Array:
    """The derivative of the leaky ReLU, which is z for z >= 0 and alpha * z otherwise.

    z is an array of any shape, with no zeros. Return the derivative at each entry.
    """
    return np.where(z > 0, 1.0, alpha)


def elu_derivative(z: Array, alpha: float) -> Array:
    """The derivative of the ELU, which is z for z >= 0 and alpha * (exp(z) - 1) otherwise.

    z is an array of any shape, with no zeros. Return the derivative at each entry.
    """
    return np.where(z > 0, 1.0, alpha * np.exp(np.minimum(z, 0)))


def swish_derivative(z: Array, beta: float) -> Array:
    """The derivative with respect to z of Swish, which is z times the logistic sigmoid of beta * z.

    z is an array of any shape. Return the derivative at each entry.
    """
    derivative: Array = logistic_sigmoid(beta * z) + beta * z * sigmoid_derivative(beta * z)
    return derivative


def squared_error_gradient(Y: Array, outputs: Array) -> Array:
    """The gradient of the least squares loss with respect to a network's outputs.

    The targets Y and the outputs have shape (D_o, I), and the loss is the sum of all the squared
    errors. Return shape (D_o, I).
    """
    gradient: Array = 2 * (outputs - Y)
    return gradient


def binary_cross_entropy_gradient(y: Array, logits: Array) -> Array:
    """The gradient of the binary cross-entropy with respect to the logits.

    y contains zeros and ones, and the sigmoid of logits is the probability of 1. Both have shape
    (I,), and the loss is summed over examples. Return shape (I,).
    """
    gradient: Array = logistic_sigmoid(logits) - y
    return gradient


def multiclass_cross_entropy_gradient(y: Array, logits: Array) -> Array:
    """The gradient of the multiclass cross-entropy with respect to the logits.

    y contains integer labels that start at 0, shape (I,). The softmax of column i of logits, shape
    (K, I), is the class probabilities of example i. The loss is summed over examples. Return shape
    (K, I).
    """
    gradient: Array = np.exp(logits - np.logaddexp.reduce(logits, axis=0))
    gradient[y, np.arange(len(y))] -= 1
    return gradient


def poisson_loss_gradient(counts: Array, log_rates: Array) -> Array:
    """The gradient of the Poisson negative log-likelihood with respect to the log rates.

    A count k has probability rate ** k * exp(-rate) / k!, where the rate is exp(log_rates). Both
    arguments have shape (I,), and the loss is summed over examples. Return shape (I,).
    """
    gradient: Array = np.exp(log_rates) - counts
    return gradient


def heteroscedastic_loss_gradient(y: Array, outputs: Array) -> Array:
    """The gradient of the normal negative log-likelihood with respect to both network outputs.

    y has shape (I,) and outputs has shape (2, I). Row 0 is the predicted mean, and the square of
    row 1, which may be negative, is the variance. The loss is summed over examples. Return shape
    (2, I).
    """
    error, deviation = outputs[0] - y, outputs[1]
    return np.array([error / deviation**2, 1 / deviation - error**2 / deviation**3])
