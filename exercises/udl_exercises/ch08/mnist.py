"""Exercises for notebook 8.1: a network for MNIST-1D and its initialization.

The probes convert torch objects to arrays in the worker. The grader process therefore imports torch
only to compare the named mistakes with an answer that did not pass.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from udl_exercises.shared.causes import find_variance_mistake
from udl_exercises.shared.classifiers import (
    get_layer_gaps,
    is_equivalent_to_logits,
    probe_linear_layers,
)
from udl_exercises.shared.datasets import create_mnist_1d_globals
from udl_grader import (
    Advice,
    Case,
    Cells,
    Exercise,
    Property,
    Worksheet,
    Wrong,
    array,
    items,
    require,
    require_mean,
    require_variance,
)
from udl_solutions import Array
from udl_solutions.ch08 import mnist as ref

worksheet = Worksheet(
    "8.1",
    "MNIST-1D performance",
    chapter="ch8",
    not_graded="Trying other architectures and training settings, and the question about "
    "tuning on test data.",
)


def require_classifier(result: Any) -> None:
    """Require a network that outputs logits and has an activation between its linear layers."""
    *hidden_gaps, (logits, output) = get_layer_gaps(result)
    require(
        # A model that multiplies by its own parameters has no linear layer to compare with.
        is_equivalent_to_logits(output, logits) if hidden_gaps else output.min() < 0,
        "The output differs from the output of the last linear layer, expected the logits.",
        "softmax_on_output"
        if np.allclose(output.reshape(16, 10).sum(axis=1), 1)
        else "output_activated",
    )
    require(
        not hidden_gaps or not all(np.array_equal(*gap) for gap in hidden_gaps),
        "Each layer's output is passed to the next layer unchanged, expected an activation "
        "between them.",
        "activations_left_out",
    )


def require_specified_architecture(result: Any) -> None:
    """Require two hidden layers of 100 units, each followed by a ReLU."""
    gaps = get_layer_gaps(result)
    require([len(before) // 16 for before, _ in gaps] == [40, 100, 100, 10], "")
    require(all(np.array_equal(np.maximum(pre, 0), post) for pre, post in gaps[1:3]), "")


def require_plain_logits(result: Any) -> None:
    """Require that nothing follows the last linear layer."""
    *hidden_gaps, final_gap = get_layer_gaps(result)
    require(not hidden_gaps or np.allclose(*final_gap, atol=1e-4), "")


model = Exercise(
    worksheet,
    ref.mnist1d_model,
    returns="model",
    cells=Cells(before="optimizer ="),
    provided=create_mnist_1d_globals(),
    supplied=["weights_init"],
    requires=["torch"],
    probe=probe_linear_layers,
    placeholder=0,
    checks=[
        Property(require_classifier, raw=True),
        Advice(
            Property(require_specified_architecture, raw=True),
            "This is not the network that the task specifies, which has two hidden layers of 100 "
            "units with a ReLU after each. That is acceptable if you were experimenting.",
        ),
        Advice(
            Property(require_plain_logits, raw=True),
            "The final log softmax has no effect, because CrossEntropyLoss applies it again. "
            "Remove it.",
        ),
    ],
    hints=[
        "torch.nn.Sequential runs the modules that it is given, in order.",
        "Two hidden layers need three linear layers, and the last has no activation.",
    ],
)
# `type` does not modify a layer, so a mistake in weights_init fails only its own exercise.
model.cases(lambda rng: [Case(globals={"weights_init": type})])


def build_model(activation_name: str, *final_modules: Any) -> Any:
    """Return the reference model with another activation, and with `final_modules` appended."""
    nn = import_module("torch.nn")
    first, _, second, _, third = ref.mnist1d_model()
    return nn.Sequential(
        first,
        getattr(nn, activation_name)(),
        second,
        getattr(nn, activation_name)(),
        third,
        *final_modules,
    )


@model.mistake
def softmax_on_output() -> Any:
    """Your model ends in a softmax. The loss also applies one, so it would be applied twice."""
    return build_model("ReLU", import_module("torch.nn").Softmax(dim=1))


@model.mistake
def output_activated() -> Any:
    """An activation follows your last layer. The loss needs that layer's output unchanged."""
    return build_model("ReLU", import_module("torch.nn").ReLU())


@model.mistake
def activations_left_out() -> Any:
    """There is no activation between the layers, so together they are one linear map."""
    return build_model("Identity")


