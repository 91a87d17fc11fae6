"""Exercises for notebooks 11.2 and 11.3: residual networks and batch normalization in torch.

Given the output of each linear layer, a candidate block structure predicts the input of each linear
layer. The answer has the structure whose predictions match the recorded inputs.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from udl_exercises.shared import datasets, torch_trace
from udl_exercises.shared.torch_trace import Layer, add_model_mistake, apply_relu
from udl_grader import Advice, Case, Exercise, Flaw, Flaws, Property, Worksheet, Wrong, require
from udl_solutions import Array
from udl_solutions.ch11 import notebooks as ref

residual_worksheet = Worksheet(
    "11.2",
    "Residual networks",
    chapter="ch11",
    not_graded="The comparison of training with and without the residual connections.",
)
batch_norm_worksheet = Worksheet("11.3", "Batch normalization", chapter="ch11")

Transform = Callable[[Array], Array]
is_approximately_equal = partial(torch_trace.is_tensor_close, tolerance=0.01)
"""A comparison whose tolerance accepts any common epsilon in a normalization."""


def apply_identity(h: Array) -> Array:
    return h


def normalize_batch(h: Array) -> Array:
    """Return `h` standardized over the batch, as a newly created BatchNorm1d computes it."""
    return np.asarray((h - h.mean(axis=0)) / np.sqrt(h.var(axis=0) + 1e-5))


def normalize_then_relu(h: Array) -> Array:
    return apply_relu(normalize_batch(h))


FINAL_TRANSFORMS = apply_identity, apply_relu, normalize_batch, normalize_then_relu
"""The transforms accepted before the last layer. The notebooks do not clearly exclude them."""


def find_first_mismatch(
    layers: Sequence[Layer],
    *,
    before_linear: Transform,
    initial_transform: Transform = apply_identity,
    after_linear: Transform = apply_identity,
    skip: Callable[[Array, Array], Any] = lambda h, initial_h: h,
    after_sum: Transform = apply_identity,
    final_transforms: Sequence[Transform] = FINAL_TRANSFORMS,
) -> int:
    """Return the index of the first linear layer that this structure does not explain, or 0.

    Each block maps h to after_sum(skip(h, initial_h) + after_linear(linear(before_linear(h)))).
    """
    h = initial_h = initial_transform(layers[0].output)
    for index, layer in enumerate(layers[1:-1], start=1):
        if not is_approximately_equal(layer.input, before_linear(h)):
            return index
        if layer.output.shape != h.shape:
            return index + 1
        h = after_sum(skip(h, initial_h) + after_linear(layer.output))
    last_input = layers[-1].input
    if any(is_approximately_equal(last_input, transform(h)) for transform in final_transforms):
        return 0
    return len(layers) - 1


CONNECTION_FLAWS = [
    Flaw(
        "relu_on_main_path",
        "A ReLU lies on the main path, so a skip connection carries only positive values. The "
        "ReLU belongs inside the branch, after the point where the skip connection branches off.",
        {"skip": lambda h, initial_h: apply_relu(h)},
        {"initial_transform": apply_relu},
        {"after_sum": apply_relu},
    ),
    Flaw(
        "no_skip",
        "Each branch replaces its input. In a residual block it is added to that input.",
        {"skip": lambda h, initial_h: 0},
    ),
    Flaw(
        "skip_from_the_start",
        "Every skip connection comes from the first layer. Each should carry its block's input.",
        {"skip": lambda h, initial_h: initial_h},
    ),
]
PLAIN_BRANCH_FLAWS = [
    Flaw(
        "relu_after_linear",
        "Each branch ends with a ReLU, so it can only add positive values. The ReLU should come "
        "before the linear layer, as in figure 11.5b.",
        {"after_linear": apply_relu},
        {"before_linear": apply_identity, "after_linear": apply_relu},
    ),
    Flaw(
        "no_activation",
        "The branches have no ReLU before their linear layers.",
        {"before_linear": apply_identity},
    ),
]
NORMALIZED_BRANCH_FLAWS = [
    Flaw(
        "skip_normalized",
        "The normalization lies on the main path, so the skip connection carries its output too. "
        "It belongs inside the branch, as in figure 11.6c.",
        {"skip": lambda h, initial_h: normalize_batch(h)},
        {"before_linear": apply_relu, "after_sum": normalize_batch},
    ),
    Flaw(
        "normalized_after_relu",
        "Each branch normalizes after its ReLU. The normalization should come first, before "
        "everything else in the branch, as in figure 11.6c.",
        {"before_linear": lambda h: normalize_batch(apply_relu(h))},
    ),
    Flaw(
        "normalized_after_linear",
        "Each branch normalizes after its linear layer. The normalization should come first, "
        "before everything else in the branch, as in figure 11.6c.",
        {"before_linear": apply_relu, "after_linear": normalize_batch},
        {"before_linear": apply_identity, "after_linear": normalize_then_relu},
    ),
    Flaw("not_normalized", "No branch starts with a normalization.", {"before_linear": apply_relu}),
    Flaw(
        "no_activation",
        "The branches have no ReLU between the normalization and the linear layer.",
        {"before_linear": normalize_batch},
    ),
]


def require_block_structure(
    result: Any,
    sizes: Sequence[int],
    n_blocks: int,
    before_linear: Transform,
    flaws: Sequence[Flaw],
    initial_transforms: Sequence[Transform] = (apply_identity,),
) -> None:
    """Require `n_blocks` residual blocks whose branches apply `before_linear`, then a linear layer.

    `initial_transforms` are the transforms that are accepted before and after the first layer.
    """
    trace = torch_trace.read_trace(result, sizes[1])
    layers = trace.get_layers("linear")
    require(
        len(layers) == n_blocks + 2,
        f"The input passes through {len(layers)} linear layers, expected {n_blocks + 2}: an input "
        "layer, one in each block, and an output layer.",
    )
    require(
        any(
            is_approximately_equal(layers[0].input, initial_transform(trace.batch))
            for initial_transform in initial_transforms
        ),
        "The first linear layer should receive the unmodified input.",
    )
    mismatch_indices = [
        find_first_mismatch(
            layers, before_linear=before_linear, initial_transform=initial_transform
        )
        for initial_transform in initial_transforms
    ]
    if all(mismatch_indices):
        flaw_search = Flaws(
            partial(find_first_mismatch, layers, before_linear=before_linear), flaws
        )
        name, diagnosis = flaw_search.fewest(lambda find_mismatch: not find_mismatch()) or ("", "")
        message = f"Linear layer {max(mismatch_indices) + 1} does not receive the expected input."
        raise Wrong(message, mistake=name, why=diagnosis)
    require(
        is_approximately_equal(trace.output, layers[-1].output),
        "The output differs from the output of the last linear layer.",
        "logits_changed",
    )


def require_residual_network(result: Any, sizes: Sequence[int], _: Any) -> None:
    """Require two residual blocks with ReLU branches, and no shared layers."""
    require_block_structure(result, sizes, 2, apply_relu, CONNECTION_FLAWS + PLAIN_BRANCH_FLAWS)
    torch_trace.require_unshared_weights(torch_trace.read_trace(result, sizes[1]).layers)


def require_normalized_network(result: Any, sizes: Sequence[int], _: Any) -> None:
    """Require five residual blocks whose branches start with batch normalization.

    Linear layers may be shared, because an early version of the notebook used one in three blocks.
    """
    flaws = NORMALIZED_BRANCH_FLAWS + CONNECTION_FLAWS
    require_block_structure(
        result, sizes, 5, normalize_then_relu, flaws, (apply_identity, normalize_batch)
    )


def require_unshared_normalization(result: Any, sizes: Sequence[int], _: Any) -> None:
    """Require a separate batch normalization layer for each block."""
    trace = torch_trace.read_trace(result, sizes[1])
    torch_trace.require_unshared_weights(trace.get_layers("batch_norm"))


def add_network_exercise(
    worksheet: Worksheet,
    reference: Callable[..., Any],
    require_network: Callable[..., None],
    before_linear: Transform,
    **options: Any,
) -> Exercise:
    """Add and return an exercise for a residual network that `require_network` checks."""

    def require_no_extra_transforms(result: Any, sizes: Sequence[int], _: Any) -> None:
        trace = torch_trace.read_trace(result, sizes[1])
        layers = trace.get_layers("linear")
        require(is_approximately_equal(layers[0].input, trace.batch), "")
        require(
            not find_first_mismatch(
                layers, before_linear=before_linear, final_transforms=[apply_identity]
            ),
            "",
        )

    def require_hidden_width(result: Any, sizes: Sequence[int], batch_shape: Any) -> None:
        require_network(result, sizes, batch_shape)
        first_layer = torch_trace.read_trace(result, sizes[1]).get_layers("linear")[0]
        require(first_layer.output.shape[1] == sizes[2], "")

    return Exercise(
        worksheet,
        reference,
        lambda rng: [Case((40, 10, 100), (32, 40))],
        provided=datasets.create_mnist_1d_globals(),
        requires=["torch"],
        probe=torch_trace.probe_network,
        placeholder=0,
        checks=[
            Property(require_network, raw=True, cause=torch_trace.diagnose_size_mismatch),
            Advice(
                Property(torch_trace.require_registered_layers, raw=True),
                torch_trace.UNREGISTERED_LAYER_REMARK,
            ),
            Advice(
                Property(require_no_extra_transforms, raw=True),
                "The blocks are correct. Before or after them, the network has a ReLU or a "
                "normalization that the task does not ask for.",
            ),
            Advice(
                Property(require_hidden_width, lambda rng: [Case((20, 3, 12), (32, 20))], raw=True),
                "The network is correct only for the notebook's sizes. Take the sizes from the "
                "parameters.",
            ),
        ],
        **options,
    )


residual_network = add_network_exercise(
    residual_worksheet,
    ref.residual_network,
    require_residual_network,
    apply_relu,
    name="ResidualNetwork",
    equation="11.4",
    hints=[
        "A block's input is used twice: once by the branch, and once unchanged in the sum.",
        "Each ReLU moves from the end of one layer to the start of the next branch.",
    ],
)
batch_norm_network = add_network_exercise(
    batch_norm_worksheet,
    ref.normalized_network,
    require_normalized_network,
    normalize_then_relu,
    name="ResidualNetworkWithBatchNorm",
    equation="11.8",
    hints=[
        "A BatchNorm1d has parameters, so create one for each block in __init__.",
        "The normalization comes first in the branch. The skip connection carries the block's "
        "input unchanged.",
    ],
)
batch_norm_network.checks = [
    *batch_norm_network.checks,
    Advice(
        Property(require_unshared_normalization, raw=True),
        "Several blocks use the same BatchNorm1d, so they share one learned scale and offset, and "
        "one set of running statistics. For evaluation, each block needs its own layer.",
    ),
]

add_model_mistake(residual_network)(torch_trace.logits_changed)
add_model_mistake(residual_network)(torch_trace.layer_shared)
add_model_mistake(batch_norm_network)(torch_trace.logits_changed)
