"""Chapter 10: convolutional networks."""

from udl_exercises.ch10 import images, interpolation, layers, matrix, networks, stacks

WORKSHEETS = [
    matrix.worksheet,
    networks.mnist_1d_worksheet,
    images.worksheet,
    interpolation.worksheet,
    networks.mnist_worksheet,
    layers.worksheet,
    stacks.worksheet,
]
