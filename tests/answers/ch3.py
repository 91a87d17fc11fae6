# udl-grade: ch3
import math

import numpy as np


def each(rule, values):
    result = np.zeros(np.shape(values))
    for index in np.ndindex(result.shape):
        result[index] = rule(float(values[index]))
    return result


def ReLU(preactivation):
    return each(lambda v: max(v, 0), preactivation)


def shallow_1_1_3(
    x,
    activation_fn,
    phi_0,
    phi_1,
    phi_2,
    phi_3,
    theta_10,
    theta_11,
    theta_20,
    theta_21,
    theta_30,
    theta_31,
):
    p1 = theta_10 + theta_11 * x
    p2 = theta_20 + theta_21 * x
    p3 = theta_30 + theta_31 * x
    h1, h2, h3 = activation_fn(p1), activation_fn(p2), activation_fn(p3)
    w1, w2, w3 = phi_1 * h1, phi_2 * h2, phi_3 * h3
    return phi_0 + w1 + w2 + w3, p1, p2, p3, h1, h2, h3, w1, w2, w3


def least_squares_loss(y_train, y_predict):
    total = 0
    for i in range(len(y_train)):
        total += math.pow(y_train[i] - y_predict[i], 2)
    return total


def fitted_network():
    return -0.3, 2, -4, 4.5, 0, 1, -0.4, 1, -0.75, 1


def shallow_2_1_3(
    x1,
    x2,
    activation_fn,
    phi_0,
    phi_1,
    phi_2,
    phi_3,
    theta_10,
    theta_11,
    theta_12,
    theta_20,
    theta_21,
    theta_22,
    theta_30,
    theta_31,
    theta_32,
):
    p1 = theta_10 + theta_11 * x1 + theta_12 * x2
    p2 = theta_20 + theta_21 * x1 + theta_22 * x2
    p3 = theta_30 + theta_31 * x1 + theta_32 * x2
    h1, h2, h3 = activation_fn(p1), activation_fn(p2), activation_fn(p3)
    w1, w2, w3 = phi_1 * h1, phi_2 * h2, phi_3 * h3
    return phi_0 + w1 + w2 + w3, p1, p2, p3, h1, h2, h3, w1, w2, w3


def shallow_2_2_3(
    x1,
    x2,
    activation_fn,
    phi_10,
    phi_11,
    phi_12,
    phi_13,
    phi_20,
    phi_21,
    phi_22,
    phi_23,
    theta_10,
    theta_11,
    theta_12,
    theta_20,
    theta_21,
    theta_22,
    theta_30,
    theta_31,
    theta_32,
):
    p1 = theta_10 + theta_11 * x1 + theta_12 * x2
    p2 = theta_20 + theta_21 * x1 + theta_22 * x2
    p3 = theta_30 + theta_31 * x1 + theta_32 * x2
    h1, h2, h3 = activation_fn(p1), activation_fn(p2), activation_fn(p3)
    u1, u2, u3 = phi_11 * h1, phi_12 * h2, phi_13 * h3
    v1, v2, v3 = phi_21 * h1, phi_22 * h2, phi_23 * h3
    y1 = phi_10 + u1 + u2 + u3
    y2 = phi_20 + v1 + v2 + v3
    return y1, y2, p1, p2, p3, h1, h2, h3, u1, u2, u3, v1, v2, v3


def number_regions(Di, D):
    total = 0
    for j in range(Di + 1):
        total += math.factorial(D) / (math.factorial(j) * math.factorial(D - j))
    return total


def number_parameters(D_i, D):
    return D * D_i + D + D + 1


def sigmoid(preactivation):
    return [1 / (1 + math.exp(-10 * v)) for v in preactivation]


def heaviside(preactivation):
    return [0 if v < 0 else 1 for v in preactivation]


def logistic_sigmoid(z):
    return each(lambda v: 1 / (1 + math.exp(-v)), z)


