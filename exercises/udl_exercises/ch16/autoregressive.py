"""Notebook 16.2: autoregressive flows."""

import itertools
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from udl_exercises.shared.causes import match_mistake_within
from udl_exercises.shared.fallback_check import CloseWithFallback
from udl_grader import Advice, Case, Close, Exercise, Rng, Trial, Worksheet, behaves_like
from udl_solutions import Array
from udl_solutions.ch16 import autoregressive as ref
from udl_solutions.ch16.autoregressive import compute_phi, g, get_phi, invert_g

NETWORKS = {
    "get_phi": get_phi,
    "shallow_network_phi_h1": lambda h1: compute_phi(h1)[:, None],
    "shallow_network_phi_h1h2": lambda h1, h2: compute_phi(h1, h2)[:, None],
    "shallow_network_phi_h1h2h3": lambda h1, h2, h3: compute_phi(h1, h2, h3)[:, None],
}
ATOL = 2e-3
"""The notebook's g_inverse is accurate to 1e-4, and each error changes the phi of the next step."""

worksheet = Worksheet("16.2", "Autoregressive flows", chapter="ch16")


def generate_case_per_bin(rng: Rng, bin_count: int) -> Iterator[Case]:
    """Yield one case with h in each of `bin_count` bins."""
    for b in range(bin_count):
        h = np.float64((b + rng.uniform(0.1, 0.9)) / bin_count)
        yield Case(h, rng.dirichlet(np.full(bin_count, 3)))


def locate_bin(h: float, phi: Array) -> tuple[int, float]:
    """Return the zero-based index of the bin of h, and the fraction of that bin below h."""
    b = int(len(phi) * h)
    return b, len(phi) * h - b


def compute_g_with_offsets(
    stop_offset: int, start_offset: int, index_offset: int, wraps_around: bool, h: float, phi: Array
) -> Any:
    """Return g(h, phi) with an offset added to each of the three uses of the bin index.

    If `wraps_around` is true, a negative slice end counts from the end of phi.
    """
    b, fraction = locate_bin(h, phi)
    stop = b + stop_offset if wraps_around else max(b + stop_offset, 0)
    return phi[:stop].sum() + (fraction + start_offset) * phi[b + index_offset]


def diagnose_bin_offsets(trial: Trial) -> str:
    """Return "bins_miscounted" if some offsets of the bin index reproduce the answer, or ""."""
    for offsets in itertools.product((-2, -1, 0, 1), (-1, 0, 1), (-1, 0), (False, True)):
        if behaves_like(trial, partial(compute_g_with_offsets, *offsets)):
            return "bins_miscounted"
    return ""


piecewise_map = Exercise(
    worksheet,
    g,
    equation="16.12",
    placeholder=1,
    checks=[
        Close(squeeze=True, cause=diagnose_bin_offsets),
        Advice(
            Close(lambda rng: generate_case_per_bin(rng, 3), squeeze=True),
            "The function works only for five bins. The number of bins is len(phi).",
        ),
    ],
    hints=[
        "Find the bin that h falls in. The book counts bins from 1, and Python from 0.",
        "Add the full height of each earlier bin, and a fraction of this bin's height.",
        "With K bins, the integer part of K * h is the bin index, and the remainder is that "
        "fraction.",
    ],
)


@piecewise_map.cases
def generate_point_cases(rng: Rng) -> Iterator[Case]:
    for h in 0.5, 0.25, 0.05, 0, 0.4, 0.999:
        yield Case(np.float64(h), get_phi())
    yield from generate_case_per_bin(rng, 5)


@piecewise_map.mistake
def one_rise_too_low(h: float, phi: Array) -> Any:
    """The output in each bin is too low by that bin's height, so the map is discontinuous. The
    first printing of equation 16.12 has this error. The fraction of the bin's height should range
    from 0 to 1, not from -1 to 0.
    """
    return g(h, phi) - phi[locate_bin(h, phi)[0]]


@piecewise_map.mistake
def one_rise_too_high(h: float, phi: Array) -> Any:
    """The output in each bin is too high by that bin's height, so the map does not start at 0. The
    book counts bins from 1, and Python from 0.
    """
    return g(h, phi) + phi[locate_bin(h, phi)[0]]


@piecewise_map.mistake
def bins_miscounted(h: float, phi: Array) -> Any:
    """The formula has the correct form, but at least one use of the bin index is off by one. The
    book counts bins from 1, and Python indexes phi from 0.
    """
    return compute_g_with_offsets(-1, 1, 0, True, h, phi)


@piecewise_map.mistake
def phi_as_slope(h: float, phi: Array) -> Any:
    """Within a bin, your line has the slope phi[k], so it ends below the start of the next bin. It
    should increase by phi[k] over the width of the bin, which is less than one.
    """
    b, fraction = locate_bin(h, phi)
    return phi[:b].sum() + fraction / len(phi) * phi[b]


@piecewise_map.mistake
def staircase(h: float, phi: Array) -> Any:
    """Your map is constant within each bin. Add the fraction of this bin's height that corresponds
    to h.
    """
    return phi[: locate_bin(h, phi)[0]].sum()


