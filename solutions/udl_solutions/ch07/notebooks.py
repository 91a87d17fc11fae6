"""Notebooks 7.2 and 7.3: backpropagation through a ReLU network, and its initialization."""

import numpy as np

from udl_solutions import Array
from udl_solutions.ch03.notebooks import ReLU


def least_squares_loss(net_output: Array, y: Array) -> float:
    """Return the sum of the squared differences between `net_output` and `y`."""
    return float(np.sum((net_output - y) ** 2))


def d_loss_d_output(net_output: Array, y: Array) -> Array:
    """Return the gradient of the least squares loss with respect to `net_output`."""
    gradient: Array = 2 * (net_output - y)
    return gradient


def indicator_function(x: Array) -> Array:
    """Return 1 where `x` is positive and 0 elsewhere."""
    return np.where(np.greater(x, 0), 1.0, 0.0)


def compute_network_output(
    net_input: Array, all_weights: list[Array], all_biases: list[Array]
) -> tuple[Array, list[Array], list[Array]]:
    """The forward pass of a ReLU network, storing the values that the backward pass needs.

    net_input has shape (D_i, 1). all_weights and all_biases list K + 1 arrays, of shapes (out, in)
    and (out, 1). Return (net_output, all_f, all_h). Both lists contain K + 1 column vectors:
    all_h[k] is the input of layer k, and all_f[k] is its output before any ReLU. So all_h[0] is the
    network's input, and all_f[K] is its output. The function ReLU is supplied.
    """
    all_h = [net_input]
    all_f = [all_biases[0] + all_weights[0] @ net_input]
    for Omega, beta in zip(all_weights[1:], all_biases[1:], strict=True):
        all_h.append(ReLU(all_f[-1]))
        all_f.append(beta + Omega @ all_h[-1])
    return all_f[-1], all_f, all_h


def backward_pass(
    all_weights: list[Array],
    all_biases: list[Array],
    all_f: list[Array],
    all_h: list[Array],
    y: Array,
    *,
    K: int,
) -> tuple[list[Array], list[Array]]:
    """The gradient of a ReLU network's least squares loss, for one example.

    Each list contains K + 1 arrays: weights (out, in), biases (out, 1), and the column vectors that
    compute_network_output returns. The loss is the sum of (all_f[K] - y) ** 2, where y has shape
    (D_o, 1). Return (all_dl_dweights, all_dl_dbiases), shaped like the weights and the biases. The
    global K is supplied, with d_loss_d_output(net_output, y) and indicator_function(x), which is 1
    where x is positive and 0 elsewhere.
    """
    dl_df = [d_loss_d_output(all_f[K], y)]
    for k in range(K, 0, -1):
        dl_df.insert(0, indicator_function(all_f[k - 1]) * (all_weights[k].T @ dl_df[0]))
    return [gradient @ h.T for gradient, h in zip(dl_df, all_h, strict=True)], dl_df


def stable_variance() -> tuple[int, int, float, list[Array] | None]:
    """Choose the variance of the weights so that a deep ReLU network does not explode.

    It has K = 50 hidden layers of D = 80 units, zero biases, and normal weights of variance
    sigma_sq_omega. From the first hidden layer to the last, the activations may grow by a factor of
    at most 1e4, or shrink by a factor of at most 1e12. Ideally, their magnitude stays constant.
    Return (K, D, sigma_sq_omega, all_weights). all_weights may be None. If it lists K + 1 matrices
    that you sampled yourself, it is enough that either the matrices or the variance meet these
    limits.
    """
    K, D = 50, 80
    return K, D, 2 / D, None
