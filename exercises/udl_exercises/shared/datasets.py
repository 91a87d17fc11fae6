"""Small substitutes for the datasets that notebooks generate or download.

They have the real shapes of an example and the real classes, so an answer may read its sizes from
them. Pass them to an exercise as `provided`.
"""

import math
from types import SimpleNamespace

import numpy as np

from udl_solutions import Array

CLASS_COUNT = 10


def create_examples(*shape: int) -> tuple[Array, Array]:
    """Return fixed inputs of `shape`, and labels that cycle through the classes."""
    return np.sin(np.arange(math.prod(shape))).reshape(shape), np.arange(shape[0]) % CLASS_COUNT


def create_mnist_1d_globals() -> dict[str, object]:
    """Return `args` and `data`, with the attributes and keys that the `mnist1d` package uses."""
    x, y = create_examples(100, 40)
    templates, template_labels = create_examples(CLASS_COUNT, 12)
    return {
        "args": SimpleNamespace(
            num_samples=100, train_split=0.8, template_len=12, final_seq_length=40
        ),
        "data": {
            "x": x[:80],
            "y": y[:80],
            "x_test": x[80:],
            "y_test": y[80:],
            "t": np.linspace(-1, 1, 40),
            "templates": {"x": templates, "y": template_labels, "t": np.linspace(-1, 1, 12)},
        },
    }


def create_mnist_globals() -> dict[str, object]:
    """Return the loaders of MNIST, each with one batch, and that batch as the example.

    The values are NumPy arrays, because the grader process does not import torch.
    `torch_trace.probe_network` converts them to tensors in the worker.
    """
    images, labels = create_examples(CLASS_COUNT, 1, 28, 28)
    batch = images.astype(np.float32), labels
    return {
        "train_loader": [batch],
        "test_loader": [batch],
        "example_data": batch[0],
        "example_targets": labels,
    }
