"""Notebooks 11.1 to 11.3. torch is optional, so each network imports it."""

from importlib import import_module
from typing import Any

import numpy as np

from udl_solutions import Array


def autocorr(dydx: Array) -> Array:
    """The autocorrelation of a gradient that was sampled at evenly spaced inputs.

    dydx has shape (256,). The autocorrelation at lag k is the sum over i of dydx[i] * dydx[i + k],
    where entries beyond either end count as zero. Return shape (256,), for the lags -128 to 127.
    Any positive multiple is acceptable. You may use np.correlate.
    """
    return np.correlate(dydx, dydx, mode="same")


def _build_network(input_size: int, output_size: int, hidden_size: int, branches: list[Any]) -> Any:
    """Return a network with one residual block for each of `branches`, between two linear layers.

    Each branch lists the modules that precede the linear layer of its block.
    """
    nn = import_module("torch.nn")

    class Residual(nn.Sequential):  # type: ignore[misc,name-defined]
        """A sequence of modules whose output is added to its input."""

        def forward(self, h: Any) -> Any:
            """Return `h` plus the output of the branch."""
            return h + super().forward(h)

    blocks = [Residual(*branch, nn.Linear(hidden_size, hidden_size)) for branch in branches]
    return nn.Sequential(
        nn.Linear(input_size, hidden_size), *blocks, nn.Linear(hidden_size, output_size)
    )


def residual_network(input_size: int, output_size: int, hidden_size: int = 100) -> Any:
    """A torch network with two residual blocks.

    Return a torch.nn.Module, or make ResidualNetwork a subclass of it. It maps a batch of shape
    (N, input_size) to (N, output_size). A linear layer gives h, with hidden_size units. Each block
    then adds linear(ReLU(h)) to h, with a linear layer of its own. A last linear layer maps h to
    the output.
    """
    nn = import_module("torch.nn")
    return _build_network(input_size, output_size, hidden_size, [[nn.ReLU()] for _ in range(2)])


def normalized_network(input_size: int, output_size: int, hidden_size: int = 100) -> Any:
    """A torch network with five residual blocks and batch normalization.

    Return a torch.nn.Module, or make ResidualNetworkWithBatchNorm a subclass of it. It maps a batch
    of shape (N, input_size) to (N, output_size). A linear layer gives h, with hidden_size units.
    Each block then adds linear(ReLU(normalize(h))) to h, with a linear layer and a
    torch.nn.BatchNorm1d of its own. A last linear layer maps h to the output.
    """
    nn = import_module("torch.nn")
    branches = [[nn.BatchNorm1d(hidden_size), nn.ReLU()] for _ in range(5)]
    return _build_network(input_size, output_size, hidden_size, branches)
