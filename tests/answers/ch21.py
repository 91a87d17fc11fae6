# udl-grade: ch21
import itertools
import math

import matplotlib.pyplot as plt
import numpy as np


def compute_probability_get_loan(scores, counts, threshold):
    return sum(counts[np.searchsorted(scores, threshold) :]) / sum(counts)


def lowest_score_needed(scores, counts, rate):
    wanted = rate * sum(counts)
    for score, count in zip(scores[::-1], counts[::-1], strict=True):
        wanted -= count
        if wanted <= 0:
            return score
    return -math.inf


def demographic_parity_thresholds(scores, bad_0, good_0, bad_1, good_1):
    return [lowest_score_needed(scores, n, 0.6) for n in (bad_0 + good_0, bad_1 + good_1)]


def equal_opportunity_thresholds(scores, bad_0, good_0, bad_1, good_1):
    return [lowest_score_needed(scores, n, 0.8) for n in (good_0, good_1)]


def ice_plot(model, x, k):
    values, outputs = np.arange(1000) / 1000, []
    for value in values:
        changed = x.copy()
        changed[k] = value
        outputs.append(model.get_output(changed).item())
    plt.plot(values, outputs)


def lime_explanation(black_box, x):
    points = x + (np.random.rand(4, 100) - 0.5) / 10
    outputs = black_box.get_output(points)
    covariance = np.cov(np.vstack([points, outputs]))
    phi = np.linalg.solve(covariance[:4, :4], covariance[:4, 4])
    return outputs.mean() - phi @ points.mean(axis=1), phi, points, outputs


def group_error_rates(y, y_hat, group):
    groups = range(max(group) + 1)
    return [[y_hat[(group == g) & (y == kind)].mean() for g in groups] for kind in (1, 0)]


def demographic_parity_gap(y_hat, group):
    shares = [y_hat[group == g].mean() for g in set(group)]
    return max(shares) - min(shares)


def equalized_odds_gap(y, y_hat, group):
    rates = group_error_rates(y, y_hat, group)
    return max(abs(a - b) for rate in rates for a, b in itertools.combinations(rate, 2))


def area_under_roc(scores, y):
    cuts = [math.inf, *sorted(set(scores), reverse=True)]
    hits, alarms = ([np.mean(scores[y == kind] >= cut) for cut in cuts] for kind in (1, 0))
    return np.trapezoid(hits, alarms)


def partial_dependence_curves(f, X, k, values):
    curves = []
    for example in X.T:
        copies = np.tile(example[:, None], len(values))
        copies[k] = values
        curves.append(f(copies))
    return np.array(curves), sum(curves) / len(curves)


def distance_weighted_lime(X, y, x, width):
    scales = np.array([math.exp(-(math.dist(p, x[:, 0]) ** 2) / (4 * width**2)) for p in X.T])
    rows = [scale * np.append(point, 1) for scale, point in zip(scales, X.T, strict=True)]
    *phi, beta = np.linalg.lstsq(np.array(rows), scales * y)[0]
    return beta, phi
