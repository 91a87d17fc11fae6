"""Exercises for notebooks 10.2 and 10.5: convolutional networks in torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from udl_exercises.ch10.layer_specs import LayerSpec, require_layers
from udl_exercises.shared import datasets, torch_trace
from udl_exercises.shared.torch_trace import (
    Layer,
    Trace,
    add_model_mistake,
    is_tensor_close,
)
from udl_grader import Advice, Case, Cells, Exercise, Property, Worksheet, require
from udl_solutions import Array
from udl_solutions.ch10 import networks as ref

mnist_1d_worksheet = Worksheet("10.2", "Convolution for MNIST-1D", chapter="ch10")
mnist_worksheet = Worksheet("10.5", "Convolution for MNIST", chapter="ch10")


def compute_log_softmax(logits: Array, axis: int = 1) -> Array:
    return np.asarray(logits - np.logaddexp.reduce(logits, axis, keepdims=True))


def require_1d_network(result: Any, *_: Any) -> None:
    """Require the three convolutions and the linear layer of notebook 10.2."""
    trace = torch_trace.read_trace(result, 10)
    output_lengths = {"first": 19, "second": 9, "third": 4}
    convolutions = [
        LayerSpec(f"{ordinal} convolution", "conv1d", 15, (3,), (length,))
        for ordinal, length in output_lengths.items()
    ]
    require_layers(trace, [*convolutions, LayerSpec("linear layer", "linear", 10)])
    logits = trace.get_layers("linear")[-1].output
    require(
        is_tensor_close(trace.output, logits)
        or is_tensor_close(trace.output, compute_log_softmax(logits)),
        "The output differs from the output of the linear layer.",
        "logits_changed",
    )


def get_dropout_layers(trace: Trace) -> list[Layer]:
    return [layer for layer in trace.layers if "dropout" in layer.kind]


def create_common_advice(n_dropouts: int) -> list[Advice]:
    """Return the advice on unregistered layers, and on a dropout count other than `n_dropouts`."""

    def require_dropout_count(result: Any, *_: Any) -> None:
        require(len(get_dropout_layers(torch_trace.read_trace(result, 10))) == n_dropouts, "")

    return [
        Advice(
            Property(torch_trace.require_registered_layers, raw=True),
            torch_trace.UNREGISTERED_LAYER_REMARK,
        ),
        Advice(
            Property(require_dropout_count, raw=True),
            "The network has dropout that the task does not list.",
        ),
    ]


network_1d = Exercise(
    mnist_1d_worksheet,
    ref.mnist1d_conv_model,
    lambda rng: [Case((), (6, 1, 40))],
    returns="model",
    cells=Cells(before="optimizer ="),
    provided=datasets.create_mnist_1d_globals(),
    requires=["torch"],
    probe=torch_trace.probe_network,
    placeholder=0,
    checks=[
        Property(require_1d_network, raw=True, cause=torch_trace.diagnose_size_mismatch),
        *create_common_advice(0),
    ],
    hints=[
        "nn.Conv1d takes the numbers of input and output channels, not the length of the signal.",
        "The length goes from 40 to 19, 9 and 4, so the linear layer has 4 times 15 inputs.",
    ],
)
add_model_mistake(network_1d)(torch_trace.logits_changed)
add_model_mistake(network_1d)(torch_trace.layer_shared)


def require_2d_network(result: Any, *_: Any) -> None:
    """Require the layers, the 2D dropout and the softmax of notebook 10.5."""
    trace = torch_trace.read_trace(result, 10)
    expected_layers = [
        LayerSpec("first convolution", "conv2d", 10, (5, 5), (24, 24), is_pooled=True),
        LayerSpec("second convolution", "conv2d", 20, (5, 5), (8, 8), is_pooled=True),
        LayerSpec("first linear layer", "linear", 50),
        LayerSpec("second linear layer", "linear", 10),
    ]
    require_layers(trace, expected_layers)
    require_2d_dropout(trace, result["training_dropout_rates"], result["evaluation_dropout_rates"])
    logits = trace.get_layers("linear")[-1].output
    message = "The output is not the softmax of the logits."
    require(not is_tensor_close(trace.output, logits), message, "no_softmax")
    require(
        not is_softmax(trace.output, logits, axis=0),
        message,
        "softmax_over_batch",
    )
    require(is_softmax(trace.output, logits, axis=1), message)


def require_2d_dropout(
    trace: Trace, training_rates: Sequence[float], evaluation_rates: Sequence[float]
) -> None:
    """Require dropout of the second convolution's channels, in training mode only.

    Dropping whole channels commutes with pooling and the ReLU, so any order is accepted.
    """
    dropouts = [
        (layer.kind, rate)
        for layer, rate in zip(get_dropout_layers(trace), training_rates, strict=True)
        if layer.input.shape[1:-2] == (20,)
    ]
    channel_rates = [rate for kind, rate in dropouts if kind in ("dropout2d", "feature_dropout")]
    require(
        channel_rates,
        "There is no 2D dropout after the second convolution.",
        "plain_dropout" if dropouts else "dropout_skipped",
    )
    require(
        0 < max(channel_rates) < 1,
        f"In training mode, the 2D dropout drops {max(channel_rates):.0%} of the channels, "
        "expected more than 0% and less than 100%.",
        "wrong_dropout_rate",
    )
    require(
        not any(evaluation_rates),
        "Dropout is still active after model.eval(), expected no dropout in evaluation mode.",
        "dropout_in_evaluation",
    )


def is_softmax(output: Array, logits: Array, axis: int) -> bool:
    """Return whether `output` is the softmax of `logits` along `axis`, or its logarithm.

    The task asks for a softmax, but the notebook's loss needs its logarithm.
    """
    log_probabilities = compute_log_softmax(logits, axis)
    return is_tensor_close(output, log_probabilities) or is_tensor_close(
        output, np.exp(log_probabilities)
    )


def require_log_probabilities(result: Any, *_: Any) -> None:
    """Require a negative output, which distinguishes log probabilities from probabilities."""
    require(torch_trace.read_trace(result, 10).output.min() < 0, "")


network_2d = Exercise(
    mnist_worksheet,
    ref.mnist_network,
    lambda rng: [Case((), (3, 1, 28, 28))],
    name="Net",
    provided=datasets.create_mnist_globals(),
    requires=["torch"],
    probe=torch_trace.probe_network,
    placeholder=0,
    checks=[
        Property(require_2d_network, raw=True, cause=torch_trace.diagnose_size_mismatch),
        Advice(
            Property(require_log_probabilities, raw=True),
            "The network returns probabilities, but the notebook's loss, nll_loss, expects their "
            "logarithms. It will train better with log_softmax.",
        ),
        *create_common_advice(1),
    ],
    hints=[
        "An unpadded 5x5 convolution reduces the height and the width by 4. Pooling halves them.",
        "The size goes from 28 to 24, 12, 8 and 4, with 20 channels at the end.",
    ],
)


def no_activation(model: Any, nn: Any) -> None:
    """The layer's negative outputs reach the next layer unchanged, so the ReLU is missing."""
    del model[[type(module) for module in model].index(nn.ReLU)]


