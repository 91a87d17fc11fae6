"""Checks a torch network by the input and output of each of its layers.

The probe intercepts calls to torch's own functions, so the structure of a model and the names of
its attributes do not matter. An answer's weights are random, so no named mistake reproduces its
results: each check names the cause that it has proved.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from udl_grader import Exercise, Finding, Trial, Wrong, array, require
from udl_solutions import Array


def probe_network(
    build: Callable[..., Any], sizes: Sequence[int], batch_shape: Sequence[int]
) -> Any:
    """Record one training-mode forward pass of `build(*sizes)`, with dropout disabled.

    A network with dropout also runs in evaluation mode. Return 0 for a notebook's stub.
    """
    import importlib

    torch = importlib.import_module("torch")
    weight_indices = {"conv1d": 1, "conv2d": 1, "linear": 1, "batch_norm": 3}
    tracked_operations = {
        *weight_indices,
        "relu",
        "add",
        "dropout2d",
        "max_pool2d",
        "log_softmax",
    }
    tracked_operations |= {"layer_norm", "group_norm", "instance_norm"}
    stub_operation_sequences = {
        "linear relu linear relu linear",
        "linear relu linear relu linear relu linear",
        "conv2d dropout2d max_pool2d relu linear log_softmax",
        "linear" + " relu linear add" * 5 + " linear",
    }

    class CallRecorder(torch.overrides.TorchFunctionMode):  # type: ignore[misc,name-defined]
        """Records each layer function that torch calls, with its input, output and weight."""

        def __init__(self) -> None:
            super().__init__()
            self.operations: list[str] = []
            self.steps: list[tuple[str, Any, Any, Any]] = []
            self.dropout_rates: list[float] = []

        def __torch_function__(
            self, function: Any, _: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            kind, kwargs = getattr(function, "__name__", "").strip("_"), kwargs or {}
            if kind in tracked_operations:
                self.operations.append(kind)
            if kind not in weight_indices and "dropout" not in kind:
                return function(*args, **kwargs)
            layer_input = args[0] if args else kwargs["input"]
            layer_output, weight = layer_input, None
            if kind in weight_indices:
                layer_output = function(*args, **kwargs)
                index = weight_indices[kind]
                weight = args[index] if index < len(args) else kwargs.get("weight")
            else:
                options = dict(zip(["p", "train"], args[1:], strict=False)) | kwargs
                is_training = options.get("training", options.get("train"))
                self.dropout_rates.append(float(options["p"]) if is_training else 0.0)
            # Record copies, because a later operation may modify these tensors in place.
            self.steps.append(
                (kind, layer_input.detach().clone(), layer_output.detach().clone(), weight)
            )
            return layer_output

    def convert_to_tensors(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(convert_to_tensors, value))
        return torch.tensor(value) if isinstance(value, np.ndarray) else value

    # The substitute for MNIST arrives as NumPy arrays, and a constructor may use it as tensors.
    namespace = getattr(build.__init__, "__globals__", {})
    for name in "train_loader", "test_loader", "example_data", "example_targets":
        if name in namespace:
            namespace[name] = convert_to_tensors(namespace[name])
    try:
        model = build(*sizes)
    except TypeError as error:
        # One published stub names another class in its call to super.
        referenced_names = getattr(getattr(build.__init__, "__code__", None), "co_names", ())
        if "super(type, obj)" in str(error) and "BatchNorm1d" not in referenced_names:
            return 0
        raise
    if not isinstance(model, torch.nn.Module):
        return 0 if model == 0 else None
    registered_ids = {id(parameter) for parameter in model.parameters()}
    batch = torch.randn(*batch_shape)
    with CallRecorder() as first_pass:
        output = model.train()(batch.clone())
    if " ".join(first_pass.operations) in stub_operation_sequences:
        return 0
    with CallRecorder() as second_pass:
        model(batch.clone())
    weights, second_pass_weights = (
        [step[3] for step in recorder.steps] for recorder in (first_pass, second_pass)
    )
    layers = []
    for kind, layer_input, layer_output, weight in first_pass.steps:
        shape, flags = [], []
        if weight is not None:
            shape = list(weight.shape)
            is_persistent = any(
                w is not None and w.data_ptr() == weight.data_ptr() for w in second_pass_weights
            )
            if not is_persistent:
                flags.append("rebuilt")
            if weight.is_leaf and id(weight) not in registered_ids:
                flags.append("unregistered")
            if sum(w is weight for w in weights) > 1:
                flags.append("shared")
        layers.append([kind, layer_input, layer_output, shape, flags])
    output = output.detach() if torch.is_tensor(output) else output
    with CallRecorder() as evaluation_pass:
        if first_pass.dropout_rates:
            model.eval()(batch.clone())
    return {
        "batch": batch,
        "layers": layers,
        "output": output,
        "training_dropout_rates": first_pass.dropout_rates,
        "evaluation_dropout_rates": evaluation_pass.dropout_rates,
    }


class Layer(NamedTuple):
    """One recorded call of a torch layer function."""

    kind: str
    """The name of torch's function, such as `conv1d`, `linear`, `batch_norm` or `dropout2d`."""
    input: Array
    output: Array
    weight_shape: list[int]
    flags: list[str]
    """Whether its weights are `rebuilt` on each pass, `unregistered` or `shared`."""


