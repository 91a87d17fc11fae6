# udl-grade: ch9
import numpy as np


def compute_reg_term(phi0, phi1):
    return phi0**2 + (phi1 - 12.5) ** 2


def dregdphi0(phi, lambda_):
    return 2 * lambda_ * phi[0]


def dregdphi1(phi, lambda_):
    return 2 * lambda_ * (phi[1] - 12.5)


def get_reg_term(phi0, phi1, alpha):
    slope = get_loss_gradient(phi0, phi1)  # noqa: F821
    return alpha / 4 * np.sum(slope**2)


def grad_path_tiny_lr(start_posn):
    return grad_descent_reg(start_posn, 10000, 0.001, 0.05)  # noqa: F821


def grad_path_typical_lr(start_posn):
    return grad_descent(start_posn, 100, 0.05)  # noqa: F821


def resampled_indices(n_data):
    return np.random.randint(0, n_data, size=n_data)


def y_model_median(all_y_model):
    return np.median(all_y_model, axis=0)


def y_model_mean(all_y_model):
    return np.mean(all_y_model, axis=0)


def compute_param_mean_covar(x_data, y_data, n_hidden, sigma_sq, sigma_p_sq):
    features = compute_H(x_data, n_hidden)  # noqa: F821
    precision = features @ features.T / sigma_sq + np.eye(n_hidden + 1) / sigma_p_sq
    covariance = np.linalg.inv(precision)
    return covariance @ features @ y_data / sigma_sq, covariance


def posterior_samples(phi_mean, phi_covar, n_hidden):
    first = np.random.multivariate_normal(phi_mean, phi_covar)
    second = np.random.multivariate_normal(phi_mean, phi_covar)
    return first, second


def inference(x_star, x_data, y_data, sigma_sq, sigma_p_sq, n_hidden):
    mean, covariance = compute_param_mean_covar(x_data, y_data, n_hidden, sigma_sq, sigma_p_sq)
    h = compute_H(x_star, n_hidden)[:, 0]  # noqa: F821
    return h @ mean, h @ covariance @ h


def augment(input_vector):
    places = np.random.randint(len(input_vector))
    return np.roll(input_vector, places) * np.random.uniform(0.8, 1.2)


def ridge_gradient(beta, omega, X, y, lambda_):
    errors = beta + omega @ X - y
    return 2 * errors.sum(), 2 * X @ errors + 2 * lambda_ * omega


def fit_ridge(X, y, lambda_):
    centre = X.mean(axis=1)
    centred = X - centre[:, None]
    matrix = centred @ centred.T + lambda_ * np.eye(len(X))
    omega = np.linalg.solve(matrix, centred @ (y - y.mean()))
    return y.mean() - omega @ centre, omega


def equivalent_l2_weight(decay, alpha):
    return decay / (2 * alpha)


def sgd_implicit_penalty(batch_gradients, alpha):
    n_batches = batch_gradients.shape[1]
    full = batch_gradients.mean(axis=1)
    penalty = alpha / 4 * np.sum(full**2)
    for b in range(n_batches):
        penalty += alpha / (4 * n_batches) * np.sum((batch_gradients[:, b] - full) ** 2)
    return penalty


def early_stopping(validation_losses, patience):
    best = 0
    for epoch in range(1, len(validation_losses)):
        if validation_losses[epoch] < validation_losses[best]:
            best = epoch
        elif epoch - best >= patience:
            return best, epoch
    return best, len(validation_losses) - 1


def dropout_activations(H, rate, training):
    if training:
        return H * (np.random.random(H.shape) >= rate)
    return H * (1 - rate)


def label_smoothed_loss(y, logits, rho):
    n_classes = logits.shape[0]
    total = 0.0
    for i, label in enumerate(y):
        shifted = logits[:, i] - logits[:, i].max()
        log_probs = shifted - np.log(np.exp(shifted).sum())
        target = np.full(n_classes, rho / (n_classes - 1))
        target[label] = 1 - rho
        total -= target @ log_probs
    return total
