"""Chapter 16: normalizing flows."""

from udl_exercises.ch16 import autoregressive, contraction, layers, likelihood, one_dimension

WORKSHEETS = [
    one_dimension.worksheet,
    autoregressive.worksheet,
    contraction.worksheet,
    layers.worksheet,
    likelihood.worksheet,
]
