"""Notebooks 10.2 and 10.5: convolutional networks.

torch is optional, so each function imports it.
"""

from importlib import import_module
from typing import Any


def mnist1d_conv_model() -> Any:
    """A torch convolutional network for MNIST-1D.

    Return a torch.nn.Module that maps a batch of shape (N, 1, 40) to logits of shape (N, 10). It
    has three 1D convolutions, each with 15 output channels, kernel size 3, stride 2, no padding and
    a ReLU after it. Their output is flattened and passed through one linear layer.
    """
    nn = import_module("torch.nn")
    return nn.Sequential(
        nn.Conv1d(1, 15, kernel_size=3, stride=2),
        nn.ReLU(),
        nn.Conv1d(15, 15, kernel_size=3, stride=2),
        nn.ReLU(),
        nn.Conv1d(15, 15, kernel_size=3, stride=2),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(60, 10),
    )


def mnist_network() -> Any:
    """A torch convolutional network for MNIST.

    Return a torch.nn.Module, or make Net a subclass of it. It maps a batch of shape (N, 1, 28, 28)
    to log probabilities of shape (N, 10). The convolutions have 5x5 kernels, stride 1 and no
    padding, and each pooling takes the maximum of 2x2 blocks. In order:

    - convolution to 10 channels, pooling, ReLU
    - convolution to 20 channels, 2D dropout, pooling, ReLU
    - flattening, a linear layer to 50 units, ReLU
    - a linear layer to 10 units, and the logarithm of the softmax
    """
    nn = import_module("torch.nn")
    return nn.Sequential(
        nn.Conv2d(1, 10, kernel_size=5),
        nn.MaxPool2d(2),
        nn.ReLU(),
        nn.Conv2d(10, 20, kernel_size=5),
        nn.Dropout2d(),
        nn.MaxPool2d(2),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(320, 50),
        nn.ReLU(),
        nn.Linear(50, 10),
        nn.LogSoftmax(dim=1),
    )