def tanh(z):
    return each(lambda v: (math.exp(v) - math.exp(-v)) / (math.exp(v) + math.exp(-v)), z)


def leaky_relu(z, alpha):
    return each(lambda v: v if v >= 0 else alpha * v, z)


def softplus(z):
    return each(lambda v: math.log(1 + math.exp(v)), z)


def elu(z, alpha):
    return each(lambda v: v if v >= 0 else alpha * (math.exp(v) - 1), z)


def gelu(z):
    return each(lambda v: v * (1 + math.erf(v / math.sqrt(2))) / 2, z)


def swish(z, beta):
    return each(lambda v: v / (1 + math.exp(-beta * v)), z)


def hard_swish(z):
    def one(v):
        if v < -3:
            return 0
        if v > 3:
            return v
        return v * (v + 3) / 6

    return each(one, z)


def shallow_network(X, beta_0, Omega_0, beta_1, Omega_1):
    result = [[] for _ in beta_1]
    for n in range(len(X[0])):
        hidden = []
        for d in range(len(beta_0)):
            total = beta_0[d][0]
            for i in range(len(X)):
                total += Omega_0[d][i] * X[i][n]
            hidden.append(max(total, 0))
        for j in range(len(beta_1)):
            total = beta_1[j][0]
            for d in range(len(hidden)):
                total += Omega_1[j][d] * hidden[d]
            result[j].append(total)
    return result


def activation_pattern(x, theta):
    return [[offset + slope * v > 0 for v in x] for offset, slope in theta]


def joint_positions(theta):
    return sorted(-offset / slope for offset, slope in theta if slope != 0)


def region_slopes(theta, phi):
    joints = joint_positions(theta)
    probes = [joints[0] - 1]
    for i in range(len(joints) - 1):
        probes.append((joints[i] + joints[i + 1]) / 2)
    probes.append(joints[-1] + 1)
    slopes = []
    for probe in probes:
        total = 0
        for d in range(len(theta)):
            if theta[d][0] + theta[d][1] * probe > 0:
                total += phi[d + 1] * theta[d][1]
        slopes.append(total)
    return slopes


def shared_joints(theta, phi):
    bends = []
    for row in phi:
        slopes = region_slopes(theta, row)
        bends.append([slopes[i + 1] - slopes[i] for i in range(len(theta))])
    return joint_positions(theta), bends


def approximate(function, low, high, tolerance):
    count = math.ceil((high - low) / math.sqrt(8 * tolerance / 100))
    width = (high - low) / count
    points = [low + i * width for i in range(count + 1)]
    heights = function(np.array(points))
    theta = []
    phi = [heights[0]]
    previous = 0
    for i in range(count):
        slope = (heights[i + 1] - heights[i]) / width
        theta.append([-points[i], 1])
        phi.append(slope - previous)
        previous = slope
    return theta, phi


def summed_units(rows, offsets):
    hidden = np.array(rows, dtype=float)
    return [hidden, np.ones((1, len(rows)))], [np.array(offsets, dtype=float), np.zeros(1)]


def four_regions():
    return summed_units([[1], [1], [1]], [-0.5, -1, -1.5])


def one_region():
    return [[[1], [1], [-1]], [[1, 1, -2]]], [[0, 0, 0], [0]]


def seven_regions():
    return summed_units([[1, 0], [0, 1], [1, 1]], [0, 0, -1])


def sixteen_regions():
    return zaslavsky_network(2, 5)


def eight_regions():
    return orthant_network(3)


def regions_without_biases():
    return summed_units([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]], [0, 0, 0, 0])


def hundred_regions():
    return zaslavsky_network(2, 14)


def orthant_network(D):
    return summed_units(np.eye(D), np.zeros(D))


def zaslavsky_network(D_i, D):
    # Rows of a Vandermonde matrix put the hyperplanes in general position.
    nodes = range(1, D + 1)
    return summed_units([[t**j for j in range(D_i)] for t in nodes], [t**D_i for t in nodes])
