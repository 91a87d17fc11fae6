# udl-grade: ch14
import math
from statistics import NormalDist

import numpy as np


def components(point, weights, means, sigmas):
    return [w * NormalDist(m, s).pdf(point) for w, m, s in zip(weights, means, sigmas, strict=True)]


def mixture_negative_log_likelihood(x, weights, means, sigmas):
    return -sum(np.log(sum(components(point, weights, means, sigmas))) for point in x)


def mixture_mean_gradient(x, weights, means, sigmas):
    slope = np.zeros(len(means))
    for point in x:
        parts = np.array(components(point, weights, means, sigmas))
        slope -= parts / parts.sum() * (point - means) / sigmas**2
    return slope


def k_means_step(X, centers):
    labels = range(centers.shape[1])
    assignments = [min(labels, key=lambda k: math.dist(x, centers[:, k])) for x in X.T]
    for k in labels:
        if members := [x for x, label in zip(X.T, assignments, strict=True) if label == k]:
            centers[:, k] = sum(members) / len(members)
    return assignments, centers


def inception_score(probabilities):
    def entropy(p):
        return -sum(p * np.log(p + 1e-12))

    return math.exp(entropy(probabilities.mean(axis=1)) - entropy(probabilities).mean())


def frechet_distance(real, generated):
    means = [points.mean(axis=1) for points in (real, generated)]
    one, other = (np.linalg.cholesky(np.cov(points)) for points in (real, generated))
    overlap = np.linalg.svd(one.T @ other, compute_uv=False).sum()
    return math.dist(*means) ** 2 + np.sum(one**2) + np.sum(other**2) - 2 * overlap


def manifold_precision_recall(real, generated, k):
    def covered(points, centers):
        balls = [(c, sorted(math.dist(c, other) for other in centers)[k]) for c in centers]
        return sum(any(math.dist(p, c) <= r for c, r in balls) for p in points) / len(points)

    return covered(generated.T, real.T), covered(real.T, generated.T)
