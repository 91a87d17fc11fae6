# udl-grade: ch5
import math


def normal_distribution(y, mu, sigma):
    return math.e ** (-((y - mu) ** 2) / (2 * sigma**2)) / math.sqrt(2 * math.pi * sigma**2)


def compute_likelihood_5_1(y_train, mu, sigma):
    product = 1
    for i in range(len(y_train)):
        product *= normal_distribution(y_train[i], mu[0][i], sigma)
    return product


def compute_negative_log_likelihood_5_1(y_train, mu, sigma):
    total = 0
    for i in range(len(y_train)):
        total -= math.log(normal_distribution(y_train[i], mu[0][i], sigma))
    return total


def compute_sum_of_squares(y_train, y_pred):
    total = 0
    for i in range(len(y_train)):
        total += (y_train[i] - y_pred[0][i]) ** 2
    return total


def sigmoid(model_out):
    return [[1 / (1 + math.exp(-v)) for v in model_out[0]]]


def bernoulli_distribution(y, lambda_param):
    return lambda_param**y * (1 - lambda_param) ** (1 - y)


def compute_likelihood_5_2(y_train, lambda_param):
    product = 1
    for i in range(len(y_train)):
        product *= bernoulli_distribution(y_train[i], lambda_param[0][i])
    return product


def compute_negative_log_likelihood_5_2(y_train, lambda_param):
    total = 0
    for i in range(len(y_train)):
        if y_train[i] == 1:
            total -= math.log(lambda_param[0][i])
        else:
            total -= math.log(1 - lambda_param[0][i])
    return total


def softmax(model_out):
    result = [[] for _ in model_out]
    for n in range(len(model_out[0])):
        total = sum(math.exp(row[n]) for row in model_out)
        for k in range(len(model_out)):
            result[k].append(math.exp(model_out[k][n]) / total)
    return result


def compute_likelihood_5_3(y_train, lambda_param):
    product = 1
    for i in range(len(y_train)):
        product *= lambda_param[y_train[i]][i]
    return product


def compute_negative_log_likelihood_5_3(y_train, lambda_param):
    total = 0
    for i in range(len(y_train)):
        total -= math.log(lambda_param[y_train[i]][i])
    return total


def squared_error_loss(Y, outputs):
    total = 0
    for j in range(len(Y)):
        for i in range(len(Y[j])):
            total += (Y[j][i] - outputs[j][i]) ** 2
    return total


def best_variance(y, mu):
    return sum((y[i] - mu[i]) ** 2 for i in range(len(y))) / len(y)


def heteroscedastic_loss(y, outputs):
    total = 0
    for i in range(len(y)):
        total -= math.log(normal_distribution(y[i], outputs[0][i], abs(outputs[1][i])))
    return total


def binary_cross_entropy(y, logits):
    total = 0
    for i in range(len(y)):
        z = logits[i]
        total += max(z, 0) - y[i] * z + math.log(1 + math.exp(-abs(z)))
    return total


def multiclass_cross_entropy(y, logits):
    total = 0
    for i in range(len(y)):
        column = [row[i] for row in logits]
        biggest = max(column)
        total += biggest + math.log(sum(math.exp(v - biggest) for v in column)) - column[y[i]]
    return total


def poisson_loss(counts, log_rates):
    total = 0
    for i in range(len(counts)):
        rate = math.exp(log_rates[i])
        total -= math.log(rate ** counts[i] * math.exp(-rate) / math.factorial(counts[i]))
    return total


def kl_divergence(q, p):
    total = 0
    for k in range(len(q)):
        if q[k] > 0:
            total += q[k] * math.log(q[k] / p[k])
    return total
