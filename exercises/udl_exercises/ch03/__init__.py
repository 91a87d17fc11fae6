"""Chapter 3: shallow neural networks."""

from udl_exercises.ch03 import (
    activations,
    counting,
    networks,
    one_input,
    regions,
    steps,
    two_inputs,
)

WORKSHEETS = [
    one_input.worksheet,
    two_inputs.worksheet,
    counting.worksheet,
    steps.worksheet,
    activations.worksheet,
    networks.worksheet,
    regions.worksheet,
]
