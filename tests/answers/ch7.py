# udl-grade: ch7
import numpy as np


def logistic(z):
    return 1 / (1 + np.exp(-z))


def toy_forward_pass(x, y, beta0, beta1, beta2, beta3, omega0, omega1, omega2, omega3):
    f0 = beta0 + omega0 * x
    h1 = np.sin(f0)
    f1 = beta1 + omega1 * h1
    h2 = np.exp(f1)
    f2 = beta2 + omega2 * h2
    h3 = np.cos(f2)
    f3 = beta3 + omega3 * h3
    return f0, h1, f1, h2, f2, h3, f3, (f3 - y) ** 2


def toy_backward_pass(
    x,
    y,
    beta0,
    beta1,
    beta2,
    beta3,
    omega0,
    omega1,
    omega2,
    omega3,
    f0,
    h1,
    f1,
    h2,
    f2,
    h3,
    f3,
    l_i,
):
    dldf3 = 2 * (f3 - y)
    dldh3 = omega3 * dldf3
    dldf2 = -np.sin(f2) * dldh3
    dldh2 = omega2 * dldf2
    dldf1 = np.exp(f1) * dldh2
    dldh1 = omega1 * dldf1
    dldf0 = np.cos(f0) * dldh1
    return dldf3, dldh3, dldf2, dldh2, dldf1, dldh1, dldf0


def toy_parameter_derivatives(
    x,
    y,
    beta0,
    beta1,
    beta2,
    beta3,
    omega0,
    omega1,
    omega2,
    omega3,
    f0,
    h1,
    f1,
    h2,
    f2,
    h3,
    f3,
    l_i,
    dldf3,
    dldh3,
    dldf2,
    dldh2,
    dldf1,
    dldh1,
    dldf0,
):
    return dldf3, dldf3 * h3, dldf2, dldf2 * h2, dldf1, dldf1 * h1, dldf0, dldf0 * x


def compute_network_output(net_input, all_weights, all_biases):
    all_f, all_h = [], []
    h = net_input
    for weights, biases in zip(all_weights, all_biases, strict=True):
        all_h.append(h)
        all_f.append(biases + weights @ h)
        h = np.maximum(all_f[-1], 0)
    return all_f[-1], all_f, all_h


def backward_pass(all_weights, all_biases, all_f, all_h, y):
    dl_dweights, dl_dbiases = [], []
    delta = 2 * (all_f[-1] - y)
    for k in reversed(range(len(all_weights))):
        dl_dweights.insert(0, delta @ all_h[k].T)
        dl_dbiases.insert(0, delta.sum(axis=1, keepdims=True))
        if k > 0:
            delta = (all_weights[k].T @ delta) * (all_f[k - 1] > 0)
    return dl_dweights, dl_dbiases


def stable_variance():
    return 50, 80, 2 / 80, None


def sigmoid_derivative(z):
    return logistic(z) * (1 - logistic(z))


def tanh_derivative(z):
    return 1 - np.tanh(z) ** 2


def softplus_derivative(z):
    return logistic(z)


def leaky_relu_derivative(z, alpha):
    return np.where(z > 0, 1.0, alpha)


def elu_derivative(z, alpha):
    return np.where(z > 0, 1.0, alpha * np.exp(z))


def swish_derivative(z, beta):
    gate = logistic(beta * z)
    return gate + beta * z * gate * (1 - gate)


def squared_error_gradient(Y, outputs):
    return 2 * (outputs - Y)


def binary_cross_entropy_gradient(y, logits):
    return logistic(logits) - y


def multiclass_cross_entropy_gradient(y, logits):
    weights = np.exp(logits - logits.max(axis=0))
    gradient = weights / weights.sum(axis=0)
    gradient[y, np.arange(len(y))] -= 1
    return gradient


def poisson_loss_gradient(counts, log_rates):
    return np.exp(log_rates) - counts


def heteroscedastic_loss_gradient(y, outputs):
    mean, spread = outputs
    error = mean - y
    return np.array([error / spread**2, 1 / spread - error**2 / spread**3])


def linear_layer_backward(H, beta, Omega, dl_dF):
    return Omega.T @ dl_dF, dl_dF.sum(axis=1, keepdims=True), dl_dF @ H.T


def batch_backpropagation(X, Y, betas, Omegas):
    output, all_f, all_h = compute_network_output(X, Omegas, betas)
    dl_dOmegas, dl_dbetas = backward_pass(Omegas, betas, all_f, all_h, Y)
    return np.sum((output - Y) ** 2), dl_dbetas, dl_dOmegas


def reverse_mode(inputs, operations):
    values = list(inputs)
    links = []
    for name, *parents in operations:
        u, v = values[parents[0]], values[parents[-1]]
        if name == "add":
            value, slopes = u + v, [1, 1]
        elif name == "mul":
            value, slopes = u * v, [v, u]
        elif name == "exp":
            value, slopes = np.exp(u), [np.exp(u)]
        else:
            value, slopes = np.sin(u), [np.cos(u)]
        for parent, slope in zip(parents, slopes, strict=True):
            links.append((len(values), parent, slope))
        values.append(value)
    adjoints = np.zeros(len(values))
    adjoints[-1] = 1
    for node, parent, slope in reversed(links):
        adjoints[parent] += slope * adjoints[node]
    return values[-1], adjoints[: len(inputs)]


def he_initialization(widths):
    betas, Omegas = [], []
    for k in range(1, len(widths)):
        n_in, n_out = widths[k - 1], widths[k]
        betas.append(np.zeros((n_out, 1)))
        Omegas.append(np.random.normal(size=(n_out, n_in)) * np.sqrt(2 / n_in))
    return betas, Omegas


def train_from_scratch(X, Y):
    betas, Omegas = he_initialization([2, 32, 32, 1])
    parameters = betas + Omegas
    momenta = [np.zeros_like(parameter) for parameter in parameters]
    for _ in range(2000):
        _, dl_dbetas, dl_dOmegas = batch_backpropagation(X, Y, betas, Omegas)
        for k, gradient in enumerate(dl_dbetas + dl_dOmegas):
            momenta[k] = 0.9 * momenta[k] + 0.1 * gradient / X.shape[1]
            parameters[k] -= 0.1 * momenta[k]
    return betas, Omegas
