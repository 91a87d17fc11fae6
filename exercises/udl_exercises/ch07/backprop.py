"""Exercises on backpropagation for batches and for branching computational graphs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.ch07.random_networks import sample_mixed_activation_network
from udl_exercises.shared import banned_names
from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Gradient, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch04.deep import deep_network
from udl_solutions.ch05.losses import squared_error_loss
from udl_solutions.ch07 import backprop as ref

worksheet = Worksheet("7.backprop", "Backpropagation in general", chapter="ch7")

Arrays = list[Array]

linear_backward = Exercise(
    worksheet,
    ref.linear_layer_backward,
    equation="7.25",
    returns="dl_dH dl_dbeta dl_dOmega",
    checks=[Gradient(lambda H, beta, Omega, _: beta + Omega @ H, "H beta Omega", upstream="dl_dF")],
    banned=banned_names.TRAINERS,
    hints=[
        "The gradient with respect to an array has the shape of that array, which determines the "
        "transposes.",
        "Every example uses the same beta and Omega, so their gradients are summed over the "
        "columns.",
    ],
)


@linear_backward.cases
def generate_layer_cases(rng: Rng) -> Iterator[Case]:
    H, Omega = np.array([[1.0, 2.0], [0.0, -1.0]]), np.array([[1.0, 3.0], [-2.0, 0.5]])
    yield Case(H, np.array([[0.5], [1.0]]), Omega, np.array([[1.0, 2.0], [-1.0, 4.0]]))
    for n_in, n_out, batch_size in (3, 2, 4), (2, 4, 1):
        shapes = (n_in, batch_size), (n_out, 1), (n_out, n_in), (n_out, batch_size)
        yield Case(*(draw_coefficients(rng, *shape) for shape in shapes))


@linear_backward.mistake
def weights_not_transposed(H: Array, beta: Array, Omega: Array, dl_dF: Array) -> Any:
    """dl_dH uses Omega without transposing it. The backward pass needs the transpose."""
    return ref.linear_layer_backward(H, beta, Omega.T, dl_dF)


@linear_backward.mistake
def bias_not_summed(H: Array, beta: Array, Omega: Array, dl_dF: Array) -> Any:
    """dl_dbeta has a column for each example. The examples share one bias, so sum the columns."""
    return Omega.T @ dl_dF, dl_dF, dl_dF @ H.T


@linear_backward.mistake
def averaged(H: Array, beta: Array, Omega: Array, dl_dF: Array) -> Any:
    """You average over the examples. Any such factor is already in dl_dF."""
    return Omega.T @ dl_dF, *ref.linear_layer_backward(H, beta, Omega, dl_dF / H.shape[1])[1:]


def compute_batch_loss(X: Array, Y: Array, betas: Arrays, Omegas: Arrays) -> float:
    """Return the least squares loss of the ReLU network on the batch `X`, `Y`."""
    return squared_error_loss(Y, deep_network(X, betas, Omegas))


batch_backpropagation = Exercise(
    worksheet,
    ref.batch_backpropagation,
    equation="7.25",
    returns="loss dl_dbetas dl_dOmegas",
    checks=[Gradient(compute_batch_loss, "betas Omegas", forward=True, names="biases weights")],
    banned=banned_names.TRAINERS,
    points=2,
    hints=[
        "Store the input of every layer during the forward pass.",
        "In the backward pass, alternate a linear layer's backward step with the ReLU's mask.",
    ],
)
batch_backpropagation.equivalent(
    "betas[::1]", because="no gradient of a linear layer depends on its bias"
)


@batch_backpropagation.cases
def generate_batch_cases(rng: Rng) -> Iterator[Case]:
    betas = [np.array([[0.5], [1.0]]), np.array([[-3.0]])]
    Omegas = [np.array([[2.0], [-1.0]]), np.array([[1.0, 2.0]])]
    yield Case(np.array([[-1.0, 0.5, 2.0]]), np.array([[0.0, 1.0, 1.0]]), betas, Omegas)
    for n_inputs, batch_size, widths in (
        (2, 5, (4, 3, 2)),
        (3, 3, (3, 3, 3, 3)),
        (2, 1, (3, 4, 3, 4, 1)),
    ):
        X = draw_coefficients(rng, n_inputs, batch_size)
        yield Case(
            X,
            rng.normal(size=(widths[-1], batch_size)),
            *sample_mixed_activation_network(rng, X, widths),
        )


@batch_backpropagation.mistake
def mean_for_sum(X: Array, *other_args: Any) -> Any:
    """You average over the examples. The book's loss is their sum."""
    loss, *gradients = ref.batch_backpropagation(X, *other_args)
    return loss / X.shape[1], *([gradient / X.shape[1] for gradient in part] for part in gradients)


