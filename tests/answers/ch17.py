# udl-grade: ch17
# ruff: noqa: F821
import math
import random

import numpy as np


def pr_x1_x2(x1_mesh, x2_mesh):
    grid = np.arange(-3, 3, 0.01)
    slices = np.dstack([get_likelihood(x1_mesh, x2_mesh, z) for z in grid])
    return slices @ get_prior(grid) / 100


def draw_samples(n_sample):
    noise = math.sqrt(sigma_sq) * np.random.randn(n_sample, 2)
    points = noise + np.column_stack(f(np.random.randn(n_sample)))
    return list(points[:, 0]), list(points[:, 1])


def get_posterior(x1, x2):
    grid = np.arange(-3, 3, 0.01)
    weights = get_prior(grid) * [get_likelihood(x1, x2, z) for z in grid]
    return grid, weights / sum(weights)


def height(x):
    return x * x + np.sin(x)


def compute_expectation_17_2(phi, n_samples):
    return sum(height(phi**3 + math.exp(phi) * np.random.randn(n_samples, 1))) / n_samples


def compute_df_dx_star(x_star):
    return (height(x_star + 1e-5) - height(x_star - 1e-5)) / 2e-5


def compute_dx_star_dphi(epsilon_star, phi):
    return 3 * phi * phi + math.exp(phi) * epsilon_star


def compute_derivative_of_expectation(phi, n_samples):
    total = 0
    for _ in range(n_samples):
        epsilon = np.random.randn()
        x = phi**3 + math.exp(phi) * epsilon
        total += compute_df_dx_star(x) * compute_dx_star_dphi(epsilon, phi)
    return total / n_samples


def d_log_pr_x_given_phi(x, phi):
    epsilon = (x - phi**3) / math.exp(phi)
    return epsilon * (epsilon + 3 * phi**2 / math.exp(phi)) - 1


def compute_derivative_of_expectation_score_function(phi, n_samples):
    x = np.random.default_rng().normal(phi**3, math.exp(phi), n_samples)
    return height(x) @ d_log_pr_x_given_phi(x, phi) / n_samples


def compute_expectation_17_3(n_samples):
    return np.mean([math.exp(-((random.gauss(0, 1) - 1) ** 4)) for _ in range(n_samples)])


def compute_expectation2b(n_samples):
    y = 3 - np.random.randn(n_samples)
    return f2(y) @ (pr_y(y) / q_y(y)) / n_samples


def gaussian_mixture_density(x, weights, means, variances):
    total = 0
    for weight, mean, variance in zip(weights, means, variances, strict=True):
        total += weight * np.exp(-0.5 * (x - mean) ** 2 / variance) / math.sqrt(math.tau * variance)
    return total


def draw_from_mixture(n_sample, weights, means, variances):
    picks = random.choices(range(len(weights)), weights, k=n_sample)
    return [random.gauss(means[n], variances[n] ** 0.5) for n in picks]


def discrete_elbo(q, prior, likelihood):
    bound = sum(q * np.log(likelihood)) - sum(q * np.log(q / prior))
    return bound, math.log(sum(prior * likelihood)) - bound


def kl_to_standard_normal(mu, Sigma):
    variances = np.linalg.eigvalsh(Sigma)
    return 0.5 * sum(variances + mu**2 - 1 - np.log(variances))


def single_sample_elbo(x, mu, variances, epsilon, decoder, sigma_sq, beta):
    error = x - decoder(epsilon * variances**0.5 + mu)
    fit = -error @ error / (2 * sigma_sq) - len(x) / 2 * math.log(math.tau * sigma_sq)
    return fit - beta / 2 * sum(variances + mu**2 - 1 - np.log(variances))


def encoder_gradients(mu, log_variances, epsilon, dl_dz):
    sigma = np.sqrt(np.exp(log_variances))
    by_sigma = dl_dz * epsilon + sigma - 1 / sigma
    return mu + dl_dz, by_sigma * sigma / 2


def importance_log_likelihood(log_likelihood, log_prior, log_q):
    total = -math.inf
    for term in log_prior - log_q + log_likelihood:
        total = np.logaddexp(total, term)
    return total - math.log(len(log_q))
