"""Backpropagation on batches, and on graphs that branch."""

from typing import Any

import numpy as np

from udl_solutions import Array
from udl_solutions.ch07.notebooks import compute_network_output

Operation = tuple[Any, ...]


def linear_layer_backward(
    H: Array, beta: Array, Omega: Array, dl_dF: Array
) -> tuple[Array, Array, Array]:
    """Pass a gradient back through a linear layer: a vector-Jacobian product.

    The layer computes F = beta + Omega @ H from H (in, I), beta (out, 1) and Omega (out, in).
    dl_dF, shape (out, I), is the gradient of a loss with respect to F. Return the gradients of that
    loss (dl_dH, dl_dbeta, dl_dOmega), shaped like H, beta and Omega.
    """
    return Omega.T @ dl_dF, dl_dF.sum(axis=1, keepdims=True), dl_dF @ H.T


def batch_backpropagation(
    X: Array, Y: Array, betas: list[Array], Omegas: list[Array]
) -> tuple[float, list[Array], list[Array]]:
    """The least squares loss of a ReLU network of any depth on a batch, and its gradient.

    X has shape (D_i, I) and Y has shape (D_o, I). betas and Omegas list the biases (out, 1) and
    weights (out, in) of two or more layers. ReLU follows every layer except the last. The loss is
    the sum of all the squared errors. Return (loss, dl_dbetas, dl_dOmegas): a number, and two lists
    shaped like betas and Omegas.
    """
    outputs, _, all_H = compute_network_output(X, Omegas, betas)
    dl_dF = 2 * (outputs - Y)
    dl_dbetas, dl_dOmegas = [], []
    for H, beta, Omega in zip(all_H[::-1], betas[::-1], Omegas[::-1], strict=True):
        dl_dH, dl_dbeta, dl_dOmega = linear_layer_backward(H, beta, Omega, dl_dF)
        dl_dbetas.append(dl_dbeta)
        dl_dOmegas.append(dl_dOmega)
        dl_dF = dl_dH * (H > 0)  # H is positive exactly where its pre-activation is positive
    return float(np.sum((outputs - Y) ** 2)), dl_dbetas[::-1], dl_dOmegas[::-1]


def compute_node_values(inputs: Array, operations: list[Operation]) -> list[float]:
    """Return the value of every node of the graph, starting with `inputs`."""
    functions: dict[str, Any] = {"add": np.add, "mul": np.multiply, "exp": np.exp, "sin": np.sin}
    values = list(inputs)
    for name, *operands in operations:
        values.append(functions[name](*(values[node] for node in operands)))
    return values


def compute_local_derivatives(name: str, *operands: float) -> tuple[float, ...]:
    """Return the derivative of the operation `name` with respect to each of its operands."""
    if name == "add":
        return 1, 1
    if name == "mul":
        return operands[::-1]
    return (np.exp(operands[0]) if name == "exp" else np.cos(operands[0]),)


def reverse_mode(inputs: Array, operations: list[Operation]) -> tuple[float, Array]:
    """Differentiate a computational graph in reverse mode.

    inputs, shape (n,), holds the values of nodes 0 to n - 1. Each operation computes the next node
    from earlier ones, and is ("add", i, j), ("mul", i, j), ("exp", i) or ("sin", i). A node may be
    used any number of times, even twice by one operation, or never. Return (value, gradient): the
    value of the last node, and its derivatives with respect to the inputs, shape (n,).

    With two inputs, [("mul", 0, 1), ("add", 2, 0)] computes x0 * x1 + x0.
    """
    values = compute_node_values(inputs, operations)
    gradient = np.zeros(len(values))
    gradient[-1] = 1
    for node, (name, *operands) in reversed(list(enumerate(operations, start=len(inputs)))):
        derivatives = compute_local_derivatives(name, *(values[operand] for operand in operands))
        for operand, derivative in zip(operands, derivatives, strict=True):
            gradient[operand] += derivative * gradient[node]
    return values[-1], gradient[: len(inputs)]
