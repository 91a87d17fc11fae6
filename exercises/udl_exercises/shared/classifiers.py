"""Probes the fully connected torch classifiers for MNIST-1D of notebooks 8.1 and 20.2."""

from collections.abc import Callable
from typing import Any

import numpy as np

from udl_grader import Wrong, array
from udl_solutions import Array


def probe_linear_layers(build: Callable[[], Any]) -> Any:
    """Return a batch, the input and output of each linear layer, and the model's output.

    Return 0 for the notebook's stub. Forward hooks record the layers in execution order, so the
    structure of the model does not matter.
    """
    import importlib

    torch = importlib.import_module("torch")
    model = build()
    if not isinstance(model, torch.nn.Module):
        return model
    leaf_modules = [module for module in model.modules() if not list(module.children())]
    layers = [leaf for leaf in leaf_modules if isinstance(leaf, torch.nn.Linear)]
    if len(leaf_modules) == len(layers) == 1:
        return 0
    signals = [torch.randn(16, 40)]
    for layer in layers:
        # Record copies, because an activation function may modify its input in place.
        layer.register_forward_hook(
            lambda _, inputs, outputs: signals.extend([inputs[0].clone(), outputs.clone()])
        )
    with torch.no_grad():
        output = model.eval()(signals[0].clone())
    return {"signals": [*signals, output], "shared": len(signals) > 2 * len(layers) + 1}


def get_layer_gaps(result: Any) -> list[tuple[Array, Array]]:
    """Return the (input, output) of the operations before, between and after the linear layers."""
    match result:
        case {"shared": True}:
            raise Wrong(
                "One linear layer is used more than once.",
                mistake="layer_shared",
                why="Layers that are the same object share their weights. "
                "Create a new object for each layer.",
            )
        case {"signals": [*signals, output]} if len(signals) % 2:
            flat_signals = [
                array(np.ravel(signal), [None], "A layer's output") for signal in signals
            ]
            flat_signals.append(array(output, (16, 10), "The output for 16 examples").ravel())
            return list(zip(flat_signals[::2], flat_signals[1::2], strict=True))
        case int(0):
            raise Wrong("The forward pass runs the same layers as the notebook's stub.")
    raise Wrong("The model must be a torch.nn.Module with hidden layers.")


def is_equivalent_to_logits(output: Array, logits: Array) -> bool:
    """Return whether `output` gives the same cross-entropy loss and predictions as `logits`.

    That is so if they differ by one constant for each example, as after a log softmax.
    """
    if output.shape != logits.shape:
        return False
    return bool(np.ptp((output - logits).reshape(16, 10), axis=1).max() < 1e-4)