@piecewise_map.mistake
def earlier_bins_left_out(h: float, phi: Array) -> Any:
    """Your map starts again from 0 in each bin. It should continue from the end of the previous
    bin.
    """
    b, fraction = locate_bin(h, phi)
    return fraction * phi[b]


@piecewise_map.mistake
def zero_in_the_last_bin(h: float, phi: Array) -> Any:
    """The result is correct except at h = 0, whose bin index wraps around to the end of phi."""
    b = math.ceil(len(phi) * h) - 1
    return phi[:b].sum() + (len(phi) * h - b) * phi[b]


forward_mapping = Exercise(
    worksheet,
    ref.forward_mapping,
    equation="16.16",
    returns="h_prime1 h_prime2 h_prime3 h_prime4",
    placeholder=lambda *_: (0, 0, 0, 0),
    provided=NETWORKS,
    checks=[Close(squeeze=True)],
    hints=[
        "Each output is g of one input. Only the phi differs.",
        "The networks are given the earlier inputs, and never the earlier outputs.",
    ],
)


@forward_mapping.cases
def generate_input_cases(rng: Rng) -> Iterator[Case]:
    yield Case(*np.array([0.22, 0.41, 0.83, 0.53]))
    for h in rng.uniform(0.05, 0.95, (3, 4)):
        yield Case(*h)


@forward_mapping.mistake
def conditioned_on_outputs(*h: float) -> list[float]:
    """Your networks receive the earlier outputs. They should receive the earlier inputs, so that
    all four outputs could be computed in parallel.
    """
    h_prime = [g(h[0], get_phi())]
    for value in h[1:]:
        h_prime.append(g(value, compute_phi(*h_prime)))
    return h_prime


@forward_mapping.mistake
def same_phi_throughout(*h: float) -> list[float]:
    """All four inputs get the same phi. After the first, phi should depend on earlier inputs."""
    return [g(value, get_phi()) for value in h]


@forward_mapping.mistake
def inputs_in_reverse(*h: float) -> list[float]:
    """The networks get the earlier inputs in reverse order. The first argument should be h1."""
    return [g(h[d], compute_phi(*h[:d][::-1]) if d else get_phi()) for d in range(4)]


def is_ill_conditioned(h: Array) -> bool:
    """Return whether the inverse amplifies a small error in an earlier entry of h."""
    for d in range(1, 4):
        h_prime = g(h[d], compute_phi(*h[:d]))
        shifts = [
            invert_g(h_prime, compute_phi(*h[:d] + 1e-4 * unit_vector)) - h[d]
            for unit_vector in np.eye(d)
        ]
        if np.abs(shifts).sum() > 2.5e-4:
            return True
    return False


def generate_output_cases(rng: Rng) -> Iterator[Case]:
    """Yield outputs of the flow at which its inverse is well conditioned."""
    yield Case(*np.array([0.25, 0.5, 0.75, 0.5]))
    for _ in range(3):
        while is_ill_conditioned(h := rng.uniform(0.05, 0.95, 4)):
            continue
        yield Case(*np.array(ref.forward_mapping(*h)))


def generate_array_output_cases(rng: Rng) -> Iterator[Case]:
    """Yield cases whose last three arguments are one-element arrays.

    Most answers to forward_mapping return these, because the networks return columns.
    """
    for case in generate_output_cases(rng):
        first, *others = case.args
        yield Case(first, *np.array(others)[:, None])


backward_mapping = Exercise(
    worksheet,
    ref.backward_mapping,
    generate_output_cases,
    equation="16.17",
    returns="h1 h2 h3 h4",
    placeholder=lambda *_: (0, 0, 0, 0),
    provided={"g_inverse": invert_g},
    checks=[
        CloseWithFallback(
            generate_array_output_cases,
            "The function accepts only arrays, not scalars.",
            atol=ATOL,
            cause=match_mistake_within(ATOL),
        )
    ],
    hints=[
        "The first phi depends on nothing, so h1 can be recovered first.",
        "Each later phi must be the one that the forward mapping used. What did it depend on?",
    ],
)


@backward_mapping.mistake
def conditioned_on_primes(*h_prime: float) -> list[float]:
    """Your networks receive the primed values. In the forward mapping they received h1, h2 and h3,
    so each step needs the inputs that the steps before it have recovered.
    """
    return [invert_g(h_prime[d], compute_phi(*h_prime[:d]) if d else get_phi()) for d in range(4)]


@backward_mapping.mistake
def one_phi_for_all(*h_prime: float) -> list[float]:
    """All four values are inverted with the same phi. Each needs the phi that produced it."""
    return [invert_g(value, get_phi()) for value in h_prime]


@backward_mapping.mistake
def forward_again(*h_prime: float) -> Any:
    """This applies the forward mapping again. Each step must invert g."""
    return ref.forward_mapping(*h_prime)


@backward_mapping.mistake
def g_for_its_inverse(*h_prime: float) -> list[float]:
    """The steps are in the correct order, but each applies g instead of its inverse."""
    return conditioned_on_outputs(*h_prime)
