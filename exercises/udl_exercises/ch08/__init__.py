"""Chapter 8: measuring performance."""

from udl_exercises.ch08 import descent, dimensions, evaluation, mnist, trade_off

WORKSHEETS = [
    mnist.worksheet,
    trade_off.worksheet,
    dimensions.worksheet,
    evaluation.worksheet,
    descent.worksheet,
]
