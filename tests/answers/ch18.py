# udl-grade: ch18
import math

import numpy as np

beta = 0.01511
generator = np.random.default_rng()


def diffuse_one_step(z, b):
    return generator.normal(z * (1 - b) ** 0.5, b**0.5)


def diffusion_kernel(x, t, beta):
    mean, variance = x, 0
    for _ in range(t):
        mean, variance = mean * math.sqrt(1 - beta), variance * (1 - beta) + beta
    return mean, math.sqrt(variance)


def diffusion_marginal(grid, density, t, beta):
    if not t:
        return density
    total = np.zeros(len(grid))
    for x, height in zip(grid, density, strict=True):
        mean, width = diffusion_kernel(x, t, beta)
        for j, z in enumerate(grid):
            total[j] += height * math.exp(-(((z - mean) / width) ** 2) / 2) / width
    return total * (grid[1] - grid[0]) / math.sqrt(math.tau)


def conditional_diffusion_distribution(x, z_t, t, beta):
    prior_mean, prior_width = diffusion_kernel(x, t - 1, beta)
    variance = 1 / (1 / prior_width**2 + (1 - beta) / beta)
    mean = variance * (prior_mean / prior_width**2 + z_t * math.sqrt(1 - beta) / beta)
    return mean, math.sqrt(variance)


def walk(move, T, sigma, n):
    path = np.empty((T + 1, n))
    path[-1] = generator.standard_normal(n)
    for i in reversed(range(T)):
        path[i] = move(i, path[i + 1])
        if i:
            path[i] += sigma * generator.standard_normal(n)
    return path


def sample_18_2(model, T, sigma_t, n_samples):
    return walk(lambda i, z: model[i].predict(z), T, sigma_t, n_samples)


def get_data_pairs(x_train, t, beta):
    mean, width = diffusion_kernel(x_train, t, beta)
    noise = generator.standard_normal(len(x_train))
    return mean + width * noise, noise


def sample_18_3(model, T, sigma_t, n_samples):
    def move(i, z):
        width = diffusion_kernel(1, i + 1, beta)[1]
        return z * (1 - beta) ** -0.5 - beta * (1 - beta) ** -0.5 * model[i].predict(z) / width

    return walk(move, T, sigma_t, n_samples)


def sample_ddim(model, T, sigma_t, n_samples):
    def move(i, z):
        noise = model[i].predict(z)
        now, then = (diffusion_kernel(1, steps, beta)[1] for steps in (i + 2, i + 1))
        return (z - now * noise) / math.sqrt(1 - beta) + math.sqrt(then**2 - sigma_t**2) * noise

    return walk(move, T, sigma_t, n_samples)


def schedule_alphas(betas):
    return [math.prod(1 - b for b in betas[: i + 1]) for i in range(len(betas))]


def undo_diffusion(z_t, epsilon, alpha_t):
    return z_t * alpha_t**-0.5 - epsilon * math.sqrt(1 / alpha_t - 1)


def reverse_step_mean(z_t, g, t, betas):
    before, now = [1, *schedule_alphas(betas)][t - 1 : t + 1]
    b, x = betas[t - 1], undo_diffusion(z_t, g, now)
    return ((1 - before) * math.sqrt(1 - b) * z_t + math.sqrt(before) * b * x) / (1 - now)


def noise_prediction_loss(g, x, epsilons, betas):
    total, kept = 0, 1
    for i in range(len(betas)):
        kept *= 1 - betas[i]
        estimate = g(kept**0.5 * x + (1 - kept) ** 0.5 * epsilons[i], i + 1)
        total += np.linalg.norm(estimate - epsilons[i]) ** 2
    return total


def full_covariance_kl(a, A, b, B):
    ratios = np.linalg.eigvals(np.linalg.solve(B, A)).real
    return (sum(r - 1 - math.log(r) for r in ratios) + (b - a) @ np.linalg.solve(B, b - a)) / 2


def classifier_guided_step(z_hat, z_t, Omega, c, sigma_t, epsilon):
    odds = [math.exp(row @ z_t) for row in Omega]
    pull = sum(odd * (Omega[c] - row) for odd, row in zip(odds, Omega, strict=True)) / sum(odds)
    return z_hat + sigma_t * (sigma_t * pull + epsilon)
