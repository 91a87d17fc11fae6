"""Exercises on deep networks that are represented as lists of matrices."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.random_inputs import draw_network
from udl_grader import Case, Close, Exercise, Property, Rng, Worksheet, Wrong, array, items, require
from udl_solutions import Array
from udl_solutions.ch03.notebooks import ReLU
from udl_solutions.ch04 import deep as ref

worksheet = Worksheet("4.deep", "Working with deep networks", chapter="ch4")

SMALL_NETWORK = (
    [np.array([[0.0], [1.0]]), np.array([[-3.0]])],
    [np.array([[2.0], [-1.0]]), np.array([[1.0, 2.0]])],
)


def generate_network_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*SMALL_NETWORK)
    for widths in (2, 4, 3, 2), (3, 3, 3, 3), (3, 6, 5, 4, 6, 2):
        yield Case(*draw_network(rng, widths))


def require_same_function(actual_network: ref.Network, expected_network: ref.Network) -> None:
    """Require both networks to give the same outputs, on inputs of many magnitudes.

    Only the outputs are compared, so the hidden units may be reordered or rescaled.
    """
    input_count = expected_network[1][0].shape[1]
    scales = np.append(np.linspace(0.5, 2, 200), np.geomspace(2, 1e6, 40))
    X = np.random.default_rng(0).normal(size=(input_count, len(scales))) * scales
    actual, expected = ref.deep_network(X, *actual_network), ref.deep_network(X, *expected_network)
    tolerances = 1e-5 * scales * np.abs(expected / scales).max()
    is_mismatch = ~(np.abs(actual - expected) <= tolerances).all(axis=0)
    if is_mismatch.any():
        input_text, actual_text, expected_text = (
            ", ".join(f"{value:.5g}" for value in matrix[:, is_mismatch.argmax()])
            for matrix in (X, actual, expected)
        )
        raise Wrong(
            f"At the input ({input_text}) your network gives ({actual_text}), "
            f"expected ({expected_text})."
        )


forward_pass = Exercise(
    worksheet,
    ref.deep_network,
    equation="4.15",
    hints=[
        "Each layer's activations are the next layer's input.",
        "Loop over all layers except the last, and handle the last one separately.",
    ],
)


@forward_pass.cases
def generate_batch_cases(rng: Rng) -> Iterator[Case]:
    small_case, *random_cases = generate_network_cases(rng)
    yield Case(np.array([[-1.0, 0.0, 2.0]]), *small_case.args)
    for case in random_cases:
        yield Case(rng.normal(size=(case.args[1][0].shape[1], 7)), *case.args)


@forward_pass.mistake
def output_activated(*args: Any) -> Array:
    """You apply ReLU after the last layer too. Negative outputs must be possible."""
    return ReLU(ref.deep_network(*args))


@forward_pass.mistake
def no_activation(X: Array, betas: list[Array], Omegas: list[Array]) -> Any:
    """There is no ReLU between your layers, so the network is linear."""
    beta, Omega = ref.collapse_layers(betas, Omegas)
    return beta + Omega @ X


parameter_count = Exercise(
    worksheet,
    ref.deep_parameter_count,
    equation="4.15",
    hints=[
        "Take the widths in adjacent pairs. Each pair is one layer of parameters.",
        "Each unit has one weight for every unit in the previous layer, and one bias.",
    ],
)


@parameter_count.cases
def generate_width_cases(rng: Rng) -> Iterator[Case]:
    yield Case([1, 3, 1])
    yield Case([2, 3, 4, 1])
    for depth in 3, 5, 8:
        yield Case(rng.integers(1, 50, depth).tolist())


@parameter_count.mistake
def biases_not_counted(widths: list[int]) -> int:
    """You count only the weights. Each hidden unit and output has a bias too."""
    return sum(n_in * n_out for n_in, n_out in itertools.pairwise(widths))


@parameter_count.mistake
def biases_on_the_inputs(widths: list[int]) -> int:
    """You give each layer a bias for every input. A layer has one bias for every output."""
    return ref.deep_parameter_count(widths[::-1])


def require_composition(result: ref.Network, *parts: list[Array]) -> None:
    """Require `result` to compute the composition of the two networks in `parts`."""
    require_same_function(result, ref.compose_networks(*parts))


composition = Exercise(
    worksheet,
    ref.compose_networks,
    equation="4.5",
    returns="betas Omegas",
    checks=[Property(require_composition)],
    hints=[
        "No ReLU separates the first network's output layer from the second one's hidden layer.",
        "Two consecutive linear layers are equivalent to one linear layer.",
    ],
)


@composition.cases
def generate_network_pair_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*SMALL_NETWORK, *SMALL_NETWORK)
    for first_widths, second_widths in ((2, 4, 3), (3, 5, 2)), ((3, 3, 3), (3, 3, 3)):
        yield Case(*draw_network(rng, first_widths), *draw_network(rng, second_widths))


@composition.mistake
def first_offset_left_out(betas_1: list[Array], *other_params: list[Array]) -> ref.Network:
    """The middle bias omits the first network's output bias, multiplied by the next layer's
    weights."""
    return ref.compose_networks([betas_1[0], 0 * betas_1[1]], *other_params)


collapsed_layers = Exercise(
    worksheet,
    ref.collapse_layers,
    equation="4.16",
    returns="beta Omega",
    checks=[Close(squeeze=True)],
    hints=[
        "Merge two layers first. Later matrices multiply on the left.",
        "Each bias is multiplied by every weight matrix that comes after it.",
    ],
)
collapsed_layers.cases(generate_network_cases)


@collapsed_layers.mistake
def last_bias_only(betas: list[Array], Omegas: list[Array]) -> Any:
    """You keep only the last bias.
    Each earlier bias contributes too, multiplied by the later weights."""
    return betas[-1], ref.collapse_layers(betas, Omegas)[1]


def require_unit_rows(result: ref.Network, betas: list[Array], Omegas: list[Array]) -> None:
    """Require hidden weight rows of length 1, and the same function as (betas, Omegas)."""
    for k, Omega in enumerate(result[1][:-1]):
        lengths = np.linalg.norm(Omega, axis=1)
        worst_row = np.abs(lengths - 1).argmax()
        require(
            abs(lengths[worst_row] - 1) < 1e-5,
            f"Row {worst_row} of Omegas[{k}] has length {lengths[worst_row]:.6g}, expected 1.",
        )
    require_same_function(result, (betas, Omegas))


normalization = Exercise(
    worksheet,
    ref.normalize_units,
    equation="4.18",
    returns="betas Omegas",
    checks=[Property(require_unit_rows)],
    hints=[
        "ReLU(c * z) = c * ReLU(z) for c > 0.",
        "Divide a unit's weights and bias by c, and multiply its outgoing weights by c.",
    ],
)
normalization.cases(generate_network_cases)


@normalization.mistake
def biases_not_rescaled(betas: list[Array], Omegas: list[Array]) -> ref.Network:
    """You rescale each unit's weights but not its bias, which moves its joint."""
    return betas, ref.normalize_units(betas, Omegas)[1]