add_model_mistake(network_1d)(no_activation)
add_model_mistake(network_2d)(no_activation)


@add_model_mistake(network_2d)
def mean_pooling(model: Any, nn: Any) -> None:
    """You take the mean of each block instead of its maximum."""
    model[1] = nn.AvgPool2d(2)


@add_model_mistake(network_2d)
def plain_dropout(model: Any, nn: Any) -> None:
    """That dropout layer drops individual values. 2D dropout drops whole channels."""
    model[4] = nn.Dropout()


@add_model_mistake(network_2d)
def dropout_skipped(model: Any, nn: Any) -> None:
    """That convolution's channels must pass through the dropout before they are flattened."""
    del model[4]


@add_model_mistake(network_2d)
def wrong_dropout_rate(model: Any, nn: Any) -> None:
    """The dropout must drop some channels during training. Use a probability p between 0 and 1,
    and do not pass training=False.
    """
    model[4].p = 0


@add_model_mistake(network_2d)
def dropout_in_evaluation(model: Any, nn: Any) -> None:
    """The test predictions are random, because model.eval() does not reach the dropout. Create an
    nn.Dropout2d in __init__, or pass training=self.training to the dropout function.
    """
    model[4].forward = nn.functional.dropout2d


@add_model_mistake(network_2d)
def no_softmax(model: Any, nn: Any) -> None:
    """You return the logits. The notebook's loss, nll_loss, applies no softmax of its own."""
    del model[-1]


@add_model_mistake(network_2d)
def softmax_over_batch(model: Any, nn: Any) -> None:
    """The softmax normalizes over the batch. Each row is one example, and should be normalized
    separately.
    """
    model[-1] = nn.LogSoftmax(dim=0)
