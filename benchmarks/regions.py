"""Time both region counts, in CPU seconds on one thread: `python benchmarks/regions.py`."""

import os
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from udl_grader import regions
from udl_solutions.ch03 import regions as shallow
from udl_solutions.ch04 import regions as deep


def create_random_network(input_count, width, depth):
    """Return the weights and biases of a He-initialized network with one output."""
    rng, weights, biases = np.random.default_rng(0), [], []
    for n_in, n_out in zip([input_count] + [width] * depth, [width] * depth + [1], strict=True):
        weights.append(rng.standard_normal((n_out, n_in)) * np.sqrt(2 / n_in))
        biases.append(0.5 * rng.standard_normal(n_out))
    return weights, biases


def time_count(arguments):
    """Return the CPU seconds of one count, and the counts as table columns."""
    start_time = time.process_time()
    try:
        result = regions.count(*arguments)
        counts = f"{result.activation:>12,}{result.linear:>9,}"
    except regions.TooManyRegions:
        counts = f"{'refused':>21}"
    return time.process_time() - start_time, counts


SHAPES = (1, 32, 4), (2, 16, 3), (2, 32, 4), (2, 64, 4), (3, 16, 3), (5, 10, 2), (5, 64, 4)
CASES = {
    **{"{}-[{}]x{}".format(*s): (*create_random_network(*s), [(-10, 10)] * s[0]) for s in SHAPES},
    "fold, 1-[10]x5": (*deep.folding_network(10, 5), [(0, 1)]),
    "fold, 1-[5]x10": (*deep.folding_network(5, 10), [(0, 1)]),
    "challenge, 2-[5]": shallow.sixteen_regions(),
    "challenge, 1-[3]x3": (*deep.three_layers_of_three(), [(0, 1)]),
    "challenge, 2-[6]x2": (*deep.folded_square(), [(0, 1)] * 2),
}

print(f"{'network':<20}{'activation':>12}{'linear':>9}{'seconds':>10}")
for name, arguments in CASES.items():
    seconds, counts = sorted(time_count(arguments) for _ in range(5))[2]
    print(f"{name:<20}{counts}{seconds:>10.4f}")
