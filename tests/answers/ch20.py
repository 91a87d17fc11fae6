# udl-grade: ch20
import numpy as np


def train_data_x_randomized(x):
    return np.random.default_rng().permuted(x, axis=0)


def train_data_y_permuted(y):
    return y[np.argsort(np.random.rand(len(y)))]


def perceptron(depth, width):
    from torch import nn

    model = nn.Sequential(nn.Linear(40, width))
    for size in [width] * (depth - 1) + [10]:
        model.extend([nn.ReLU(inplace=True), nn.Linear(width, size)])
    return model


def model_2_layer():
    return perceptron(2, 100)


def model_3_layer():
    return perceptron(3, 75)


def model_4_layer():
    return perceptron(4, 63)


def get_mask(weights, share):
    return weights > weights.quantile(share)


def fgsm_attack(x, epsilon, slope):
    return x + epsilon * (slope > 0) - epsilon * (slope < 0)


def random_feature_weights(x, y, beta, Omega):
    h = (beta + Omega @ x).clip(0)
    return h @ np.linalg.solve(h.T @ h, y)


def global_magnitude_masks(weights, n_pruned):
    entries = [(abs(w), k, i) for k, layer in enumerate(weights) for i, w in np.ndenumerate(layer)]
    masks = [np.ones(layer.shape, bool) for layer in weights]
    for _, k, i in sorted(entries)[:n_pruned]:
        masks[k][i] = False
    return masks


def subspace_descent(gradient, phi, basis, alpha, n_steps):
    for _ in range(n_steps):
        phi = phi - alpha * basis @ basis.T @ gradient(phi)
    return phi


def linear_path_barrier(loss, a, b, n_points):
    shares = [k / (n_points - 1) for k in range(n_points)]
    losses = [loss(a + t * (b - a)) for t in shares]
    chord = [(1 - t) * losses[0] + t * losses[-1] for t in shares]
    return losses, max(np.subtract(losses, chord))


def positive_curvature_share(hessian):
    return sum(value.real > 1e-8 for value in np.linalg.eigvals(hessian)) / len(hessian)


def iterated_sign_attack(gradient, x, epsilon, alpha, n_steps):
    change = np.zeros(len(x))
    for _ in range(n_steps):
        for i, slope in enumerate(gradient(x + change)):
            change[i] = min(epsilon, max(-epsilon, change[i] + alpha * np.sign(slope)))
    return x + change
