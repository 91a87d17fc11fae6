# udl-grade: ch8
import math

import numpy as np


def mnist1d_model():
    from torch import nn

    return nn.Sequential(
        nn.Linear(40, 100), nn.ReLU(), nn.Linear(100, 100), nn.ReLU(), nn.Linear(100, 10)
    )


def weights_init(layer_in):
    from torch import nn

    if isinstance(layer_in, nn.Linear):
        nn.init.normal_(layer_in.weight, 0.0, math.sqrt(2 / layer_in.in_features))
        nn.init.zeros_(layer_in.bias)


def get_model_mean_variance(n_data, n_datasets, n_hidden, sigma_func):
    curves = []
    for _ in range(n_datasets):
        x, y = generate_data(n_data, sigma_func)  # noqa: F821
        beta, omega = fit_model_closed_form(x, y, n_hidden)  # noqa: F821
        curves.append(network(x_model, beta, omega))  # noqa: F821
    return np.mean(curves, axis=0), np.std(curves, axis=0)


def bias_and_variance(hidden_variables, n_data, n_datasets, sigma_func):
    bias = np.zeros((len(hidden_variables), 1))
    variance = np.zeros((len(hidden_variables), 1))
    for k, width in enumerate(hidden_variables):
        mean, std = get_model_mean_variance(n_data, n_datasets, width, sigma_func)
        bias[k] = np.mean((mean - y_func) ** 2)  # noqa: F821
        variance[k] = np.mean(std**2)
    return bias, variance


def distance_ratio(x):
    distances = []
    for i in range(x.shape[1]):
        for j in range(i):
            distances.append(math.dist(x[:, i], x[:, j]))
    return max(distances) / min(distances)


def volume_of_hypersphere(diameter, dimensions):
    radius = diameter / 2
    return radius**dimensions * math.pi ** (dimensions / 2) / math.gamma(dimensions / 2 + 1)


def get_prop_of_volume_in_outer_1_percent(dimension):
    return 1 - 0.99**dimension


def split_dataset(x, y, n_val, n_test):
    order = np.random.permutation(len(y))
    val = order[:n_val]
    test = order[n_val : n_val + n_test]
    train = order[n_val + n_test :]
    return x[:, train], y[train], x[:, val], y[val], x[:, test], y[test]


def k_fold_splits(n_data, k):
    pairs = []
    for fold in range(k):
        train = [i for i in range(n_data) if i % k != fold]
        held_out = [i for i in range(n_data) if i % k == fold]
        pairs.append((np.array(train), np.array(held_out)))
    return pairs


def noise_bias_variance(predictions, y):
    truth = y.mean(axis=0)
    average = predictions.mean(axis=0)
    noise = np.mean((y - truth) ** 2)
    bias = np.mean((average - truth) ** 2)
    variance = np.mean((predictions - average) ** 2)
    return noise, bias, variance


def percent_error(logits, labels):
    mistakes = 0
    for i, label in enumerate(labels):
        if np.argmax(logits[:, i]) != label:
            mistakes += 1
    return 100 * mistakes / len(labels)


def fit_random_features(x, y, beta, Omega):
    hidden = np.maximum(beta + Omega @ x, 0)
    return np.linalg.pinv(hidden.T) @ y