class Trace(NamedTuple):
    """One forward pass: the input batch, the layers in execution order, and the output."""

    batch: Array
    layers: list[Layer]
    output: Array

    def get_layers(self, *kinds: str) -> list[Layer]:
        """Return the layers whose kind is one of `kinds`, in execution order."""
        return [layer for layer in self.layers if layer.kind in kinds]


def read_trace(result: Any, n_outputs: int) -> Trace:
    """Convert the probe's `result` to a `Trace`. Raise `Wrong` if the network is not trainable."""
    match result:
        case {"batch": np.ndarray() as batch, "layers": [*raw_layers], "output": output}:
            layers = [Layer(*layer) for layer in raw_layers]
            # A new batch normalization layer still normalizes, so it only gets a remark.
            require(
                not any(
                    "rebuilt" in layer.flags and layer.kind != "batch_norm" for layer in layers
                ),
                "A layer has new parameters on every pass.",
                "layer_rebuilt",
                "A layer that is created in forward is initialized again on every call, so it "
                "never learns. Create it in __init__.",
            )
            output_name = f"The output for {len(batch)} examples"
            return Trace(batch, layers, array(output, (len(batch), n_outputs), output_name))
        case int(0):
            raise Wrong("The forward pass runs the same layers as the notebook's stub.")
    raise Wrong("The model must be a torch.nn.Module, with the layers that the task lists.")


_SIZE_MISMATCH_PATTERNS = {
    r"to have (?P<expected>\d+) channels, but got (?P<actual>\d+)": (
        "wrong_input_channels",
        "A convolution expects {expected} input channels, but receives {actual}. Its first "
        "argument is the number of input channels, not the length of the input.",
    ),
    r"cannot be multiplied \(\d+x(?P<actual>\d+) and (?P<expected>\d+)x": (
        "wrong_input_size",
        "A linear layer expects {expected} inputs, but receives {actual} along the last axis. "
        "Print the shape of its input: each example must be one row of the expected size.",
    ),
    r"running_mean should contain (?P<actual>\d+) elements not (?P<expected>\d+)": (
        "wrong_norm_size",
        "A batch normalization layer expects {expected} units, but receives {actual}. "
        "Its argument is the number of units in its input.",
    ),
}
"""Maps a pattern for one of torch's size mismatch errors to a diagnosis name and message."""


def diagnose_size_mismatch(trial: Trial) -> Finding:
    """Return the diagnosis for an exception caused by a layer of the wrong size, if any."""
    fault = trial.current.outcome.fault if trial.current else None
    for pattern, (name, message) in _SIZE_MISMATCH_PATTERNS.items():
        if fault and (sizes := re.search(pattern, fault.message)):
            return name, message.format_map(sizes)
    return None


def require_unshared_weights(layers: Sequence[Layer]) -> None:
    """Require that no two of `layers` use the same weights."""
    has_shared_weights = any("shared" in layer.flags for layer in layers)
    require(not has_shared_weights, "One layer is used more than once.", "layer_shared")


def require_registered_layers(result: Any, *_: Any) -> None:
    """Require the weights of every layer to be in `model.parameters()`."""
    require(not any("unregistered" in Layer(*layer).flags for layer in result["layers"]), "")


UNREGISTERED_LAYER_REMARK = (
    "A layer is missing from model.parameters() after construction, so the optimizer will not "
    "train it. Create each layer in __init__, as an attribute or in an nn.ModuleList."
)


def add_model_mistake(exercise: Exercise) -> Callable[[Callable[[Any, Any], None]], None]:
    """Return a decorator that adds `edit(model, torch.nn)` to `exercise` as a named mistake.

    `edit` modifies the reference's model in place. Its name and docstring are the mistake's.
    """

    def register_edit(edit: Callable[[Any, Any], None]) -> None:
        def build_edited_model(*sizes: int) -> Any:
            model = exercise.reference(*sizes)
            edit(model, import_module("torch.nn"))
            return model

        exercise.add_mistake(edit.__name__, edit.__doc__ or "", build_edited_model)

    return register_edit


def logits_changed(model: Any, nn: Any) -> None:
    """The loss function expects logits and applies softmax itself, so nothing may follow the output
    layer."""
    model.append(nn.Softmax(dim=1))


def layer_shared(model: Any, nn: Any) -> None:
    """Layers that are the same object share their weights. Create a new object for each layer."""
    _, second, third, *_ = (
        index for index, module in enumerate(model) if list(module.parameters())
    )
    model[third] = model[second]


def is_tensor_close(one: Array, other: Array, tolerance: float = 1e-4) -> bool:
    """Return whether both arrays have the same shape, and are equal within `tolerance`."""
    return one.shape == other.shape and np.allclose(one, other, tolerance, tolerance)


def apply_relu(h: Array) -> Array:
    """Return `h` with each negative entry replaced by zero."""
    return h.clip(0)
