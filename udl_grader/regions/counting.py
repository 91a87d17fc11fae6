"""The public function `count`, and its result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from udl_grader.regions.budget import MAX_REGIONS, Budget
from udl_grader.regions.merging import label_linear_regions
from udl_grader.regions.network import Array, Network, Reading
from udl_grader.regions.partition import Partition
from udl_grader.regions.pieces import Piece, build_pieces, compute_bounding_box


class Regions:
    """The activation regions and linear regions of a network."""

    def __init__(self, partition: Partition, count_in_box: Callable[[Array], Regions]) -> None:
        self._partition, self._count_in_box = partition, count_in_box
        self._labels, compared_exactly = label_linear_regions(partition)
        self.patterns = partition.polytopes.patterns
        """For each activation region, which hidden units are active, layer after layer."""
        self.activation = len(self.patterns)
        """The number of patterns that occur on a part of the domain that has volume."""
        self.linear = int(self._labels.max()) + 1
        """The number of regions after merging neighbors on which every output is the same."""
        self.is_generic = not (partition.used_integers or compared_exactly)
        """Whether nothing came within rounding error of coinciding."""
        self.is_rounded = partition.network.is_rounded
        """Whether a number that was needed exactly was replaced by a nearby fraction."""

    @cached_property
    def pieces(self) -> list[Piece]:
        """The geometry of each activation region, for a network with one or two inputs.

        Unbounded regions are clipped beyond the outermost vertex.
        """
        network = self._partition.network
        if network.input_count > 2:
            raise ValueError(
                f"The network has {network.input_count} inputs, and `pieces` needs 1 or 2."
            )
        if network.box is None:
            return self._count_in_box(compute_bounding_box(self._partition)).pieces
        network.budget = Budget(max(MAX_REGIONS, self.activation))
        with np.errstate(all="ignore"):
            return build_pieces(self._partition, self._labels)

    def __repr__(self) -> str:
        return f"Regions(activation={self.activation}, linear={self.linear})"


def count(
    weights: Sequence[ArrayLike],
    biases: Sequence[ArrayLike],
    domain: ArrayLike | None = None,
    *,
    reading: Reading = "meant",
    max_regions: int = MAX_REGIONS,
) -> Regions:
    """Count the regions of a network in which ReLU follows every layer but the last.

    Args:
        weights: One matrix of shape (out, in) for each layer: lists, arrays or torch tensors.
        biases: One vector or column for each layer.
        domain: One (low, high) for each input, or None for the whole space.
        reading: How floats are interpreted. "meant" rounds them to nearby fractions, so 0.1 is a
            tenth. "stored" keeps every bit. "tolerant" is "meant", but also takes any value within
            rounding error of zero as zero.
        max_regions: The limit on activation regions, which also limits work and memory.

    Raises:
        ValueError: The arguments do not describe a network and a domain.
        TooManyRegions: The network exceeds the limits that `max_regions` sets.
    """
    network = Network(weights, biases, domain, reading, Budget(max_regions))

    def count_in_box(box: Array) -> Regions:
        return count(weights, biases, box, reading=reading, max_regions=max_regions)

    with np.errstate(all="ignore"):
        return Regions(Partition(network), count_in_box)
