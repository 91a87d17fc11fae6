# udl-grade: 3.1/ReLU,3.1/shallow_1_1_3,3.1/least_squares_loss,3.3,3.4,5.3/softmax
"""Answers with common mistakes, to demonstrate the failure reports."""

import math

import numpy as np

Di = 10


def ReLU(preactivation):
    preactivation[preactivation < 0] = 0
    return preactivation


def least_squares_loss(y_train, y_predict):
    return np.mean((y_train - y_predict) ** 2)


def number_regions(Di, D):
    return sum(math.comb(D, j) for j in range(Di))


def number_parameters(D_i, D):
    return (Di + 1) * D + D + 1


def sigmoid(preactivation):
    raise NotImplementedError


def heaviside(preactivation):
    if preactivation >= 0:
        return 1
    return 0


def softmax(model_out):
    exponentials = np.exp(model_out)
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def shallow_1_1_3(x, activation_fn, phi_0, phi_1, phi_2, phi_3,
                  theta_10, theta_11, theta_20, theta_21, theta_30, theta_31):  # fmt: skip
    pre_1 = theta_10 + theta_11 * x
    pre_2 = theta_20 + theta_11 * x
    pre_3 = theta_30 + theta_31 * x
    h1, h2, h3 = map(activation_fn, (pre_1, pre_2, pre_3))
    terms = h1 * phi_1, h2 * phi_2, h3 * phi_3
    return phi_0 + sum(terms), pre_1, pre_2, pre_3, h1, h2, h3, *terms
