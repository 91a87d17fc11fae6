"""Activation regions: cutting of the domain by each layer in order."""

from collections.abc import Iterator

import numpy as np

from udl_grader.regions.arithmetic import (
    Arithmetic,
    FloatArithmetic,
    IntegerArithmetic,
    compute_next_planes,
)
from udl_grader.regions.cutting import LayerCutter
from udl_grader.regions.domain import build_domain
from udl_grader.regions.network import Array, Network
from udl_grader.regions.polytopes import Polytopes, concatenate_polytopes

_BATCH_ENTRY_COUNT = 2**19
_Batches = Iterator[tuple[Polytopes, Array]]
"""Polytopes, each with the planes of the layer that cuts them next."""


class Partition:
    """The activation regions of a network, which the constructor computes."""

    def __init__(self, network: Network) -> None:
        self.network, self.domain = network, build_domain(network)
        self.floats, self.integers = FloatArithmetic(network), IntegerArithmetic(network)
        self._finished: list[Polytopes] = []
        uncertain_patterns = self._cut_by_all_layers(self.floats, self.domain.polytopes.patterns)
        # A pattern is enough to cut its polytope out of the domain again.
        self._cut_by_all_layers(self.integers, uncertain_patterns)
        self.polytopes = concatenate_polytopes(self._finished)
        """Patterns are booleans here. Vertices are floats, kept only for one or two inputs."""
        self.used_integers = len(uncertain_patterns) > 0

    def _cut_by_all_layers(self, arithmetic: Arithmetic, patterns: Array) -> Array:
        """Partition the polytopes with these `patterns`, and return the patterns left uncertain.

        The search is depth first and in batches, so memory stays small however wide the layers are.
        """
        network, uncertain_patterns = self.network, [patterns[:0]]
        stack = [self._generate_first_batches(arithmetic, patterns)] if len(patterns) else []
        while stack:
            layer_index, batch = len(stack) - 1, next(stack[-1], None)
            if batch is None:
                stack.pop()
                continue
            (polytopes, planes), is_last = batch, layer_index >= len(network.layers) - 2
            if len(network.layers) > 1:
                cutter = LayerCutter(network, arithmetic, layer_index, polytopes, planes)
                applied_units = [] if layer_index else self.domain.applied_units
                keep_vertices = not is_last or network.input_count <= 2
                polytopes, parents = cutter.cut_polytopes(applied_units, keep_vertices)
                uncertain_patterns += cutter.uncertain_patterns
                network.budget.check_capacity(sum(map(len, uncertain_patterns)))
            if is_last:
                self._store_regions(arithmetic, polytopes)
            else:
                stack.append(
                    self._generate_next_batches(arithmetic, layer_index, polytopes, planes, parents)
                )
        return np.concatenate(uncertain_patterns)

    def _generate_first_batches(self, arithmetic: Arithmetic, patterns: Array) -> _Batches:
        """Yield the domain's polytope for each of the `patterns`, with the first layer's planes."""
        initial, applied_units, inputs = self.domain
        planes = arithmetic.apply_layer(arithmetic.create_identity(1, len(inputs)), 0)
        initial = initial._replace(vertices=arithmetic.convert_vertices(initial.vertices))
        vertex_count = len(patterns) * initial.vertex_counts[0]
        for indices in self._split_indices(len(patterns), vertex_count, 0):
            cone_indices = patterns[indices][:, applied_units] @ 2 ** np.arange(len(applied_units))
            batch = initial.select_polytopes(cone_indices)._replace(patterns=patterns[indices])
            yield batch, planes.repeat(len(indices), axis=0)

    def _generate_next_batches(
        self,
        arithmetic: Arithmetic,
        layer_index: int,
        polytopes: Polytopes,
        parent_planes: Array,
        parents: Array,
    ) -> _Batches:
        """Yield the `polytopes` that this layer produced, with the next layer's planes."""
        for indices in self._split_indices(len(parents), len(polytopes.vertices), layer_index + 1):
            is_whole = len(indices) == len(parents)
            batch = polytopes if is_whole else polytopes.select_polytopes(indices)
            planes = parent_planes[parents[indices]]
            planes = compute_next_planes(
                self.network, arithmetic, layer_index, planes, batch.patterns
            )
            yield batch, planes

    def _split_indices(
        self, polytope_count: int, vertex_count: int, layer_index: int
    ) -> list[Array]:
        """Return the indices of the polytopes in batches that the layer can cut in small arrays."""
        # In more dimensions a polytope splits into more fragments, with more vertices each.
        dimension = len(self.domain.inputs)
        width = max(self.network.layers[layer_index].shape) + 2**dimension
        entry_count = int(vertex_count) * (dimension + 1) * width
        batch_count = min(polytope_count, 1 + entry_count // _BATCH_ENTRY_COUNT)
        return [
            np.arange(polytope_count * i // batch_count, polytope_count * (i + 1) // batch_count)
            for i in range(batch_count)
        ]

    def _store_regions(self, arithmetic: Arithmetic, polytopes: Polytopes) -> None:
        """Add `polytopes`, which all layers have cut, to the finished activation regions."""
        byte_count = polytopes.patterns.nbytes + polytopes.incidences.nbytes
        self.network.budget.add_regions(len(polytopes.patterns), byte_count)
        vertices = polytopes.vertices[:, 0]
        if self.network.input_count > 2:
            vertices = np.empty((len(vertices), 0))
        elif arithmetic.is_exact:
            vertices = self.floats.convert_vertices(vertices)[:, 0]
        self._finished.append(
            polytopes._replace(patterns=polytopes.patterns > 0, vertices=vertices)
        )
