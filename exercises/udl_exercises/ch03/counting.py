"""Exercises of notebook 3.3: counting regions and parameters."""

import math
from collections.abc import Iterator

import numpy as np

from udl_grader import Advice, Case, Close, Exercise, Rng, Worksheet
from udl_solutions.ch03 import notebooks as ref

worksheet = Worksheet("3.3", "Shallow network regions", chapter="ch3")


def generate_large_cases(rng: Rng) -> Iterator[Case]:
    yield Case(50, 64)
    yield Case(100, 500)


region_count = Exercise(
    worksheet,
    ref.number_regions,
    placeholder=1,
    checks=[
        Close(),
        Advice(
            Close(generate_large_cases),
            "Your function overflows on large networks. "
            "Python integers and math.comb never overflow.",
        ),
    ],
    hints=[
        "Check by hand that three lines divide a plane into 1 + 3 + 3 regions.",
        "math.comb(D, j) is the binomial coefficient.",
        "The sum includes both j = 0 and j = Di, and range(n) stops before n.",
    ],
)


@region_count.cases
def generate_region_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases (Di, D) with Di <= D. The notebook allows an error for Di > D."""
    for input_count, unit_count in (2, 3), (1, 4), (3, 3), (0, 0), (10, 50):
        yield Case(input_count, unit_count)
    for unit_count in rng.integers(6, 20, 3).tolist():
        yield Case(np.int64(rng.integers(1, unit_count)), unit_count)


@region_count.variant_before("2023-10-11")
def sum_from_one(Di: int, D: int) -> int:
    """The formula in your copy of the notebook has an error. The sum must start at j = 0."""
    return starts_at_one(Di, D)


@region_count.mistake
def starts_at_one(Di: int, D: int) -> int:
    """Your result is always 1 too small. The sum starts at j = 0, and that term is 1."""
    return ref.number_regions(Di, D) - 1


@region_count.mistake
def last_term_left_out(Di: int, D: int) -> int:
    """Your sum stops at j = Di - 1. It must also include the term j = Di."""
    return ref.number_regions(Di - 1, D)


@region_count.mistake
def sizes_swapped(Di: int, D: int) -> int:
    """Your result is always 2 ** Di, as happens if you choose from the inputs.
    Choose j of the D hidden units, for j up to Di."""
    return ref.number_regions(D, Di)


@region_count.mistake
def placeholder_kept_as_start(Di: int, D: int) -> int:
    """Your result is always 1 too large.
    If the total starts at 1, that already counts the term j = 0."""
    return ref.number_regions(Di, D) + 1


@region_count.mistake
def both_ends_left_out(Di: int, D: int) -> int:
    """Your sum omits both its first term, j = 0, and its last, j = Di."""
    return sum(math.comb(D, j) for j in range(1, Di))


@region_count.mistake
def one_for_the_last_term(Di: int, D: int) -> int:
    """Your total has 1 in place of the term j = Di. Start it at 0, and let j reach Di."""
    return ref.number_regions(Di - 1, D) + 1


@region_count.mistake
def last_term_only(Di: int, D: int) -> int:
    """This is the term j = Di only. The count is the sum of all the terms up to it."""
    return math.comb(D, Di)


@region_count.mistake
def summed_up_to_the_units(Di: int, D: int) -> int:
    """Your result is always 2 ** D, which is the sum up to j = D.
    The sum must stop at the number of inputs."""
    return ref.number_regions(D, D)


@region_count.mistake
def coefficient_upside_down(Di: int, D: int) -> int:
    """Your terms are "j choose D", which is nearly always zero. Choose j of the D units."""
    return sum(math.comb(j, D) for j in range(Di + 1))


@region_count.mistake
def sizes_swapped_and_short(Di: int, D: int) -> int:
    """Di and D are swapped, and the sum stops one term early.
    Choose j of the D hidden units, for j up to and including Di."""
    return ref.number_regions(D - 1, Di)


@region_count.mistake
def terms_multiplied(Di: int, D: int) -> int:
    """You multiply the binomial coefficients. The formula adds them."""
    return math.prod(math.comb(D, j) for j in range(Di + 1))


parameter_count = Exercise(
    worksheet,
    ref.number_parameters,
    equation="3.11",
    placeholder=1,
    hints=[
        "Draw the network with one input and three units, and find its ten parameters.",
        "Count the parameters of one hidden unit, then those of the output.",
        "Each has a weight for each of its inputs, and one bias.",
    ],
)


@parameter_count.cases
def generate_parameter_cases(rng: Rng) -> Iterator[Case]:
    for input_count, unit_count in (1, 3), (2, 3), (10, 8), *rng.integers(2, 100, (3, 2)).tolist():
        yield Case(input_count, unit_count)


@parameter_count.variant_before("2023-10-12")
def count_one_hidden_bias(D_i: int, D: int) -> int:
    """The count of 90 in your copy of the notebook is an error. Each hidden unit has its own bias,
    which gives 97."""
    return ref.number_parameters(D_i, D) - D + 1


@parameter_count.mistake
def biases_or_output_not_counted(D_i: int, D: int) -> int:
    """Your result is always D + 1 too small. That is the number of biases, and also the number of
    the output's parameters, so check that you count both."""
    return D_i * D + D


@parameter_count.mistake
def output_bias_not_counted(D_i: int, D: int) -> int:
    """Your result is always 1 too small: the output has a bias too."""
    return ref.number_parameters(D_i, D) - 1


@parameter_count.mistake
def inputs_and_units_swapped(D_i: int, D: int) -> int:
    """D_i and D are swapped. D_i is the number of inputs, and D is the number of hidden units."""
    return ref.number_parameters(D, D_i)


@parameter_count.mistake
def hidden_biases_not_counted(D_i: int, D: int) -> int:
    """Your result is always D too small, which is one for each hidden unit.
    Each has a bias, a weight on every input, and a weight to the output."""
    return ref.number_parameters(D_i, D) - D


@parameter_count.mistake
def one_for_each_input(D_i: int, D: int) -> int:
    """One term counts the inputs instead of the hidden units.
    There is one hidden bias and one output weight for each hidden unit."""
    return ref.number_parameters(D_i, D) - D + D_i


@parameter_count.mistake
def first_weights_only(D_i: int, D: int) -> int:
    """You count only the weights on the inputs. Also count the output weights and the biases."""
    return D_i * D
