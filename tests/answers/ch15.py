# udl-grade: ch15
import math
import random

import numpy as np


def softplus(f):
    return math.log1p(math.exp(f))


def compute_discriminator_loss(x_real, x_syn, phi0, phi1):
    real = sum(softplus(-phi0 - phi1 * x) for x in x_real[0])
    return real + sum(softplus(phi0 + phi1 * x) for x in x_syn[0])


def compute_generator_loss(z, theta, phi0, phi1):
    return sum(softplus(phi0 + phi1 * (latent + theta)) for latent in z[0])


def dist_mat():
    return [[abs(i - j) / 9 for j in range(10)] for i in range(10)]


def constraint_matrix():
    A = np.zeros((20, 100))
    for entry in range(100):
        A[entry // 10, entry] = A[10 + entry % 10, entry] = 1
    return A


def divergence(p, q):
    return sum(a * math.log(a / b) if b else math.inf for a, b in zip(p, q, strict=True) if a)


def forward_and_reverse_kl(p, q):
    return divergence(p, q), divergence(q, p)


def jensen_shannon_of_histograms(p, q):
    def entropy(chances):
        return -sum(chance * math.log(chance) for chance in chances if chance)

    return entropy((p + q) / 2) - entropy(p) / 2 - entropy(q) / 2


def wasserstein_of_histograms(p, q):
    carried = cost = 0
    for have, want in zip(p, q, strict=True):
        carried += have - want
        cost += abs(carried)
    return cost


def optimal_discriminator_output(p_real, p_syn):
    return [a / (a + b) if a + b else 0.5 for a, b in zip(p_real, p_syn, strict=True)]


def toy_discriminator_gradient(x_real, x_syn, phi0, phi1):
    dl_dphi0 = dl_dphi1 = 0
    for label, batch in (1, x_real), (0, x_syn):
        for x in batch[0]:
            error = 1 / (1 + math.exp(-phi0 - phi1 * x)) - label
            dl_dphi0 += error
            dl_dphi1 += error * x
    return dl_dphi0, dl_dphi1


def toy_generator_gradients(z, theta, phi0, phi1):
    odds = np.exp(phi0 + phi1 * (z + theta))
    return -phi1 * np.sum(odds / (1 + odds)), -phi1 * np.sum(1 / (1 + odds))


def wasserstein_critic_loss(x_real, x_syn, critic):
    signs = [-1] * x_real.shape[1] + [1] * x_syn.shape[1]
    return critic(np.hstack([x_real, x_syn]))[0] @ signs


def critic_gradient_penalty(x, beta, Omega, omega):
    total = 0
    for example in x.T:
        gradient = omega[0] / np.cosh(beta[:, 0] + Omega @ example) ** 2 @ Omega
        total += (math.hypot(*gradient) - 1) ** 2
    return total


def truncated_latents(D, N, threshold):
    kept = []
    while len(kept) < D * N:
        if abs(z := random.gauss(0, 1)) <= threshold:
            kept.append(z)
    return np.reshape(kept, (D, N))
