"""Chapter 4: deep neural networks."""

from udl_exercises.ch04 import clipping, composing, deep, matrices, regions

WORKSHEETS = [
    composing.worksheet,
    clipping.worksheet,
    matrices.worksheet,
    deep.worksheet,
    regions.worksheet,
]
