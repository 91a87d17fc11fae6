"""Exercises on initializing a network and on training it from scratch."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_exercises.shared import banned_names
from udl_exercises.shared.causes import Variances, attribute_failure_to, find_variance_mistake
from udl_grader import (
    Case,
    Exercise,
    Property,
    Rng,
    Trial,
    Worksheet,
    array,
    declare_kind,
    items,
    require,
    require_frequencies,
    require_mean,
    require_variance,
)
from udl_solutions import Array
from udl_solutions.ch04.deep import Network, deep_network
from udl_solutions.ch07 import training as ref

worksheet = Worksheet("7.training", "Initializing and training", chapter="ch7")

TARGET_ERROR = 0.1


WRONG_VARIANCES: Variances = {
    "variance_as_deviation": lambda n_in, n_out: (2 / n_in) ** 2,
    "factor_of_two_left_out": lambda n_in, n_out: 1 / n_in,
    "outputs_for_inputs": lambda n_in, n_out: 2 / n_out,
}


def require_he_initialization(result: Network, widths: list[int]) -> None:
    """Require zero biases, and independent weights with mean 0 and He's variance."""
    for k, (beta, Omega) in enumerate(zip(*result, strict=True)):
        description, variance = f"The weights in Omegas[{k}]", 2 / widths[k]
        require(not beta.any(), f"betas[{k}] has nonzero entries, expected all zeros.")
        is_one_sided = Omega.size > 100 and Omega.min() >= 0 < Omega.max()
        require(
            not is_one_sided,
            f"{description} are never negative, expected values of both signs.",
            "never_negative",
        )
        with attribute_failure_to(find_variance_mistake(result[1], WRONG_VARIANCES)):
            require_variance(Omega, variance, description)
        require_mean(Omega, 0, np.sqrt(variance), description)
        require(
            len(np.unique(Omega)) > Omega.size / 2,
            f"{description} contain repeated values. Draw each weight independently.",
        )
    require_independent_layers(result[1])


def require_independent_layers(Omegas: list[Array]) -> None:
    """Require that the signs of the weights in any two layers agree no more often than by chance.

    A layer may be drawn transposed, so the weights are compared in both memory orders.
    """
    for (i, first), (j, second) in itertools.combinations(enumerate(Omegas), 2):
        weight_count = min(first.size, second.size)
        for pair in (first, second), (first.T, second.T):
            first_signs, second_signs = (Omega.flat[:weight_count] > 0 for Omega in pair)
            with attribute_failure_to("layers_dependent"):
                require_frequencies(
                    np.sum(first_signs == second_signs),
                    weight_count,
                    0.5,
                    f"Weights with the same sign in Omegas[{i}] and Omegas[{j}]",
                )


he_initialization = Exercise(
    worksheet,
    ref.he_initialization,
    equation="7.32",
    returns="betas Omegas",
    checks=[Property(require_he_initialization, squeeze=True)],
    banned=banned_names.TRAINERS,
    hints=[
        "A layer's weights have a row for each output and a column for each input.",
        "Each unit sums one term for each input, and the ReLU halves the mean square of the terms.",
        "np.random.normal takes a standard deviation, the square root of the variance.",
    ],
)


@he_initialization.cases
def generate_width_cases(rng: Rng) -> Iterator[Case]:
    """Yield lists of layer widths.

    The large network comes first, because a wrong variance can be diagnosed only in large layers.
    """
    yield Case([120, 40, 100])
    yield Case([2, 3, 1])
    yield Case([4, *rng.integers([300, 20, 100], [400, 30, 150]).tolist(), 10])


def initialize_with_scaled_variance(widths: list[int], compute_factor: Any) -> Network:
    """Return He initialization with each variance multiplied by `compute_factor(n_out, n_in)`."""
    betas, Omegas = ref.he_initialization(widths)
    return betas, [Omega * np.sqrt(compute_factor(*Omega.shape)) for Omega in Omegas]


@he_initialization.variant
def initialize_uniformly(widths: list[int]) -> Network:
    betas, Omegas = ref.he_initialization(widths)
    return betas, [np.random.uniform(-1, 1, w.shape) * np.sqrt(6 / w.shape[1]) for w in Omegas]


@he_initialization.mistake
def variance_as_deviation(widths: list[int]) -> Network:
    """The variance is the square of He's variance. NumPy scales by the standard deviation."""
    return initialize_with_scaled_variance(widths, lambda n_out, n_in: 2 / n_in)


@he_initialization.mistake
def factor_of_two_left_out(widths: list[int]) -> Network:
    """The variance is half of He's variance. The weights must compensate for the values that the
    ReLU sets to zero.
    """
    return initialize_with_scaled_variance(widths, lambda n_out, n_in: 0.5)


@he_initialization.mistake
def outputs_for_inputs(widths: list[int]) -> Network:
    """The variance depends on the number of outputs. The forward pass sums over the inputs."""
    return initialize_with_scaled_variance(widths, lambda n_out, n_in: n_in / n_out)


@he_initialization.mistake
def never_negative(widths: list[int]) -> Network:
    """Your distribution has no negative values, like that of np.random.rand. It must be centered on
    zero.
    """
    betas, Omegas = ref.he_initialization(widths)
    return betas, [np.abs(Omega) for Omega in Omegas]


@he_initialization.mistake
def layers_dependent(widths: list[int]) -> Network:
    """Your layers reuse the same random numbers. Set a seed once at most, not for each layer."""
    betas, Omegas = ref.he_initialization(widths)
    noise = np.random.normal(size=max(Omega.size for Omega in Omegas))
    return betas, [np.resize(noise, w.shape) * np.sqrt(2 / w.shape[1]) for w in Omegas]


