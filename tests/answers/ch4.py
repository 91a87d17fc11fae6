# udl-grade: ch4
import math
import random
from fractions import Fraction
from itertools import pairwise

import numpy as np


def times(A, B):
    result = []
    for i in range(len(A)):
        row = []
        for j in range(len(B[0])):
            row.append(sum(A[i][k] * B[k][j] for k in range(len(B))))
        result.append(row)
    return result


def layer(beta, Omega, X):
    product = times(Omega, X)
    return [[beta[i][0] + v for v in product[i]] for i in range(len(beta))]


def net12_out(
    x,
    n1_phi_0,
    n1_phi_1,
    n1_phi_2,
    n1_phi_3,
    n1_theta_10,
    n1_theta_11,
    n1_theta_20,
    n1_theta_21,
    n1_theta_30,
    n1_theta_31,
    n2_phi_0,
    n2_phi_1,
    n2_phi_2,
    n2_phi_3,
    n2_theta_10,
    n2_theta_11,
    n2_theta_20,
    n2_theta_21,
    n2_theta_30,
    n2_theta_31,
):
    result = []
    for v in x:
        y = n1_phi_0
        y += n1_phi_1 * max(0, n1_theta_10 + n1_theta_11 * v)
        y += n1_phi_2 * max(0, n1_theta_20 + n1_theta_21 * v)
        y += n1_phi_3 * max(0, n1_theta_30 + n1_theta_31 * v)
        z = n2_phi_0
        z += n2_phi_1 * max(0, n2_theta_10 + n2_theta_11 * y)
        z += n2_phi_2 * max(0, n2_theta_20 + n2_theta_21 * y)
        z += n2_phi_3 * max(0, n2_theta_30 + n2_theta_31 * y)
        result.append(z)
    return result


def shallow_1_1_3_3(x, activation_fn, phi, psi, theta):
    first = [activation_fn(theta[d][0] + theta[d][1] * x) for d in (1, 2, 3)]
    y = phi[0][0]
    before, after, weighted = [], [], []
    for d in (1, 2, 3):
        total = psi[d][0]
        for e in (1, 2, 3):
            total = total + psi[d][e] * first[e - 1]
        before.append(total)
        after.append(activation_fn(total))
        weighted.append(phi[d][0] * after[-1])
        y = y + weighted[-1]
    return [y, *before, *after, *weighted]


def matrix_form(
    n1_phi_0,
    n1_phi_1,
    n1_phi_2,
    n1_phi_3,
    n1_theta_10,
    n1_theta_11,
    n1_theta_20,
    n1_theta_21,
    n1_theta_30,
    n1_theta_31,
):
    beta_0 = [[n1_theta_10], [n1_theta_20], [n1_theta_30]]
    Omega_0 = [[n1_theta_11], [n1_theta_21], [n1_theta_31]]
    return beta_0, Omega_0, [[n1_phi_0]], [[n1_phi_1, n1_phi_2, n1_phi_3]]


def composition_matrix_form(
    n1_phi_0,
    n1_phi_1,
    n1_phi_2,
    n1_phi_3,
    n1_theta_10,
    n1_theta_11,
    n1_theta_20,
    n1_theta_21,
    n1_theta_30,
    n1_theta_31,
    n2_phi_0,
    n2_phi_1,
    n2_phi_2,
    n2_phi_3,
    n2_theta_10,
    n2_theta_11,
    n2_theta_20,
    n2_theta_21,
    n2_theta_30,
    n2_theta_31,
):
    beta_0 = [[n1_theta_10], [n1_theta_20], [n1_theta_30]]
    Omega_0 = [[n1_theta_11], [n1_theta_21], [n1_theta_31]]
    units = [(n2_theta_10, n2_theta_11), (n2_theta_20, n2_theta_21), (n2_theta_30, n2_theta_31)]
    beta_1 = []
    Omega_1 = []
    for offset, slope in units:
        beta_1.append([offset + slope * n1_phi_0])
        Omega_1.append([slope * n1_phi_1, slope * n1_phi_2, slope * n1_phi_3])
    return beta_0, Omega_0, beta_1, Omega_1, [[n2_phi_0]], [[n2_phi_1, n2_phi_2, n2_phi_3]]


def random_parameters(D_i, D_1, D_2, D_3, D_o):
    sizes = [D_i, D_1, D_2, D_3, D_o]
    result = []
    for k in range(4):
        for columns in (1, sizes[k]):
            result.append([[random.random() for _ in range(columns)] for _ in range(sizes[k + 1])])
    return result


