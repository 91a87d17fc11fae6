"""Chapter 11: residual networks."""

from udl_exercises.ch11 import blocks, gradients, networks, normalization, shattering

WORKSHEETS = [
    shattering.worksheet,
    networks.residual_worksheet,
    networks.batch_norm_worksheet,
    blocks.worksheet,
    normalization.worksheet,
    gradients.worksheet,
]
