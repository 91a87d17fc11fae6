"""Reference solutions for the activation functions of figure 3.13."""

import math

import numpy as np

from udl_solutions import Array


def logistic_sigmoid(z: Array) -> Array:
    """The logistic sigmoid: 1 / (1 + exp(-z)).

    z is an array of any shape. Apply the function to each entry.
    """
    activation: Array = np.exp(-softplus(-z))
    return activation


def tanh(z: Array) -> Array:
    """The hyperbolic tangent: a sigmoid that ranges from -1 to 1, with slope 1 at zero.

    z is an array of any shape. Apply the function to each entry.
    """
    activation: Array = 2 * logistic_sigmoid(2 * z) - 1
    return activation


def leaky_relu(z: Array, alpha: float) -> Array:
    """The leaky ReLU: z for z >= 0, and a line of slope alpha through the origin for z < 0.

    z is an array of any shape, and 0 <= alpha < 1. Apply the function to each entry.
    """
    return np.where(z >= 0, z, alpha * z)


def softplus(z: Array) -> Array:
    """Softplus, a smooth ReLU: log(1 + exp(z)).

    z is an array of any shape. Apply the function to each entry.
    """
    activation: Array = np.logaddexp(0, z)
    return activation


def elu(z: Array, alpha: float) -> Array:
    """The exponential linear unit: z for z >= 0, and alpha * (exp(z) - 1) for z < 0.

    z is an array of any shape. Apply the function to each entry.
    """
    return np.where(z >= 0, z, alpha * np.expm1(np.minimum(z, 0)))


def gelu(z: Array) -> Array:
    """The Gaussian error linear unit: z times the probability that a standard normal is below z.

    z is an array of any shape. Apply the function to each entry. The probability is
    (1 + erf(z / sqrt(2))) / 2, and the usual approximation with tanh is accepted too.
    """
    erf: Array = np.vectorize(math.erf, otypes=[float])(z / math.sqrt(2))
    activation: Array = z * (1 + erf) / 2
    return activation


def swish(z: Array, beta: float) -> Array:
    """Swish: z times the logistic sigmoid of beta * z.

    z is an array of any shape. Apply the function to each entry.
    """
    return z * logistic_sigmoid(beta * z)


def hard_swish(z: Array) -> Array:
    """HardSwish: 0 below -3, z above 3, and z * (z + 3) / 6 in between.

    z is an array of any shape. Apply the function to each entry.
    """
    activation: Array = z * np.clip(z + 3, 0, 6) / 6
    return activation
