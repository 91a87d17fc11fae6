"""Explanations of why a network has fewer regions than it could, derived from its patterns."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from udl_grader.regions import Regions

Array = NDArray[Any]
_MAX_EXPLANATIONS = 4
_MAX_CROSSING_UNITS, _MAX_CROSSING_REGIONS = 40, 5000
"""The limits on the search for boundaries that do not cross, whose cost is cubic in the units."""


def explain_lost_regions(
    weights: list[Array], biases: list[Array], regions: Regions, domain: ArrayLike | None
) -> list[str]:
    """Return a few sentences, each giving one cause of missing regions."""
    layer_ends = np.cumsum([len(bias) for bias in biases[:-1]])
    layers = np.split(regions.patterns, layer_ends[:-1], axis=1) if len(layer_ends) else []
    explanations = itertools.chain(
        *(_explain_constant_units(*layer, weights, biases) for layer in enumerate(layers)),
        *(_explain_coinciding_units(*layer, weights) for layer in enumerate(layers)),
        _explain_hidden_kinks(weights, regions),
        _explain_missing_crossings(layers[0], weights, domain) if len(layers) == 1 else (),
    )
    sentences = list(itertools.islice(explanations, _MAX_EXPLANATIONS))
    if len(layers) > 1:
        prefixes = (np.packbits(regions.patterns[:, :end], 1) for end in layer_ends)
        counts = ", ".join(str(len(np.unique(prefix, axis=0))) for prefix in prefixes)
        sentences.append(f"The number of activation regions after each layer is {counts}.")
    return sentences


def _explain_constant_units(
    layer_index: int, patterns: Array, weights: list[Array], biases: list[Array]
) -> Iterator[str]:
    """Yield a sentence for each unit of a layer that is always active or never active."""
    for unit in np.flatnonzero(patterns.all(axis=0) | ~patterns.any(axis=0)):
        name, row = _format_units(layer_index, [unit], weights), weights[layer_index][unit]
        state = "is always active" if patterns[0, unit] else "is dead: it is never active"
        if layer_index or not row.any():
            yield f"{name} {state}."
        elif len(row) == 1:
            joint = 0 - biases[0][unit] / row[0]
            yield f"{name} has its joint at x = {joint:g}, not inside the domain."
        else:
            yield f"{name} has its boundary outside the domain, so it {state}."


def _explain_coinciding_units(
    layer_index: int, patterns: Array, weights: list[Array]
) -> Iterator[str]:
    """Yield a sentence for each unit that has the same boundary as an earlier unit of its layer."""
    first_units: dict[bytes, int] = {}
    for unit in _find_switching_units(patterns):
        first = first_units.setdefault((patterns[:, unit] ^ patterns[0, unit]).tobytes(), unit)
        if first != unit:
            name = _format_units(layer_index, [first, unit], weights)
            yield f"{name} switch at the same inputs: their joints coincide."


def _explain_hidden_kinks(weights: list[Array], regions: Regions) -> Iterator[str]:
    """Yield the reasons why some boundaries between activation regions do not change the slope."""
    if regions.linear == regions.activation:
        return
    unused_units = [
        _format_units(layer_index, [unit], weights)
        for layer_index, next_weights in enumerate(weights[1:])
        for unit in np.flatnonzero(~next_weights.any(axis=0))
    ]
    for name in unused_units:
        yield f"{name} has only zero outgoing weights, so its kink does not reach the output."
    if not unused_units:
        yield "Some kinks cancel or are clipped by a later ReLU, so the slope does not change."


def _explain_missing_crossings(
    patterns: Array, weights: list[Array], domain: ArrayLike | None
) -> Iterator[str]:
    """Yield a sentence for each pair or triple of first-layer boundaries in special position.

    Two boundaries that cross give four patterns. Three in general position give seven or more.
    """
    input_count, units = weights[0].shape[1], _find_switching_units(patterns)[:_MAX_CROSSING_UNITS]
    if input_count == 1 or len(patterns) > _MAX_CROSSING_REGIONS:
        return

    def count_patterns(group: Sequence[int]) -> int:
        return len(np.unique(patterns[:, group] @ 2 ** np.arange(len(group))))

    pair_counts = {pair: count_patterns(pair) for pair in itertools.combinations(units, 2)}
    for pair, pattern_count in pair_counts.items():
        if pattern_count == 3:
            relation = "are parallel" if domain is None else "do not cross inside the domain"
            yield f"{_format_units(0, pair, weights)} have boundaries that {relation}."
    if domain is not None:
        return
    for triple in itertools.combinations(units[: _MAX_CROSSING_UNITS // 2], 3):
        pairs = itertools.combinations(triple, 2)
        if all(pair_counts[pair] == 4 for pair in pairs) and count_patterns(triple) == 6:
            name, shared = (
                _format_units(0, triple, weights),
                "point" if input_count == 2 else "line",
            )
            yield f"{name} have boundaries that all share a {shared}."


def _find_switching_units(patterns: Array) -> list[int]:
    """Return the units that are active in some regions and inactive in others."""
    return list(np.flatnonzero(patterns.any(axis=0) & ~patterns.all(axis=0)).tolist())


def _format_units(layer_index: int, units: Sequence[Any], weights: list[Array]) -> str:
    """Return a name such as "Units 1 and 3 of layer 2", counting from 1 as the book does."""
    *others, last = (str(unit + 1) for unit in units)
    name = f"Units {', '.join(others)} and {last}" if others else f"Unit {last}"
    return f"{name} of layer {layer_index + 1}" if len(weights) > 2 else name