@batch_backpropagation.mistake
def factor_of_two_left_out(*args: Any) -> Any:
    """Every derivative is half the expected value. Differentiating a square gives a factor of 2."""
    loss, *gradients = ref.batch_backpropagation(*args)
    return loss, *([gradient / 2 for gradient in part] for part in gradients)


@batch_backpropagation.mistake
def biases_averaged(X: Array, *other_args: Any) -> Any:
    """The biases' derivatives are averaged over the examples. Sum them, as for the weights."""
    loss, dl_dbetas, dl_dOmegas = ref.batch_backpropagation(X, *other_args)
    return loss, [gradient / X.shape[1] for gradient in dl_dbetas], dl_dOmegas


@batch_backpropagation.mistake
def last_layer_first(*args: Any) -> Any:
    """Your lists run from the last layer to the first. Return them in the order of the layers."""
    loss, dl_dbetas, dl_dOmegas = ref.batch_backpropagation(*args)
    return loss, dl_dbetas[::-1], dl_dOmegas[::-1]


reverse_mode = Exercise(
    worksheet,
    ref.reverse_mode,
    equation="7.46",
    returns="value gradient",
    checks=[Gradient(lambda *args: ref.compute_node_values(*args)[-1], "inputs", forward=True)],
    banned=banned_names.TRAINERS,
    points=2,
    hints=[
        "Store the value of every node, and then a derivative for each. Initially, only the last "
        "derivative is nonzero.",
        "Visit the operations in reverse order. Each one adds to the derivatives of its operands.",
    ],
)

BOOK_GRAPH = [("exp", 0), ("mul", 1, 1), ("add", 1, 2), ("exp", 3), ("sin", 3), ("add", 4, 5)]
"""The computational graph of equation 7.45."""


def sample_graph(rng: Rng, inputs: Array, n_operations: int) -> list[ref.Operation]:
    """Return `n_operations` random operations, followed by additions of the unused nodes.

    The node values stay small, and every node contributes to the last one.
    """
    operations: list[ref.Operation] = []
    while len(operations) < n_operations:
        name, arity = [("add", 2), ("mul", 2), ("exp", 1), ("sin", 1)][rng.integers(4)]
        operation = name, *rng.integers(0, len(inputs) + len(operations), arity).tolist()
        if abs(ref.compute_node_values(inputs, [*operations, operation])[-1]) < 4:
            operations.append(operation)
    used_nodes = {node for _, *operands in operations for node in operands}
    for node in sorted(set(range(len(inputs) + n_operations - 1)) - used_nodes):
        operations.append(("add", node, len(inputs) + len(operations) - 1))
    return operations


@reverse_mode.cases
def generate_graph_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([2.0, 3.0]), [("mul", 0, 1), ("add", 2, 0)])
    yield Case(np.array([-0.5]), BOOK_GRAPH)
    yield Case(np.array([1.0, 2.0, 0.5]), [("exp", 1), ("add", 0, 0), ("sin", 4)])
    yield Case(np.array([0.0, 3.0]), [("mul", 0, 1)])
    for n_inputs, n_operations in (2, 8), (4, 14):
        inputs = draw_coefficients(rng, n_inputs)
        yield Case(inputs, sample_graph(rng, inputs, n_operations))


@reverse_mode.mistake
def branches_overwritten(inputs: Array, operations: list[ref.Operation]) -> Any:
    """Where a node is used twice, one derivative overwrites the other. They should be added."""
    values = ref.compute_node_values(inputs, operations)
    gradient = np.eye(len(values))[-1]
    for node, (name, *operands) in reversed(list(enumerate(operations, start=len(inputs)))):
        derivatives = ref.compute_local_derivatives(
            name, *(values[operand] for operand in operands)
        )
        gradient[operands] = gradient[node] * np.array(derivatives)
    return values[-1], gradient[: len(inputs)]
