# udl-grade: ch2


def f(x, phi0, phi1):
    return [phi0 + phi1 * value for value in x]


def compute_loss(x, y, phi0, phi1):
    guesses = f(x, phi0, phi1)
    total = 0
    for i in range(len(x)):
        total += (guesses[i] - y[i]) ** 2
    return total


def fitted_line():
    return 0.8, 0.5


def line_loss_gradient(x, y, phi0, phi1):
    d0 = 0
    d1 = 0
    for i in range(len(x)):
        error = phi0 + phi1 * x[i] - y[i]
        d0 += 2 * error
        d1 += 2 * error * x[i]
    return d0, d1


def fit_line(x, y):
    n = len(x)
    sum_xx = 0
    sum_xy = 0
    for i in range(n):
        sum_xx += x[i] * x[i]
        sum_xy += x[i] * y[i]
    slope = (n * sum_xy - sum(x) * sum(y)) / (n * sum_xx - sum(x) ** 2)
    return (sum(y) - slope * sum(x)) / n, slope


def coordinate_descent(x, y, phi0, phi1, n_rounds):
    for _ in range(n_rounds):
        phi0 = (sum(y) - phi1 * sum(x)) / len(x)
        top = 0
        bottom = 0
        for i in range(len(x)):
            top += x[i] * (y[i] - phi0)
            bottom += x[i] ** 2
        phi1 = top / bottom
    return phi0, phi1


def fit_line_generatively(x, y):
    a, b = fit_line(y, x)
    return -a / b, 1 / b
