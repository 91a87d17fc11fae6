"""Batches of convex polytopes, each stored as a list of its vertices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udl_grader.regions.network import Array

UNDECIDED = -1


class Polytopes(NamedTuple):
    """A batch of polytopes. The vertices of one polytope are consecutive rows."""

    patterns: Array
    """For each polytope and hidden unit: 1 for active, 0 for inactive, or `UNDECIDED`."""
    vertex_counts: Array
    vertices: Array
    incidences: Array
    """For each vertex, a bit for each unit that is zero there, then for each face of the domain."""

    def select_polytopes(self, indices: Array) -> "Polytopes":
        """Return the polytopes at `indices`."""
        counts = self.vertex_counts[indices]
        rows = concatenate_ranges(compute_offsets(self.vertex_counts)[indices], counts)
        return Polytopes(self.patterns[indices], counts, self.vertices[rows], self.incidences[rows])


def concatenate_polytopes(batches: Sequence[Polytopes]) -> Polytopes:
    """Return one batch with the polytopes of all `batches`."""
    if len(batches) == 1:
        return batches[0]
    return Polytopes(*map(np.concatenate, zip(*batches, strict=True)))


def compute_offsets(lengths: Array) -> Array:
    """Return the start index of each of the consecutive segments with these `lengths`."""
    offsets: Array = lengths.cumsum() - lengths
    return offsets


def concatenate_ranges(starts: Array, lengths: Array) -> Array:
    """Return the concatenation of `range(start, start + length)` for each pair."""
    indices: Array = (starts - compute_offsets(lengths)).repeat(lengths)
    indices += np.arange(len(indices))
    return indices


def pack_bits(bits: Array) -> Array:
    """Return rows of booleans as rows of 64-bit words, lowest bit first."""
    padded = np.zeros((len(bits), bits.shape[1] // 64 * 64 + 64), bool)
    padded[:, : bits.shape[1]] = bits
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


def set_bits(words: Array, rows: Array, bit_indices: Array) -> None:
    """Set one bit in each of the `rows` of `words`, in place."""
    words[rows, bit_indices >> 6] |= np.uint64(1) << (bit_indices & 63).astype(np.uint64)


def count_bits(words: Array) -> Array:
    """Return the number of set bits in each row of `words`."""
    counts: Array = np.bitwise_count(words)
    return counts[:, 0] if counts.shape[1] == 1 else counts.sum(axis=1)
