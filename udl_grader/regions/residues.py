"""Detection of rounding residues: tiny parameters, such as cos(pi / 2), that stand for zero.

Being small is not enough. A unit may be scaled down as a whole, its weights may be small beside
its bias, and its inputs may have different scales. Magnitudes are base-2 logarithms here, so
they cannot overflow in a deep network.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Array = NDArray[Any]
_MAX_CANCELLATION_BITS = 8
"""The most significant bits that remain when nearly equal numbers are subtracted."""


def find_residues(
    layers: Sequence[_Array], residue_bits: Sequence[int], box: _Array | None
) -> list[_Array]:
    """Return, for each layer, a mask of the parameters that stand for zero.

    A layer has one row for each unit: its weights, then its bias. A residue is at most
    `2 ** -residue_bits[k]` of the values beside it. `box` is the domain, if there is one.
    """
    masks = [np.zeros(layer.shape, bool) for layer in layers]
    if not any(map(_has_small_entry, layers, residue_bits)):
        return masks
    input_sizes = np.ones(layers[0].shape[1] - 1) if box is None else np.abs(box).max(axis=1)
    with np.errstate(all="ignore"):
        # The size of the part of each input that varies, and the size of the whole input.
        slopes = values = np.log2(input_sizes)
        for index, (layer, bits) in enumerate(zip(layers, residue_bits, strict=True)):
            sizes = np.log2(np.abs(layer))
            slope_terms, value_terms = (
                sizes + np.append(slopes, -np.inf),
                sizes + np.append(values, 0),
            )
            is_negligible = _is_small_in_row(sizes, bits) & _is_small_in_row(value_terms, bits)
            is_negligible &= _is_small_in_row(slope_terms, bits)
            if box is None:
                is_negligible[:, -1] &= _is_bias_residue(layer[:, -1], bits)
                if index == 0:
                    is_negligible[:, :-1] &= _is_small_in_column(sizes[:, :-1], bits)
            masks[index] = mask = (is_negligible | _is_trigonometric_zero(layer)) & (layer != 0)
            slopes = np.where(mask, -np.inf, slope_terms).max(axis=1)
            values = np.where(mask, -np.inf, value_terms).max(axis=1)
    return masks


def _has_small_entry(layer: _Array, bits: int) -> bool:
    """Return whether any parameter is small enough to need the full test, which is rare."""
    sizes = np.abs(layer)
    return bool(((sizes > 0) & (sizes <= sizes.max(initial=1) * 2.0**-bits)).any())


def _is_small_in_row(sizes: _Array, bits: int) -> _Array:
    """Return which entries are negligible beside the largest weight of their unit."""
    is_small: _Array = sizes <= sizes[:, :-1].max(axis=1, keepdims=True) - bits
    return is_small


def _is_small_in_column(sizes: _Array, bits: int) -> _Array:
    """Return which weights are negligible beside another unit's weight for the same input.

    Without a domain, those weights are the only evidence of the scale of an input. The weight must
    be small both as given and after each unit is normalized.
    """
    normalized = sizes - np.nan_to_num(sizes.max(axis=1, keepdims=True), neginf=0)
    is_small: _Array = sizes <= sizes.max(axis=0) - bits
    is_small &= normalized <= normalized.max(axis=0) - bits
    return is_small


def _is_bias_residue(biases: _Array, bits: int) -> _Array:
    """Return which biases are negligible beside another bias, or look like 0.1 + 0.2 - 0.3."""
    sizes = np.abs(biases)
    has_few_bits = np.frexp(sizes)[0] * 2**_MAX_CANCELLATION_BITS % 1 == 0
    is_residue: _Array = sizes <= np.where(has_few_bits, max(sizes.max(), 1), sizes.max()) / 2**bits
    return is_residue


def _is_trigonometric_zero(layer: _Array) -> _Array:
    """Return which entries are the computed sine or cosine of a multiple of pi / 2 that is zero.

    The value may also be multiplied by the largest weight of its unit, as in a rotated vector.
    """
    sizes, is_zero = np.abs(layer), np.zeros(layer.shape, bool)
    ratios = sizes / sizes[:, :-1].max(axis=1, keepdims=True)
    for dtype in np.float32, np.float64:
        angles = (np.arange(1, 9) * np.pi / 2).astype(dtype)
        for zero in np.minimum(np.abs(np.sin(angles)), np.abs(np.cos(angles))).tolist():
            is_zero |= (np.abs(sizes / zero - 1) < 1e-6) | (np.abs(ratios / zero - 1) < 1e-6)
    return is_zero
