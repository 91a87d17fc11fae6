"""Region counts agree with an independent oracle, closed forms and stored cases."""

import itertools
import json
import math
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import region_oracle
from udl_grader.regions import TooManyRegions, count, cutting
from udl_grader.regions.arithmetic import FloatArithmetic
from udl_grader.regions.network import find_nearest_fraction
from udl_solutions.ch03.notebooks import number_regions
from udl_solutions.ch04.deep import deep_network
from udl_solutions.ch04.regions import count_linear_regions, folding_network

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())


def get_counts(*network, **options):
    regions = count(*network, **options)
    return regions.activation, regions.linear


def create_random_network(rng, widths):
    shapes = list(zip(widths[1:], widths, strict=False))
    return [rng.normal(size=shape) for shape in shapes], [rng.normal(size=n) for n, _ in shapes]


def create_shallow_network(weights, biases):
    return [np.array(weights), np.ones((1, len(biases)))], [np.array(biases), [0]]


@st.composite
def draw_integer_network(draw, max_inputs=3):
    """Return a small network with many coincidences, like one built by hand."""
    d, rng = draw(st.integers(1, max_inputs)), np.random.default_rng(draw(st.integers(0, 10**6)))
    hidden = draw(
        st.lists(st.integers(1, 4 if d < 3 else 3), min_size=1, max_size=3 if d < 3 else 2)
    )
    widths, largest = [d, *hidden, draw(st.integers(1, 2))], draw(st.integers(1, 3))
    shapes = list(zip(widths[1:], widths, strict=False))
    weights = [rng.integers(-largest, largest + 1, shape).tolist() for shape in shapes]
    biases = [rng.integers(-largest, largest + 1, n).tolist() for n, _ in shapes]
    return weights, biases, draw(st.sampled_from([None, [(-1, 2)] * d]))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_stored_cases(case):
    network = case["weights"], case["biases"], case["domain"]
    stored = case["activation_regions"], case["linear_regions"]
    intended_id = (
        case.get("intended_activation_regions", stored[0]),
        case.get("intended_linear_regions", stored[1]),
    )
    assert get_counts(*network, reading="stored") == stored
    assert get_counts(*network) == get_counts(*network, reading="tolerant") == intended_id


@settings(max_examples=200)
@given(draw_integer_network())
def test_agrees_with_the_oracle(network):
    assert (
        get_counts(*network)
        == get_counts(*network, reading="tolerant")
        == region_oracle.count_regions(*network)
    )


@given(draw_integer_network(4), st.integers(0, 999))
def test_permuting_and_rescaling_units_changes_nothing(network, seed):
    rng = np.random.default_rng(seed)
    weights, biases = ([np.array(part, float) for part in parts] for parts in network[:2])
    for k in range(len(weights) - 1):
        order = rng.permutation(len(biases[k]))
        scales = rng.choice([1 / 3, 0.1, 7, 1.2], len(order))
        weights[k], biases[k] = (weights[k] * scales[:, None])[order], (biases[k] * scales)[order]
        weights[k + 1] = (weights[k + 1] / scales)[:, order]
    assert get_counts(weights, biases, network[2]) == get_counts(*network)


@given(st.integers(1, 5), st.integers(1, 8), st.integers(0, 999))
def test_closed_forms_for_planes_in_general_position(inputs, units, seed):
    weights, biases = create_random_network(np.random.default_rng(seed), [inputs, units, 1])
    assert get_counts(weights, biases) == (number_regions(inputs, units),) * 2
    through_origin = 2 * number_regions(inputs - 1, units - 1)
    assert count(weights, [0 * bias for bias in biases]).activation == through_origin


@pytest.mark.parametrize("n", [2, 3, 4, 5])
def test_braid_and_shi_arrangements(n):
    normals = [np.eye(n)[i] - np.eye(n)[j] for i, j in itertools.combinations(range(n), 2)]
    assert count(*create_shallow_network(normals, [0] * len(normals))).linear == math.factorial(n)
    shi = create_shallow_network(normals * 2, [0] * len(normals) + [-1] * len(normals))
    assert count(*shi).linear == (n + 1) ** (n - 1)


def test_folding_network_of_figure_4_7():
    assert get_counts(*folding_network(10, 5), [0, 1]) == (161_051, 161_051)


@pytest.mark.parametrize("domain", [None, [(-10, 10)] * 4])
def test_floats_agree_with_integers_with_inflated_error_bounds(monkeypatch, domain):
    network = *create_random_network(np.random.default_rng(1), [4, 6, 5, 1]), domain
    expected, compute_error_bound = get_counts(*network), FloatArithmetic.compute_error_bound

    def inflate_error_bound(self, points, planes):
        return compute_error_bound(self, points, planes) * factor

    monkeypatch.setattr(FloatArithmetic, "compute_error_bound", inflate_error_bound)
    monkeypatch.setattr(cutting, "_PAIR_BATCH_SIZE", 50)
    for factor in 1e7, np.inf:  # noqa: B007
        assert get_counts(*network) == expected


@given(draw_integer_network(1))
def test_the_reference_counter_for_one_input_agrees(network):
    weights, biases = ([np.array(part, float) for part in parts] for parts in network[:2])
    assert count_linear_regions(weights, biases, -4, 4) == count(weights, biases, [-4, 4]).linear


