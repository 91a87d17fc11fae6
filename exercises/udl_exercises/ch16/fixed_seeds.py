"""A probe that collects independent samples from an answer that fixes its own seed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from udl_solutions import Activation


def probe_without_fixed_seeds(answer: Callable[..., Any], n_sample: int, f: Activation) -> Any:
    """Return `answer(n_sample, f)`, with each generator seeded from the global generator.

    Code that seeds its own generator repeats the same samples on every run, and 20 samples cannot
    distinguish the flow from another distribution.
    """
    import random

    def ignore_seed(*args: Any, **keywords: Any) -> None:
        """Leave the global generator as the grader seeded it."""

    def create_generator(seed: Any = None) -> np.random.Generator:
        return np.random.Generator(np.random.PCG64(np.random.randint(2**31)))

    class ReseededRandomState(np.random.RandomState):
        def __init__(self, seed: Any = None) -> None:
            super().__init__(np.random.randint(2**31))

    replacements = [
        (random, "seed", ignore_seed),
        (np.random, "seed", ignore_seed),
        (np.random, "default_rng", create_generator),
        (np.random, "RandomState", ReseededRandomState),
    ]
    originals = [(module, name, getattr(module, name)) for module, name, _ in replacements]
    try:
        for module, name, value in replacements:
            setattr(module, name, value)
        return answer(n_sample, f)
    finally:
        for module, name, value in originals:
            setattr(module, name, value)