class HeldOutCase(Case):
    """A case whose arguments are the first `n_train` examples.

    Only the arguments are sent to the answer, so it cannot read the examples in `held_out`.
    """

    def __init__(self, X: Array, Y: Array, n_train: int) -> None:
        super().__init__(X[:, :n_train].copy(), Y[:, :n_train].copy())
        self.held_out = X[:, n_train:], Y[:, n_train:]


def read_network(result: Any) -> Network:
    """Return the biases and weights in `result`, or raise `Wrong` if a shape is invalid."""
    raw_betas, raw_Omegas = items(result, training_exercise.returns)
    n_layers = len(raw_Omegas) if isinstance(raw_Omegas, list) else 0
    require(2 <= n_layers <= 11, "Omegas should be a list of 2 to 11 matrices.")
    betas, Omegas, width = [], [], 2
    for k, beta in enumerate(items(raw_betas, [f"[{k}]" for k in range(n_layers)], "betas")):
        Omegas.append(
            array(raw_Omegas[k], (1 if k == n_layers - 1 else None, width), f"Omegas[{k}]")
        )
        width = len(Omegas[k])
        require(0 < width <= 1000, f"Layer {k} has {width} units, expected 1 to 1000.")
        betas.append(array(beta, (width, 1), f"betas[{k}]"))
    return betas, Omegas


def diagnose_high_test_error(X: Array, predictions: Array, training_error: float) -> str:
    """Return the name of the mistake that explains `predictions` on the training inputs `X`."""
    if np.ptp(predictions) < 1e-9:
        return "input_ignored"
    design = np.vstack([X, np.ones(predictions.shape)]).T
    if np.allclose(design @ np.linalg.lstsq(design, predictions[0])[0], predictions[0]):
        return "best_plane"
    return "training_data_memorized" if training_error < TARGET_ERROR / 2 else "undertrained"


@declare_kind("generalizes")
def check_test_error(trial: Trial) -> None:
    """Require a mean squared error below `TARGET_ERROR` on the held-out examples."""
    for call in trial.results():
        assert isinstance(call.case, HeldOutCase)
        network, X_train = read_network(call.value), call.case.args[0]
        training_error, test_error = (
            np.mean((deep_network(X, *network) - Y) ** 2)
            for X, Y in (call.case.args, call.case.held_out)
        )
        mistake = ""
        if training_error < 1e12:
            predictions = deep_network(X_train, *network)
            mistake = diagnose_high_test_error(X_train, predictions, training_error)
        require(
            test_error < TARGET_ERROR,
            f"The mean squared error on new examples is {test_error:.3g}, expected below "
            f"{TARGET_ERROR}. On the training data it is {training_error:.3g}.",
            mistake,
        )


training_exercise = Exercise(
    worksheet,
    ref.train_from_scratch,
    returns="betas Omegas",
    checks=[check_test_error],
    banned=banned_names.TRAINERS,
    points=2,
    hints=[
        "Start from He initialization, and repeat: backpropagate, then take a gradient descent "
        "step.",
        "Divide the gradient by the number of examples, and try a learning rate near 0.05.",
        "Two hidden layers of 20 units and a thousand steps on the whole batch are enough.",
    ],
)
training_exercise.equivalent(
    *("25", "23", "401", "399", "1.1 *", "1.15 *"),
    because="any widths and learning rates that reach the target error are correct",
)


@training_exercise.cases
def generate_surface_cases(rng: Rng) -> Iterator[Case]:
    """Yield samples of a ridge plus a saddle, rotated by a random angle.

    Both functions are nearly even, so no plane fits them.
    """
    X, angle = rng.uniform(-1, 1, (2, 1200)), rng.uniform(0, 2 * np.pi)
    u, v = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) @ X
    y = np.cos(2 * u + rng.uniform(-0.4, 0.4)) + rng.uniform(0.4, 0.8) * u * v
    yield HeldOutCase(X, ((y - y[:200].mean()) / y[:200].std())[None], 200)


@training_exercise.mistake
def undertrained(X: Array, Y: Array) -> Network:
    """The network does not fit the training data yet. Try more steps, more units or another
    learning rate.
    """
    return ref.he_initialization([2, 20, 1])


@training_exercise.mistake
def best_plane(X: Array, Y: Array) -> Network:
    """Your network computes a plane, so no ReLU changes its slope between the examples."""
    *slopes, offset = np.linalg.lstsq(np.vstack([X + 1, np.ones(Y.shape)]).T, Y[0])[0]
    return [np.ones((2, 1)), np.array([[offset]])], [np.eye(2), np.array([slopes])]


@training_exercise.mistake
def input_ignored(X: Array, Y: Array) -> Network:
    """The output is constant. This happens if the weights start at zero, or if an update makes
    every unit of a layer inactive.
    """
    return [np.zeros((2, 1)), np.zeros((1, 1))], [np.zeros((2, 2)), np.zeros((1, 2))]


@training_exercise.mistake
def training_data_memorized(X: Array, Y: Array) -> Network:
    """The network fits the training examples, but not the points between them. Start with smaller
    weights.
    """
    # A piecewise linear function of the first input, with the value 5 between adjacent examples.
    order = X[0].argsort()
    joints = np.interp(np.arange(2 * len(order)) / 2, range(len(order) + 1), [*X[0, order], 2])
    heights = np.column_stack([Y[0, order], np.full(len(order), 5)]).ravel()
    slope_changes = np.diff(np.diff(heights) / np.diff(joints), prepend=0)
    return [-joints[:-1, None], heights[:1, None]], [
        np.tile([1, 0], (len(slope_changes), 1)),
        slope_changes[None],
    ]