@given(draw_integer_network(2))
def test_pieces_tile_the_domain_and_carry_the_networks_values(network):
    weights, biases, domain = network
    regions, area = count(*network), 0
    for piece in regions.pieces:
        x, *y = piece.corners.T
        size = (x @ np.roll(y[0], -1) - y[0] @ np.roll(x, -1)) / 2 if y else x[1] - x[0]
        assert size > 0
        area += size
        values = deep_network(
            piece.corners.T, [np.c_[b] for b in biases], list(map(np.array, weights))
        )
        np.testing.assert_allclose(
            piece.corners @ piece.slope.T + piece.offset, values.T, atol=1e-9
        )
    assert len(regions.pieces) == regions.activation
    assert len({piece.region for piece in regions.pieces}) == regions.linear
    assert domain is None or area == pytest.approx(3 ** len(domain))


def test_irrational_coincidences_are_detected_by_the_tolerant_reading():
    normals = np.array([[np.cos(a), np.sin(a)] for a in np.arange(5) * np.pi / 5 + 0.1])
    star = create_shallow_network(normals, -normals @ [0.3, 0.7])
    assert get_counts(*star, reading="tolerant") == (10, 10)
    assert count(*star).linear > 10
    parallel = create_shallow_network(
        [[np.e, np.pi], [np.e * np.sqrt(2), np.pi * np.sqrt(2)]], [0, 1]
    )
    assert get_counts(*parallel, reading="tolerant") == (3, 3)


def test_float32_is_rounded_to_fractions():
    weights, biases = (
        [np.float32([[1], [3]]), np.float32([[3, -1]])],
        [np.float32([-0.1, -0.3]), [0]],
    )
    assert get_counts(weights, biases) == (2, 1)


@pytest.mark.parametrize("scale", [1e-300, 1e-20, 1e20, 1e300])
def test_extreme_sizes_are_counted_exactly(scale):
    weights, biases = create_random_network(np.random.default_rng(0), [2, 4, 3, 1])
    scale = 2.0 ** round(math.log2(scale))
    scaled = [weights[0] * scale, weights[1], weights[2] * scale]
    assert get_counts(
        scaled, [biases[0] * scale, biases[1] * scale, [0]], reading="stored"
    ) == get_counts(weights, biases)


def test_many_inputs_and_few_units():
    assert get_counts(*create_random_network(np.random.default_rng(0), [784, 5, 3])) == (32, 32)


@given(st.floats(-1e6, 1e6).map(Fraction).filter(lambda x: x.denominator > 1000))
def test_nearest_fraction_matches_limit_denominator(x):
    assert Fraction(
        *find_nearest_fraction(x.numerator, x.denominator, 1000)
    ) == x.limit_denominator(1000)


@pytest.mark.parametrize(
    ("weights", "biases", "domain", "parameter"),
    [
        ([], [], None, "weights"),
        ([[[1]], [[1]]], [[0]], None, "biases"),
        ([[1, 2]], [[0]], None, "weights[0]"),
        ([[[1], [2]], [[1]]], [[0, 0], [0]], None, "weights[1]"),
        ([[[1], [2]]], [[0]], None, "biases[0]"),
        ([[[1], [2, 3]]], [[0, 0]], None, "weights[0]"),
        ([[["1"]]], [[0]], None, "weights[0]"),
        (None, None, None, "weights"),
        ([[[np.nan]]], [[0]], None, "weights[0]"),
        ([[[1]]], [[np.inf]], None, "biases[0]"),
        ([[[1]]], [[0]], [(1, 1)], "domain"),
        ([[[1]]], [[0]], [(0, np.inf)], "domain"),
        ([[[1]]], [[0]], [(0, 1), (0, 1)], "domain"),
    ],
)
def test_invalid_argument_is_rejected_by_name(weights, biases, domain, parameter):
    with pytest.raises(ValueError, match=re.escape(parameter)):
        count(weights, biases, domain)


@pytest.mark.parametrize(
    ("widths", "domain"),
    [
        ([2, 500, 1], None),
        ([40, 40, 1], None),
        ([40, 2, 1], [(0, 1)] * 40),
        ([6, 30, 30, 1], [(-9, 9)] * 6),
    ],
)
def test_network_over_the_budget_is_rejected(widths, domain):
    with pytest.raises(TooManyRegions):
        count(*create_random_network(np.random.default_rng(0), widths), domain, max_regions=1000)


def test_the_budget_is_exact():
    assert count(*folding_network(3, 3), [0, 1], max_regions=64).linear == 64
    with pytest.raises(TooManyRegions):
        count(*folding_network(3, 3), [0, 1], max_regions=63)


def test_float32_folding_network_keeps_its_regions():
    weights, biases = ([part.astype("f4") for part in parts] for parts in folding_network(5, 4))
    assert count(weights, biases, [0, 1], reading="tolerant").linear == 1296


@pytest.mark.parametrize("widths", [[1, *[2] * 80, 1], [2, *[3] * 30, 1]], ids=["1", "2"])
def test_depth_alone_does_not_exhaust_the_budget(widths):
    network = create_random_network(np.random.default_rng(0), widths)
    assert get_counts(*network) == get_counts(*network, max_regions=10**7)