def require_one_more_layer(result: Any, betas: list[Array], Omegas: list[Array]) -> None:
    """Require `result` to have one more layer than (betas, Omegas), and the same function."""
    depth, width = len(Omegas) + 1, Omegas[0].shape[1]
    raw_layers = [
        items(part, [f"{name}[{k}]" for k in range(depth)], name)
        for name, part in zip(extra_layer.returns, items(result, extra_layer.returns), strict=True)
    ]
    network: ref.Network = [], []
    for k, (beta, Omega) in enumerate(zip(*raw_layers, strict=True)):
        network[1].append(
            array(Omega, (len(betas[-1]) if k == depth - 1 else None, width), f"Omegas[{k}]")
        )
        width = len(network[1][k])
        require(width <= 1000, f"Layer {k} has {width} units, expected at most 1000.")
        network[0].append(array(beta, (width, 1), f"betas[{k}]"))
    require_same_function(network, (betas, Omegas))


extra_layer = Exercise(
    worksheet,
    ref.add_hidden_layer,
    equation="4.15",
    returns="betas Omegas",
    checks=[Property(require_one_more_layer, raw=True)],
    hints=[
        "The new layer must output its input unchanged, although it applies ReLU.",
        "Which values pass through ReLU unchanged, and which layers output only such values?",
    ],
)
extra_layer.cases(generate_network_cases)


@extra_layer.variant
def split_output_by_sign(betas: list[Array], Omegas: list[Array]) -> ref.Network:
    identity = np.eye(len(betas[-1]))
    return (
        [*betas[:-1], np.vstack([betas[-1], -betas[-1]]), 0 * betas[-1]],
        [*Omegas[:-1], np.vstack([Omegas[-1], -Omegas[-1]]), np.hstack([identity, -identity])],
    )


@extra_layer.mistake
def identity_after_the_output(betas: list[Array], Omegas: list[Array]) -> ref.Network:
    """Your new layer comes after the output, so a ReLU now clips the negative outputs."""
    return [*betas, 0 * betas[-1]], [*Omegas, np.eye(len(betas[-1]))]
