"""Exercises on the combined effect of several convolutional layers."""

import itertools
from collections.abc import Iterator

import numpy as np

from udl_exercises.shared.random_inputs import draw_coefficients
from udl_grader import Case, Exercise, Rng, Worksheet
from udl_solutions import Array
from udl_solutions.ch10 import layers as ref
from udl_solutions.ch10.layers import Layer

worksheet = Worksheet("10.stacks", "Stacks of convolutions", chapter="ch10")

merged_kernel = Exercise(
    worksheet,
    ref.merged_conv_kernel,
    equation="10.3",
    hints=[
        "Write out one output of the second convolution in terms of the original signal.",
        "second[j] * first[k] multiplies input stride * j + k. Collect the terms of each input.",
    ],
)


@merged_kernel.cases
def generate_kernel_cases(rng: Rng) -> Iterator[Case]:
    yield Case(np.array([1.0, 2.0]), np.array([1.0, 10.0]), 1)
    for first_size, second_size, stride in (3, 3, 1), (3, 2, 2), (2, 4, 3), (4, 1, 2):
        yield Case(draw_coefficients(rng, first_size), draw_coefficients(rng, second_size), stride)


@merged_kernel.mistake
def kernels_correlated(first: Array, second: Array, stride: int) -> Array:
    """The second kernel is applied in reverse order, as happens if you slide it along the first.
    The offsets of two weights are added, not subtracted.
    """
    return ref.merged_conv_kernel(first, second[::-1], stride)


@merged_kernel.mistake
def wrong_kernel_spread(first: Array, second: Array, stride: int) -> Array:
    """You space the weights of the first kernel `stride` apart. The first kernel multiplies
    adjacent inputs, and the weights of the second kernel should be `stride` apart.
    """
    return ref.merged_conv_kernel(second, first, stride)


def sample_layers(rng: Rng, depth: int, low: Layer, high: Layer) -> list[Layer]:
    """Return `depth` random layers whose three settings range from `low` to `high` inclusive."""
    return [(a, b, c) for a, b, c in rng.integers(low, high, (depth, 3), endpoint=True).tolist()]


receptive_fields = Exercise(
    worksheet,
    ref.receptive_field_sizes,
    hints=[
        "Keep track of how many input positions lie between neighboring units of each layer.",
        "A kernel adds size - 1 gaps to the receptive field. Its own stride affects only the "
        "later layers.",
    ],
)


@receptive_fields.cases
def generate_stack_cases(rng: Rng) -> Iterator[Case]:
    yield Case([(3, 1, 1), (3, 1, 1)])
    yield Case([(3, 2, 1), (3, 3, 1), (3, 1, 1)])
    yield Case([(2, 2, 2), (1, 2, 3), (4, 1, 3)])
    for depth in 1, 5:
        yield Case(sample_layers(rng, depth, (2, 1, 1), (7, 3, 3)))


def compute_field_sizes(layers: list[Layer], spacings: list[int]) -> list[int]:
    """Return the receptive field sizes, given the spacing of each layer's inputs in `spacings`."""
    pairs = zip(layers, spacings, strict=False)
    return list(
        1 + np.cumsum([(size - 1) * dilation * spacing for (size, _, dilation), spacing in pairs])
    )


@receptive_fields.mistake
def strides_ignored(layers: list[Layer]) -> list[int]:
    """The strides have no effect. After a strided layer, adjacent units are further apart in the
    input.
    """
    return compute_field_sizes(layers, [1] * len(layers))


@receptive_fields.mistake
def stride_applied_early(layers: list[Layer]) -> list[int]:
    """A layer's stride widens its own receptive field. A stride only sets the spacing of the
    layer's units, which affects later layers.
    """
    return compute_field_sizes(layers, list(np.cumprod([stride for _, stride, _ in layers])))


@receptive_fields.mistake
def last_stride_only(layers: list[Layer]) -> list[int]:
    """Only the stride of the previous layer is used. The strides of all earlier layers multiply."""
    return compute_field_sizes(layers, [1, *(stride for _, stride, _ in layers)])


@receptive_fields.mistake
def dilation_ignored(layers: list[Layer]) -> list[int]:
    """The dilation has no effect. The gaps that it leaves are part of the receptive field."""
    return ref.receptive_field_sizes([(size, stride, 1) for size, stride, _ in layers])


parameter_count = Exercise(
    worksheet,
    ref.conv_network_parameters,
    hints=[
        "A convolution's parameter count depends on its channels and kernel size, and not on the "
        "length.",
        "The length matters for the fully connected layer. Each convolution maps length n to (n - "
        "size) // stride + 1.",
    ],
)


@parameter_count.cases
def generate_classifier_cases(rng: Rng) -> Iterator[Case]:
    yield Case(5, [(2, 3, 1)], 2)
    yield Case(40, [(15, 3, 2)] * 3, 10)
    for depth in 2, 4:
        layers = sample_layers(rng, depth, (2, 1, 1), (20, 5, 3))
        yield Case(int(rng.integers(200, 400)), layers, int(rng.integers(2, 12)))


@parameter_count.mistake
def convolution_biases_left_out(length: int, layers: list[Layer], n_classes: int) -> int:
    """The convolutions' biases are missing. Each output channel has one."""
    n_biases = sum(channels for channels, _, _ in layers)
    return ref.conv_network_parameters(length, layers, n_classes) - n_biases


@parameter_count.mistake
def class_biases_left_out(length: int, layers: list[Layer], n_classes: int) -> int:
    """The biases of the fully connected layer are missing."""
    return ref.conv_network_parameters(length, layers, n_classes) - n_classes


@parameter_count.mistake
def input_channels_ignored(length: int, layers: list[Layer], n_classes: int) -> int:
    """You count one kernel for each output channel. There is one kernel for each pair of an output
    channel and an input channel.
    """
    pairs = itertools.pairwise(layers)
    n_missing_weights = sum(
        (previous[0] - 1) * channels * size for previous, (channels, size, _) in pairs
    )
    return ref.conv_network_parameters(length, layers, n_classes) - n_missing_weights