def probe_initialization(initialize: Callable[[Any], Any]) -> Any:
    """Apply `initialize` to a network and return its parameters, or 0 if none changed.

    The layers have the notebook's sizes, which an answer may hard-code. The first has more outputs
    than inputs and the last has fewer, which distinguishes fan-in from fan-out.
    """
    import importlib

    torch = importlib.import_module("torch")
    nn = torch.nn
    network = nn.Sequential(
        nn.Linear(40, 100), nn.ReLU(), nn.Linear(100, 100), nn.ReLU(), nn.Linear(100, 10)
    )
    before = [parameter.clone() for parameter in network.parameters()]
    after = [parameter.detach() for parameter in network.apply(initialize).parameters()]
    return 0 if all(map(torch.equal, before, after)) else {"parameters": after}


PARAMETER_SHAPES = {
    "weights 1": (100, 40),
    "biases 1": (100,),
    "weights 2": (100, 100),
    "biases 2": (100,),
    "weights 3": (10, 100),
    "biases 3": (10,),
}


WRONG_VARIANCES: dict[str, Callable[[int, int], float]] = {}


def read_parameters(result: Any) -> list[Array]:
    """Return the probe's weights and biases as arrays, in the order of `PARAMETER_SHAPES`."""
    require(isinstance(result, dict), "The parameters of the layers are unchanged.")
    parts = items(result.get("parameters"), list(PARAMETER_SHAPES))
    return [
        array(part, PARAMETER_SHAPES[name], name)
        for name, part in zip(PARAMETER_SHAPES, parts, strict=True)
    ]


def require_he_variance(result: Any, fan_in_weight: float = 1) -> None:
    """Require weights with mean 0 and variance 2 / n.

    n is the weighted mean of the numbers of inputs and outputs, with `fan_in_weight` on the inputs.
    """
    for weights in read_parameters(result)[::2]:
        n_out, n_in = weights.shape
        variance = 2 / (fan_in_weight * n_in + (1 - fan_in_weight) * n_out)
        description = f"The weights of a layer with {n_in} inputs and {n_out} outputs"
        require_variance(weights, variance, description)
        require_mean(weights, 0, variance**0.5, description)


def require_any_he_variance(result: Any) -> None:
    """Require He's variance for the forward pass, for the backward pass, or their compromise.

    Section 7.5 derives all three.
    """
    failures = []
    for fan_in_weight in 1, 0, 0.5:
        try:
            return require_he_variance(result, fan_in_weight)
        except Wrong as wrong:
            failures.append(wrong)
    failures[0].mistake = find_variance_mistake(read_parameters(result)[::2], WRONG_VARIANCES)
    raise failures[0]


def require_zero_biases(result: Any) -> None:
    require(not any(biases.any() for biases in read_parameters(result)[1::2]), "")


initialization = Exercise(
    worksheet,
    ref.weights_init,
    equation="7.32",
    requires=["torch"],
    probe=probe_initialization,
    placeholder=0,
    checks=[
        Property(require_any_he_variance, raw=True),
        Advice(
            Property(require_he_variance, raw=True),
            "The variance depends on the number of outputs. Usually it depends only on the number "
            "of inputs.",
        ),
        Advice(Property(require_zero_biases, raw=True), "The biases usually start at zero."),
    ],
    hints=[
        "Only linear layers have weights, so test the module's type first.",
        "torch.nn.init names He initialization after the author's first name, Kaiming.",
    ],
)


def add_variance_mistake(
    name: str, diagnosis: str, compute_variance: Callable[[int, int], float]
) -> None:
    """Add a mistake that samples the weights with variance `compute_variance(n_in, n_out)`."""

    def initialize_layer(layer: Any) -> None:
        if hasattr(layer, "weight"):
            layer.weight.data.normal_(
                std=compute_variance(layer.in_features, layer.out_features) ** 0.5
            )

    initialization.add_mistake(name, diagnosis, initialize_layer)
    WRONG_VARIANCES[name] = compute_variance


add_variance_mistake(
    "variance_as_deviation",
    "The variance is the square of He's variance. torch scales by the standard deviation.",
    lambda n_in, n_out: (2 / n_in) ** 2,
)
add_variance_mistake(
    "factor_of_two_left_out",
    "The variance is half of He's variance. The weights must compensate for the values that the "
    "ReLU sets to zero.",
    lambda n_in, n_out: 1 / n_in,
)
add_variance_mistake(
    "glorot",
    "This is Xavier Glorot's initialization, which does not account for the ReLU.",
    lambda n_in, n_out: 2 / (n_in + n_out),
)
add_variance_mistake(
    "torch_default",
    "The weights have the variance that torch gives them by default, one sixth of He's variance.",
    lambda n_in, n_out: 1 / (3 * n_in),
)
add_variance_mistake(
    "standard_normal",
    "The weights have variance 1. The variance must decrease as the layer's number of inputs "
    "increases.",
    lambda n_in, n_out: 1,
)
