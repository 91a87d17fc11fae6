# udl-grade: ch16
# ruff: noqa: F821
import math
import random

import numpy as np


def pr_x(z, pr_z, f, df_dz):
    x = f(z)
    return x, pr_z * abs(np.gradient(z, x))


def x_samples(n_sample, f):
    return f(np.array([[random.gauss(0, 1)] for _ in range(n_sample)]))


def g(h, phi):
    height = 0
    for k, rise in enumerate(np.ravel(phi)):
        height += rise * min(max(h * len(phi) - k, 0), 1)
    return height


def parameters(earlier):
    networks = get_phi, shallow_network_phi_h1, shallow_network_phi_h1h2, shallow_network_phi_h1h2h3
    return networks[len(earlier)](*earlier)


def forward_mapping(h1, h2, h3, h4):
    h = [h1, h2, h3, h4]
    return [g(h[d], parameters(h[:d])) for d in range(4)]


def backward_mapping(h1_prime, h2_prime, h3_prime, h4_prime):
    h = []
    for output in h1_prime, h2_prime, h3_prime, h4_prime:
        h.append(g_inverse(output, parameters(h)))
    return h


def fixed_point_iteration(f, z0):
    path = [z0, f(z0)]
    while len(path) <= 20 and abs(path[-1] - path[-2]) > 1e-4:
        path.append(f(path[-1]))
    return path[-1]


def fixed_point_iteration_z_plus_f(f, y, z0):
    while abs(error := z0 + f(z0) - y) > 1e-6:
        z0 -= error
    return z0


def lu_linear_flow(h, beta, P, L, U, d):
    h = U.dot(h) + d[:, None] * h
    return P.dot(L.dot(h)) + beta, math.log(abs(math.prod(d)))


def affine_coupling(h, log_scale, shift):
    n, result = len(h) // 2, h.copy()
    scale = np.exp(log_scale(h[:n]))
    result[n:] = shift(h[:n]) + scale * h[n:]
    return result, np.log(scale.prod(axis=0))


def affine_coupling_inverse(h_prime, log_scale, shift):
    n, h = len(h_prime) // 2, h_prime.copy()
    h[n:] -= shift(h[:n])
    h[n:] /= np.exp(log_scale(h[:n]))
    return h


def reversible_block_inverse(h1_prime, h2_prime, f1, f2):
    state = [h1_prime, h2_prime]
    for half, network in (1, f2), (0, f1):
        state[half] = state[half] - network(state[1 - half])
    return state


def flow_negative_log_likelihood(x, inverse, jacobian):
    likelihood = 1
    for i in range(x.shape[1]):
        z = inverse(x[:, i])
        for entry in z:
            likelihood *= math.exp(-entry * entry / 2) / math.sqrt(math.tau)
        likelihood /= abs(np.linalg.det(jacobian(z)))
    return -math.log(likelihood)


def residual_log_determinant(J, n_terms):
    power, total = np.eye(len(J)), 0
    for k in range(1, n_terms + 1):
        power = power @ J
        total += (-1) ** (k + 1) * power.diagonal().sum() / k
    return total


def hutchinson_trace(times_A, epsilon):
    return sum(e @ times_A(e) for e in epsilon.T) / epsilon.shape[1]
