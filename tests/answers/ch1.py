# udl-grade: ch1
import math


def linear_function_1D(x, beta, omega):
    heights = []
    for value in x:
        heights.append(beta + omega * value)
    return heights


def line_parameters():
    return 10, -2


def linear_function_2D(x1, x2, beta, omega1, omega2):
    grid = []
    for i in range(len(x1)):
        row = []
        for j in range(len(x1[i])):
            row.append(beta + omega1 * x1[i][j] + omega2 * x2[i][j])
        grid.append(row)
    return grid


def linear_function_3D(x1, x2, x3, beta, omega1, omega2, omega3):
    return x1 * omega1 + x2 * omega2 + x3 * omega3 + beta


def affine_map(X, beta, Omega):
    result = []
    for i in range(len(Omega)):
        row = []
        for n in range(len(X[0])):
            total = beta[i][0]
            for j in range(len(X)):
                total += Omega[i][j] * X[j][n]
            row.append(total)
        result.append(row)
    return result


def log_sum_exp(z):
    biggest = max(z)
    total = 0
    for value in z:
        total += math.exp(value - biggest)
    return biggest + math.log(total)


def central_differences(function, x, step):
    slopes = []
    for d in range(len(x)):
        up = x.copy()
        down = x.copy()
        up[d] += step
        down[d] -= step
        slopes.append((function(up) - function(down)) / (2 * step))
    return slopes


def is_convex(x, y):
    for i in range(len(x)):
        for j in range(i + 1, len(x)):
            for k in range(j + 1, len(x)):
                slope = (y[k] - y[i]) / (x[k] - x[i])
                if y[j] > y[i] + slope * (x[j] - x[i]):
                    return False
    return True
