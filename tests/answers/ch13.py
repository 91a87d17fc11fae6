# udl-grade: ch13
import math
import random
from collections import deque

import numpy as np


def neighbours(A, n):
    return [m for m in range(len(A)) if A[m][n]]


def adjacency_from_edges(edges, n_nodes):
    nodes = range(n_nodes)
    return [[int((m, n) in edges or (n, m) in edges) for n in nodes] for m in nodes]


def ethanol_adjacency():
    bonded_to = {0: 2, 1: 2, 3: 2, 5: 2, 4: 5, 6: 5, 7: 5, 8: 7}
    return adjacency_from_edges(list(bonded_to.items()), 9)


def ethanol_nodes():
    X = np.zeros((118, 9))
    for node, number in enumerate([1, 1, 6, 1, 1, 6, 1, 8, 1]):
        X[number - 1, node] = 1
    return X


def graph_convolution_layer(H, A, Omega, beta):
    columns = []
    for n in range(len(A)):
        gathered = sum(H[:, m] for m in [n, *neighbours(A, n)])
        columns.append((Omega @ gathered + beta[:, 0]).clip(0))
    return np.transpose(columns)


def graph_neural_network(A, X, Omega0, beta0, Omega1, beta1, Omega2, beta2, omega3, beta3):
    for Omega, beta in (Omega0, beta0), (Omega1, beta1), (Omega2, beta2):
        X = graph_convolution_layer(X, A, Omega, beta)
    return 0.5 + np.tanh(np.mean(omega3 @ X + beta3, keepdims=True) / 2) / 2


def permuted_matrices(A, X, P):
    order = P.argmax(axis=0)
    return A[order][:, order], X[:, order]


def shortest_walk_length(A, start, end):
    distances, queue = {start: 0}, deque([start])
    while queue:
        node = queue.popleft()
        for other in neighbours(A, node):
            if other not in distances:
                distances[other] = distances[node] + 1
                queue.append(other)
    return distances.get(end, -1)


def near(A, steps):
    return [[0 < shortest_walk_length(A, 16, node) <= steps] for node in range(len(A))]


def hidden_layer2_nodes(A):
    return near(A, 1)


def hidden_layer1_nodes(A):
    return near(A, 2)


def input_layer_nodes(A):
    return near(A, 3)


def sample(A, steps):
    chosen = []
    for _ in range(steps):
        candidates = {m for n in chosen or [16] for m in neighbours(A, n)} - {16, *chosen}
        chosen += random.sample(sorted(candidates), 3)
    return [[node in chosen] for node in range(len(A))]


def sampled_hidden_layer2(A):
    return sample(A, 1)


def sampled_hidden_layer1(A):
    return sample(A, 2)


def sampled_input_layer(A):
    return sample(A, 3)


def attend(values, A, score):
    output = np.zeros(values.shape)
    for n in range(len(A)):
        weights = {m: math.exp(score(m, n)) for m in [n, *neighbours(A, n)]}
        for m, weight in weights.items():
            output[:, n] += weight * values[:, m] / sum(weights.values())
    return output


def graph_attention(X, omega, beta, phi, A):
    H = omega @ X + beta
    return attend(H, A, lambda m, n: max(0, phi[:, 0] @ [*H[:, m], *H[:, n]])).clip(0)


def neighbour_dot_product_attention(Q, K, V, A):
    return attend(V, A, lambda m, n: K[:, m] @ Q[:, n])


def count_walks_between(A, start, end, length):
    if length == 0:
        return int(start == end)
    return sum(count_walks_between(A, node, end, length - 1) for node in neighbours(A, start))


def count_walks_from(A, x, length):
    for _ in range(length):
        x = A.dot(x)
    return x


def mean_of_neighbours(H, A):
    return np.transpose([H[:, neighbours(A, n)].mean(axis=1) for n in range(len(A))])


def kipf_sum_of_neighbours(H, A):
    root = np.diag(A.sum(axis=1) ** -0.5)
    return H @ root @ A @ root


def max_of_neighbours(H, A):
    return [[max(row[neighbours(A, n)]) for n in range(len(A))] for row in H]


def edge_probabilities(H):
    return [[1 / (1 + math.exp(-one @ other)) for other in H.T] for one in H.T]


def walks_from_3_to_7(A):
    return sum(A[3, a] * A[a, b] * A[b, 7] for a in range(8) for b in range(8))


def distance_from_0_to_6(A):
    return min(k for k in range(8) if np.linalg.matrix_power(A, k)[0, 6])


def walks_from_node_0(A, x):
    return A @ (A @ (A @ x))
