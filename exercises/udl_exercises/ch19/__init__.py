"""Chapter 19: reinforcement learning."""

from udl_exercises.ch19 import (
    bellman,
    dynamic,
    monte_carlo,
    processes,
    q_learning,
    updates,
    variates,
)

WORKSHEETS = [
    processes.worksheet,
    dynamic.worksheet,
    monte_carlo.worksheet,
    q_learning.worksheet,
    variates.worksheet,
    bellman.worksheet,
    updates.worksheet,
]
