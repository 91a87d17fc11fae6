# udl-grade: ch6
import numpy as np


def line_search(loss_function, thresh=0.0001, max_iter=10, draw_flag=False):
    a, b, c, d = 0.0, 0.33, 0.66, 1.0
    for _ in range(max_iter):
        if abs(b - c) <= thresh:
            break
        at_a, at_b, at_c, at_d = (loss_function(point) for point in (a, b, c, d))
        if at_a < min(at_b, at_c, at_d):
            b, c, d = (a + b) / 2, (a + c) / 2, (a + d) / 2
            continue
        if at_b < at_c:
            d = c
        else:
            a = b
        b, c = a + (d - a) / 3, a + 2 * (d - a) / 3
    return (b + c) / 2


def compute_loss_6_2(data_x, data_y, model, phi):
    return np.sum((model(phi, data_x) - data_y) ** 2)


def compute_gradient(data_x, data_y, phi):
    error = phi[0] + phi[1] * data_x - data_y
    return np.array([[2 * np.sum(error)], [2 * np.sum(error * data_x)]])


def gradient_descent_step(phi, data, model):
    x, y = data
    gradient = compute_gradient(x, y, phi)
    candidates = [phi - alpha * gradient for alpha in np.linspace(0, 0.1, 501)]
    return min(candidates, key=lambda point: compute_loss_6_2(x, y, model, point))


def compute_loss_6_3(data_x, data_y, model, phi):
    error = model(phi, data_x) - data_y
    return np.sum(error * error)


def gradient_descent_step_fixed_learning_rate(phi, data, alpha):
    return phi - alpha * gabor_loss_gradient(data[0], data[1], phi)


def stochastic_gradient_descent_step(phi, data, alpha, batch_size):
    batch = np.random.permutation(data.shape[1])[:batch_size]
    return phi - alpha * gabor_loss_gradient(data[0, batch], data[1, batch], phi)


def momentum_path(data, n_steps, batch_size, alpha, beta):
    path = [np.array([[-1.5], [6.5]])]
    m = np.zeros((2, 1))
    for _ in range(n_steps):
        batch = np.random.permutation(data.shape[1])[:batch_size]
        gradient = gabor_loss_gradient(data[0, batch], data[1, batch], path[-1])
        m = beta * m + (1 - beta) * gradient
        path.append(path[-1] - alpha * m)
    return np.hstack(path)


def nesterov_path(data, n_steps, batch_size, alpha, beta):
    path = [np.array([[-1.5], [6.5]])]
    m = np.zeros((2, 1))
    for _ in range(n_steps):
        batch = np.random.permutation(data.shape[1])[:batch_size]
        ahead = path[-1] - alpha * beta * m
        gradient = gabor_loss_gradient(data[0, batch], data[1, batch], ahead)
        m = beta * m + (1 - beta) * gradient
        path.append(path[-1] - alpha * m)
    return np.hstack(path)


def normalized_gradients(start_posn, n_steps, alpha, epsilon=1e-20):
    path = [start_posn[:, 0]]
    for _ in range(n_steps):
        gradient = get_loss_gradient(path[-1][0], path[-1][1])  # noqa: F821
        path.append(path[-1] - alpha * gradient / (np.abs(gradient) + epsilon))
    return np.array(path).T


def adam(start_posn, n_steps, alpha, beta=0.9, gamma=0.99, epsilon=1e-20):
    path = [start_posn[:, 0]]
    m, v = np.zeros(2), np.zeros(2)
    for t in range(n_steps):
        gradient = get_loss_gradient(path[-1][0], path[-1][1])  # noqa: F821
        phi, m, v = adam_step(path[-1], m, v, gradient, t, alpha, beta, gamma, epsilon)
        path.append(phi)
    return np.array(path).T


def gabor_loss_gradient(x, y, phi):
    z = phi[0] + 0.06 * phi[1] * x
    envelope = np.exp(-(z**2) / 32)
    dl_dz = 2 * (np.sin(z) * envelope - y) * envelope * (np.cos(z) - np.sin(z) * z / 16)
    return np.array([[np.sum(dl_dz)], [np.sum(dl_dz * 0.06 * x)]])


def logistic_loss_gradient(x, y, phi):
    error = 1 / (1 + np.exp(-(phi[0] + phi[1] * x))) - y
    return np.array([[np.sum(error)], [np.sum(error * x)]])


def line_loss_hessian(x):
    return 2 * np.array([[len(x), np.sum(x)], [np.sum(x), np.sum(x * x)]])


def momentum_step(phi, m, gradient, alpha, beta):
    m = beta * m + (1 - beta) * gradient
    return phi - alpha * m, m


def nesterov_step(phi, m, gradient_at, alpha, beta):
    return momentum_step(phi, m, gradient_at(phi - alpha * beta * m), alpha, beta)


def adam_step(phi, m, v, gradient, t, alpha, beta, gamma, epsilon):
    m = beta * m + (1 - beta) * gradient
    v = gamma * v + (1 - gamma) * gradient**2
    m_hat = m / (1 - beta ** (t + 1))
    v_hat = v / (1 - gamma ** (t + 1))
    return phi - alpha * m_hat / (np.sqrt(v_hat) + epsilon), m, v


def epoch_batches(n_data, batch_size):
    order = np.random.permutation(n_data)
    return [order[start : start + batch_size] for start in range(0, n_data, batch_size)]


def step_decay_rates(alpha, factor, period, n_steps):
    return np.array([alpha * factor ** (step // period) for step in range(n_steps)])
