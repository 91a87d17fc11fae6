# udl-grade: ch3
"""Example answers to chapter 3 of Understanding Deep Learning."""

import math

import numpy as np

# --- 3.1 ---


def ReLU(preactivation):
    return preactivation.clip(0.0)


def shallow_1_1_3(x, activation_fn, phi_0, phi_1, phi_2, phi_3,
                  theta_10, theta_11, theta_20, theta_21, theta_30, theta_31):  # fmt: skip
    pre = theta_11 * x + theta_10, theta_21 * x + theta_20, theta_31 * x + theta_30
    h1, h2, h3 = map(activation_fn, pre)
    terms = h1 * phi_1, h2 * phi_2, h3 * phi_3
    return phi_0 + sum(terms), *pre, h1, h2, h3, *terms


def least_squares_loss(y_train, y_predict):
    errors = y_train - y_predict
    return errors @ errors


def fitted_network():
    # The curve increases to x = 0.35, is constant to 0.5, decreases to 0.77, then increases.
    phi = 0.36, -1.9, -1.3, 3.2
    theta = 0.35, -1.0, -0.5, 1.0, -0.77, 1.0
    return *phi, *theta


# --- 3.2 ---


def compute_output(offset, weights, hidden):
    terms = [w * h for w, h in zip(weights, hidden, strict=True)]
    return offset + sum(terms), terms


def compute_preactivations(x1, x2, *theta):
    return [a + b * x1 + c * x2 for a, b, c in np.reshape(theta, (3, 3))]


def shallow_2_1_3(x1, x2, activation_fn, phi_0, phi_1, phi_2, phi_3, *theta):
    pre = compute_preactivations(x1, x2, *theta)
    hidden = [activation_fn(z) for z in pre]
    y, terms = compute_output(phi_0, [phi_1, phi_2, phi_3], hidden)
    return y, *pre, *hidden, *terms


def shallow_2_2_3(x1, x2, activation_fn, phi_10, phi_11, phi_12, phi_13,
                  phi_20, phi_21, phi_22, phi_23, *theta):  # fmt: skip
    pre = compute_preactivations(x1, x2, *theta)
    hidden = [activation_fn(z) for z in pre]
    y1, terms1 = compute_output(phi_10, [phi_11, phi_12, phi_13], hidden)
    y2, terms2 = compute_output(phi_20, [phi_21, phi_22, phi_23], hidden)
    return y1, y2, *pre, *hidden, *terms1, *terms2


# --- 3.3 ---


def number_regions(Di, D):
    total, coefficient = 0, 1
    for j in range(int(Di) + 1):
        total += coefficient
        coefficient = coefficient * (D - j) // (j + 1)
    return total


def number_parameters(D_i, D):
    weights = D_i * D + D
    biases = D + 1
    return weights + biases


# --- 3.4 and the other activation functions ---


def sigmoid(preactivation):
    return 1 / (1 + np.exp(-10 * preactivation))


def heaviside(preactivation):
    return 1 - (preactivation < 0)


def logistic_sigmoid(z):
    return np.reciprocal(1 + np.exp(-z))


def tanh(z):
    return 1 - 2 / (np.exp(2 * z) + 1)


def leaky_relu(z, alpha):
    return np.maximum(z, alpha * z)


def softplus(z):
    return ReLU(z) + np.log1p(np.exp(-abs(z)))


def elu(z, alpha):
    return ReLU(z) + alpha * (np.exp(np.minimum(z, 0)) - 1)


def gelu(z):
    return 0.5 * z * (1 + np.vectorize(math.erf)(z / 2**0.5))


def swish(z, beta):
    return z / (1 + np.exp(-beta * z))


def hard_swish(z):
    return np.select([z < -3, z > 3], [0, z], z * (z + 3) / 6)


# --- The anatomy of a shallow network ---


def shallow_network(X, beta_0, Omega_0, beta_1, Omega_1):
    hidden = ReLU(Omega_0 @ X + beta_0)
    return Omega_1 @ hidden + beta_1


def activation_pattern(x, theta):
    return np.array([offset + slope * x > 0 for offset, slope in theta])


def joint_positions(theta):
    return sorted(-offset / slope for offset, slope in theta if slope != 0)


def sort_bends(theta, weights):
    joints = -theta[:, 0] / theta[:, 1]
    order = joints.argsort()
    return joints[order], (weights * abs(theta[:, 1]))[..., order]


def region_slopes(theta, phi):
    has_negative_slope = theta[:, 1] < 0  # these are the units that are active left of all joints
    first_slope = phi[1:][has_negative_slope] @ theta[has_negative_slope, 1]
    return np.cumsum([first_slope, *sort_bends(theta, phi[1:])[1]])


def shared_joints(theta, phi):
    return sort_bends(theta, phi[:, 1:])


def approximate(function, low, high, tolerance):
    piece_count = math.ceil((high - low) * math.sqrt(12.5 / tolerance))
    xs = np.linspace(low, high, piece_count + 1)
    ys = function(xs)
    theta, phi, previous_slope = [], [ys[0]], 0
    for i in range(piece_count):
        slope = (ys[i + 1] - ys[i]) / (xs[i + 1] - xs[i])
        theta.append([-xs[i], 1])
        phi.append(slope - previous_slope)
        previous_slope = slope
    return np.array(theta), np.array(phi)


# --- Region challenges ---


def build_summing_network(weights, biases):
    return [np.array(weights), np.ones((1, len(biases)))], [np.array(biases), [0]]


def build_tangent_network(count):
    """Return a network whose boundaries are `count` tangents to a parabola.

    No two of them are parallel, and no three meet in one point.
    """
    tangent_points = range(count)
    return build_summing_network(
        [[2 * t, -1] for t in tangent_points], [-t * t for t in tangent_points]
    )


def four_regions():
    return build_summing_network([[1], [-1], [1]], [-0.4, 0.9, -1.6])


def one_region():
    # 2 ReLU(x) - 2 ReLU(-x) is the line 2x.
    return [[[1], [1], [-1]], [[1, 1, -2]]], [[0, 0, 0], [0]]


def seven_regions():
    return build_tangent_network(3)


def sixteen_regions():
    return build_tangent_network(5)


def hundred_regions():
    units = 2
    while number_regions(2, units) < 100:
        units += 1
    return build_summing_network(np.random.randn(units, 2), np.random.randn(units))


def orthant_network(D):
    return build_summing_network(np.identity(D), [0] * D)


def eight_regions():
    return build_summing_network(np.identity(3), [1, 2, 3])


def regions_without_biases():
    return build_summing_network([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 2, 3]], [0] * 4)


def zaslavsky_network(D_i, D):
    return build_summing_network(np.random.randn(D, D_i), np.random.randn(D))


if __name__ == "__main__":
    print(ReLU(np.array([-1.0, 2.0])), number_regions(2, 3))
