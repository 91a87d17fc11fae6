"""Compares the layers of a traced convolutional network with those that its task lists."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udl_exercises.shared import torch_trace
from udl_exercises.shared.torch_trace import Layer, Trace, apply_relu, is_tensor_close
from udl_grader import require
from udl_solutions import Array

WEIGHTED_LAYER_KINDS = "conv1d", "conv2d", "linear"


class LayerSpec(NamedTuple):
    """The settings that the task specifies for one layer with weights."""

    name: str
    kind: str
    width: int
    """The number of output channels or units."""
    kernel_size: tuple[int, ...] = ()
    output_size: tuple[int, ...] = ()
    """The spatial size of each output channel."""
    is_pooled: bool = False


def require_layers(trace: Trace, expected_layers: Sequence[LayerSpec]) -> None:
    """Require that the layers with weights in `trace` match `expected_layers`, in order.

    Each layer except the last is followed by a ReLU, and by pooling if its specification says so.
    """
    layers = trace.get_layers(*WEIGHTED_LAYER_KINDS)
    actual_kinds, expected_kinds = (
        [layer.kind for layer in sequence] for sequence in (layers, expected_layers)
    )
    require(
        actual_kinds == expected_kinds,
        f"The layers with weights are, in execution order: {', '.join(actual_kinds) or 'none'}.",
        "wrong_layers",
        f"The task asks for {', '.join(expected_kinds)}. A layer counts only if the input passes "
        "through it.",
    )
    require(
        is_tensor_close(layers[0].input, trace.batch),
        "The first convolution should receive the unmodified input.",
    )
    for layer, next_layer, expected in zip(
        layers, [*layers[1:], None], expected_layers, strict=True
    ):
        require_layer_settings(layer, expected)
        if next_layer:
            require_activation_and_pooling(layer.output, next_layer.input, expected)
    torch_trace.require_unshared_weights(layers)


def require_layer_settings(layer: Layer, expected: LayerSpec) -> None:
    """Require that `layer` has the `expected` width, kernel size and output size."""
    width, n_inputs, *kernel = layer.weight_shape
    output_label = "output channels" if kernel else "outputs"
    message = f"The {expected.name} does not match the task."
    require(
        width == expected.width,
        message,
        "wrong_width",
        f"The layer has {width} {output_label}, expected {expected.width}.",
    )
    require(
        tuple(kernel) == expected.kernel_size,
        message,
        "wrong_kernel_size",
        f"The kernel size is {format_size(kernel)}, expected {format_size(expected.kernel_size)}.",
    )
    require(
        not kernel or layer.output.shape[2:] == expected.output_size,
        message,
        "wrong_stride_or_padding",
        f"The layer maps size {format_size(layer.input.shape[2:])} to "
        f"{format_size(layer.output.shape[2:])}, expected {format_size(expected.output_size)}. "
        "Check its stride and its padding: 'valid' means none.",
    )
    require(n_inputs == layer.input.shape[1], f"The {expected.name} should read all of its inputs.")


def format_size(sizes: Sequence[int]) -> str:
    """Return `sizes` as text, such as "5x5"."""
    return "x".join(map(str, sizes))


def require_activation_and_pooling(output: Array, next_input: Array, expected: LayerSpec) -> None:
    """Require that `next_input` is the ReLU of `output`, max pooled if `expected` says so."""

    def is_next_input(h: Array) -> bool:
        """Return whether `h` equals `next_input`. Flattening may reorder an example's values."""
        if next_input.ndim > 2:
            return is_tensor_close(h, next_input)
        return is_tensor_close(np.sort(h.reshape(len(h), -1)), np.sort(next_input))

    pooled = split_into_blocks(output).max(axis=(3, 5)) if expected.is_pooled else output
    if is_next_input(apply_relu(pooled)):
        return
    operations = "2x2 max pooling and a ReLU" if expected.is_pooled else "a ReLU"
    message = f"The {expected.name} should be followed by {operations}, and nothing else."
    require(not is_next_input(pooled), message, "no_activation")
    if expected.is_pooled:
        require(
            not is_next_input(apply_relu(output)),
            message,
            "no_pooling",
            "There is no pooling after it.",
        )
        mean_pooled = (
            apply_relu(split_into_blocks(output).mean(axis=(3, 5))),
            split_into_blocks(apply_relu(output)).mean(axis=(3, 5)),
        )
        require(not any(map(is_next_input, mean_pooled)), message, "mean_pooling")
    require(False, message)


def split_into_blocks(h: Array) -> Array:
    """Reshape (N, C, H, W) to (N, C, H / 2, 2, W / 2, 2), so that axes 3 and 5 span a block."""
    return h.reshape(*h.shape[:2], h.shape[2] // 2, 2, -1, 2)