def deep_network(X, betas, Omegas):
    for k in range(len(betas) - 1):
        X = [[max(0, v) for v in row] for row in layer(betas[k], Omegas[k], X)]
    return layer(betas[-1], Omegas[-1], X)


def deep_parameter_count(widths):
    total = 0
    for k in range(1, len(widths)):
        total += widths[k] * widths[k - 1] + widths[k]
    return total


def compose_networks(betas_1, Omegas_1, betas_2, Omegas_2):
    beta = layer(betas_2[0], Omegas_2[0], betas_1[1])
    Omega = times(Omegas_2[0], Omegas_1[1])
    return [betas_1[0], beta, betas_2[1]], [Omegas_1[0], Omega, Omegas_2[1]]


def collapse_layers(betas, Omegas):
    beta = betas[0]
    Omega = Omegas[0]
    for k in range(1, len(betas)):
        beta = layer(betas[k], Omegas[k], beta)
        Omega = times(Omegas[k], Omega)
    return beta, Omega


def normalize_units(betas, Omegas):
    betas = [np.array(beta) for beta in betas]
    Omegas = [np.array(Omega) for Omega in Omegas]
    for k in range(len(Omegas) - 1):
        for d in range(len(Omegas[k])):
            length = math.sqrt(sum(v * v for v in Omegas[k][d]))
            Omegas[k][d] /= length
            betas[k][d] /= length
            for row in Omegas[k + 1]:
                row[d] *= length
    return betas, Omegas


def add_hidden_layer(betas, Omegas):
    width = len(betas[-2])
    zeros = [[0] for _ in range(width)]
    identity = [[1 if i == j else 0 for j in range(width)] for i in range(width)]
    return [*betas[:-1], zeros, betas[-1]], [*Omegas[:-1], identity, Omegas[-1]]


def sawtooth(D):
    # The first piece is half as long as the others, and the third unit faces left to supply it.
    slope = D + 0.5
    facing = np.ones(D)
    facing[2] = -1
    joints = (np.arange(D) + 0.5) / slope
    changes = 2 * slope * (-1.0) ** np.arange(1, D + 1)
    changes[0] = -3 * slope
    offset = -changes[2] * joints[2]
    return [facing[:, None], changes[None, :]], [-facing * joints, np.array([offset])]


def feed_into(first, second):
    (W, b), (V, c) = first, second
    return [*W[:-1], V[0] @ W[-1], *V[1:]], [*b[:-1], V[0] @ b[-1] + c[0], *c[1:]]


def zigzag_of_three():
    return sawtooth(3)


def zigzag_of_four():
    return sawtooth(4)


def two_layers_of_three():
    return folding_network(3, 2)


def three_layers_of_three():
    return folding_network(3, 3)


def two_layers_of_two():
    return [[[-1], [1]], [[-1, -1], [-1, -1]], [[1, 1]]], [[0, -1], [1, 2], [0]]


def folding_network(D, K):
    network = sawtooth(D)
    for _ in range(K - 1):
        network = feed_into(network, sawtooth(D))
    return network


def folded_square():
    W, b = sawtooth(3)
    fold = [np.kron(np.eye(2), w) for w in W], [np.tile(v, 2) for v in b]
    angles = np.pi * np.arange(6) / 7 * 2
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    lines = [normals, np.ones((1, 6))], [-normals @ [0.5, 0.5] - 0.05, np.zeros(1)]
    return feed_into(fold, lines)


def deep_beats_shallow(n_parameters):
    return folding_network(3, 2 if n_parameters < 34 else 3)


def count_linear_regions(weights, biases, low, high):
    layers = [
        (np.array(W).astype(int).astype(object), np.ravel(b).astype(int).astype(object))
        for W, b in zip(weights, biases, strict=True)
    ]

    def preactivations(x, depth):
        values = np.array([x], dtype=object)
        for W, b in layers[:depth]:
            values = np.maximum(W @ values + b, 0)
        W, b = layers[depth]
        return W @ values + b

    points = [Fraction(low), Fraction(high)]
    for depth in range(len(layers) - 1):
        found = set(points)
        samples = [(x, preactivations(x, depth)) for x in points]
        for (left, us), (right, vs) in pairwise(samples):
            for u, v in zip(us, vs, strict=True):
                if u * v < 0:
                    found.add(left + (right - left) * u / (u - v))
        points = sorted(found)
    graph = [(x, preactivations(x, len(layers) - 1)[0]) for x in points]
    slopes = [(v - u) / (right - left) for (left, u), (right, v) in pairwise(graph)]
    return 1 + sum(s != t for s, t in pairwise(slopes))
