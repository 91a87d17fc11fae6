"""Reference solutions for notebooks 3.1 to 3.4."""

import math

import numpy as np

from udl_solutions import Activation, Array

# fmt: off
X_TRAIN = np.array([
    0.09291784, 0.46809093, 0.93089486, 0.67612654, 0.73441752, 0.86847339, 0.49873225,
    0.51083168, 0.18343972, 0.99380898, 0.27840809, 0.38028817, 0.12055708, 0.56715537,
    0.92005746, 0.77072270, 0.85278176, 0.05315950, 0.87168699, 0.58858043,
])
Y_TRAIN = np.array([
    -0.15934537, 0.18195445, 0.45127015, 0.13921448, 0.09366691, 0.30567674, 0.37229117,
    0.40716968, -0.08131792, 0.41187806, 0.36943738, 0.39943270, 0.01906257, 0.35820410,
    0.45256496, -0.01831210, 0.02957665, -0.24354444, 0.14803884, 0.26824970,
])
"""The twenty points that notebook 3.1 fits."""
# fmt: on


def ReLU(preactivation: Array) -> Array:
    """The rectified linear unit.

    The argument is an array. Return an array of the same shape, with each negative entry replaced
    by zero.
    """
    activation: Array = np.maximum(preactivation, 0)
    return activation


def shallow_1_1_3(
    x: Array, activation_fn: Activation,
    phi_0: float, phi_1: float, phi_2: float, phi_3: float,
    theta_10: float, theta_11: float, theta_20: float, theta_21: float,
    theta_30: float, theta_31: float,
) -> tuple[Array, ...]:  # fmt: skip
    """A network with one input, three hidden units and one output.

    x has shape (N,). Unit d has offset theta_d0 and slope theta_d1, and applies activation_fn.
    Return ten arrays of shape (N,): the output y, the three pre-activations, the three
    activations, and the three activations weighted by phi_1, phi_2 and phi_3.
    """
    pre = [theta_10 + theta_11 * x, theta_20 + theta_21 * x, theta_30 + theta_31 * x]
    hidden = [activation_fn(z) for z in pre]
    y, weighted = _compute_output(hidden, phi_0, phi_1, phi_2, phi_3)
    return y, *pre, *hidden, *weighted


def least_squares_loss(y_train: Array, y_predict: Array) -> float:
    """The least squares loss.

    Both arrays have shape (I,). Return the sum of their squared differences.
    """
    return float(np.sum((y_train - y_predict) ** 2))


def fitted_network() -> tuple[float, ...]:
    """Parameters of shallow_1_1_3, with ReLU, that fit the twenty points of notebook 3.1.

    Return (phi_0, phi_1, phi_2, phi_3, theta_10, theta_11, theta_20, theta_21, theta_30,
    theta_31) with a least squares loss below 3. The predictions must vary by at least 0.1, and be
    positively correlated with y. To two decimal places, the points are:
    x = .05, .09, .12, .18, .28, .38, .47, .50, .51, .57,
        .59, .68, .73, .77, .85, .87, .87, .92, .93, .99
    y = -.24, -.16, .02, -.08, .37, .40, .18, .37, .41, .36,
        .27, .14, .09, -.02, .03, .31, .15, .45, .45, .41
    """
    # With the joints fixed, finding the optimal phi is a linear least squares problem.
    theta = np.array([[0.33, -1.0], [-0.52, 1.0], [-0.77, 1.0]])
    hidden = ReLU(theta[:, :1] + theta[:, 1:] * X_TRAIN)
    phi = np.linalg.lstsq(np.vstack([np.ones_like(X_TRAIN), hidden]).T, Y_TRAIN)[0]
    return *phi, *theta.ravel()


def shallow_2_1_3(
    x1: Array, x2: Array, activation_fn: Activation,
    phi_0: float, phi_1: float, phi_2: float, phi_3: float,
    theta_10: float, theta_11: float, theta_12: float,
    theta_20: float, theta_21: float, theta_22: float,
    theta_30: float, theta_31: float, theta_32: float,
) -> tuple[Array, ...]:  # fmt: skip
    """A network with two inputs, three hidden units and one output.

    x1 and x2 are grids of the same shape. Unit d has offset theta_d0, slopes theta_d1 and theta_d2,
    and applies activation_fn. Return ten grids: the output y, the three pre-activations, the
    three activations, and the three activations weighted by phi_1, phi_2 and phi_3.
    """
    pre = [
        theta_10 + theta_11 * x1 + theta_12 * x2,
        theta_20 + theta_21 * x1 + theta_22 * x2,
        theta_30 + theta_31 * x1 + theta_32 * x2,
    ]
    hidden = [activation_fn(z) for z in pre]
    y, weighted = _compute_output(hidden, phi_0, phi_1, phi_2, phi_3)
    return y, *pre, *hidden, *weighted


def shallow_2_2_3(
    x1: Array, x2: Array, activation_fn: Activation,
    phi_10: float, phi_11: float, phi_12: float, phi_13: float,
    phi_20: float, phi_21: float, phi_22: float, phi_23: float,
    theta_10: float, theta_11: float, theta_12: float,
    theta_20: float, theta_21: float, theta_22: float,
    theta_30: float, theta_31: float, theta_32: float,
) -> tuple[Array, ...]:  # fmt: skip
    """A network with two inputs, three hidden units and two outputs.

    The hidden units are those of shallow_2_1_3, and apply activation_fn. Output j has offset
    phi_j0 and gives unit d the weight phi_jd. Return fourteen grids: y1, y2, the three
    pre-activations, the three activations, the three weighted activations of y1, and those of y2.
    """
    theta = theta_10, theta_11, theta_12, theta_20, theta_21, theta_22, theta_30, theta_31, theta_32
    y1, *parts = shallow_2_1_3(x1, x2, activation_fn, phi_10, phi_11, phi_12, phi_13, *theta)
    y2, weighted = _compute_output(parts[3:6], phi_20, phi_21, phi_22, phi_23)
    return y1, y2, *parts, *weighted


def _compute_output(
    hidden: list[Array], offset: float, *weights: float
) -> tuple[Array, list[Array]]:
    """Return one output, and the weighted activations that it sums."""
    weighted = [weight * h for weight, h in zip(weights, hidden, strict=True)]
    return offset + weighted[0] + weighted[1] + weighted[2], weighted


def number_regions(Di: int, D: int) -> int:
    """The maximum number of linear regions that a shallow network can have.

    It has Di inputs and D hidden units, with 0 <= Di <= D. By Zaslavsky's formula, the count is
    the sum of the binomial coefficients "D choose j" for j = 0 to Di.
    """
    return sum(math.comb(D, j) for j in range(Di + 1))


def number_parameters(D_i: int, D: int) -> int:
    """The number of parameters of a shallow network.

    It has D_i inputs, D hidden units and one output. Count the weights and the biases.
    """
    return (D_i + 1) * D + (D + 1)


def sigmoid(preactivation: Array) -> Array:
    """The steep sigmoid of notebook 3.4: 1 / (1 + exp(-10 z)).

    The argument has shape (N,). Return an array of the same shape.
    """
    activation: Array = 1 / (1 + np.exp(-10 * preactivation))
    return activation


def heaviside(preactivation: Array) -> Array:
    """The Heaviside step function: 0 for z < 0, and 1 for z >= 0.

    The argument has shape (N,). Return an array of the same shape.
    """
    return np.where(preactivation >= 0, 1.0, 0.0)
