"""Notebook 20.2, in its versions for the CPU and the GPU."""

from collections.abc import Callable
from typing import Any

import numpy as np

from udl_exercises.ch20.dataset import CLASS_COUNT
from udl_exercises.shared.classifiers import get_layer_gaps, probe_linear_layers
from udl_exercises.shared.datasets import create_mnist_1d_globals
from udl_grader import Advice, Cells, Exercise, Property, Worksheet, require
from udl_solutions.ch20 import notebooks as ref

worksheet = Worksheet("20.2", "Full batch gradient descent", chapter="ch20")


def get_hidden_widths(result: Any) -> list[int]:
    """Return the number of units in each hidden layer of a probed network."""
    _, *hidden_gaps, (_, output) = get_layer_gaps(result)
    return [CLASS_COUNT * len(pre_activations) // len(output) for pre_activations, _ in hidden_gaps]


def require_relu_activations(result: Any) -> None:
    """Raise `Wrong` unless the activation after each hidden layer is a ReLU."""
    require(
        all(
            np.array_equal(np.maximum(pre_activations, 0), activations)
            for pre_activations, activations in get_layer_gaps(result)[1:-1]
        ),
        "An activation differs from ReLU.",
    )


def add_network_exercise(reference: Callable[[], Any], width: int, *depths: int) -> Exercise:
    """Add an exercise for a network whose hidden layers have `width` units, and return it.

    Each of `depths` is an accepted number of hidden layers, and the first is the intended one.
    """
    expected_widths = [width] * depths[0]

    def require_architecture(result: Any) -> None:
        _, *hidden_gaps, (logits, output) = get_layer_gaps(result)
        widths = get_hidden_widths(result)
        require(
            any(widths == [width] * depth for depth in depths),
            f"The hidden layers have widths {widths}, expected {expected_widths}.",
            "one_layer_short" if widths == expected_widths[1:] else "",
        )
        for layer_number, gap in enumerate(hidden_gaps, 1):
            message = f"No activation follows hidden layer {layer_number}."
            require(not np.array_equal(*gap), message, "activation_left_out")
        require(
            np.array_equal(logits, output) or output.min() < 0,
            "The outputs are never negative. Expected logits, with no activation after the last "
            "layer.",
            "activation_on_output",
        )

    exercise = Exercise(
        worksheet,
        reference,
        returns=reference.__name__,
        cells=Cells(before="def train_model"),
        provided=create_mnist_1d_globals(),
        requires=["torch"],
        probe=probe_linear_layers,
        placeholder=0,
        checks=[
            Property(require_architecture, raw=True),
            Advice(
                Property(require_relu_activations, raw=True),
                "The model with one hidden layer uses plain ReLUs. Use them here too, for a fair "
                "comparison.",
            ),
        ],
        hints=[
            "Each hidden layer is a linear layer followed by an activation.",
            "One more linear layer gives the 10 outputs, and nothing follows it.",
        ],
    )

    @exercise.mistake
    def one_layer_short() -> Any:
        """There is one hidden layer too few. The last linear layer gives the output, so it does not
        count as a hidden layer."""
        return ref.create_relu_network(40, *expected_widths[1:], 10)

    @exercise.mistake
    def activation_left_out() -> Any:
        """Two linear layers with no activation between them are equivalent to one, so the effective
        depth is smaller."""
        model = reference()
        del model[1]
        return model

    @exercise.mistake
    def activation_on_output() -> Any:
        """An activation or a softmax follows the last layer. The loss expects logits, and applies
        its own softmax."""
        model = reference()
        return model.append(model[1])

    return exercise


two_layer_network = add_network_exercise(ref.model_2_layer, 100, 2, 3)
two_layer_network.checks = [
    *two_layer_network.checks,
    Advice(
        Property(lambda result: require(len(get_hidden_widths(result)) == 2, ""), raw=True),
        "The notebook's comment asks for three hidden layers, and that instruction is wrong. With "
        "two, model_2_layer has about as many parameters as the other models.",
    ),
]
add_network_exercise(ref.model_3_layer, 75, 3)
add_network_exercise(ref.model_4_layer, 63, 4)


@two_layer_network.variant
def create_three_hidden_layers() -> Any:
    return ref.create_relu_network(40, 100, 100, 100, 10)
