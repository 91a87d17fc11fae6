"""Cutting of polytopes along the planes of one layer's units."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from udl_grader.regions.arithmetic import Arithmetic, evaluate_planes
from udl_grader.regions.network import Array, Network
from udl_grader.regions.polytopes import (
    UNDECIDED,
    Polytopes,
    compute_offsets,
    concatenate_ranges,
    count_bits,
    set_bits,
)
from udl_grader.regions.refining import MIN_REFINABLE_ERROR, refine_vertices

_PAIR_BATCH_SIZE = 2**17
_ROUND_COST = 150_000
_GOLDEN_RATIO_CONJUGATE = 0.618034


class _Fragments(NamedTuple):
    """The parts into which the polytopes have been cut so far."""

    parents: Array
    """The index of the polytope that each fragment is part of."""
    states: Array
    """For each fragment and unit of this layer: 1 for active, 0 for inactive, or `UNDECIDED`."""
    vertex_counts: Array
    vertex_rows: Array
    """Rows of the cutter's vertices, which the two sides of a cut share."""

    def select_fragments(self, mask: Array) -> "_Fragments":
        """Return the fragments for which `mask` is true."""
        rows = self.vertex_rows[mask.repeat(self.vertex_counts)]
        return _Fragments(self.parents[mask], self.states[mask], self.vertex_counts[mask], rows)


class LayerCutter:
    """Cuts polytopes in rounds: each fragment by the next unit that may cross its parent.

    Where the pattern of a polytope has already decided a unit, only that side is kept.
    """

    def __init__(
        self,
        network: Network,
        arithmetic: Arithmetic,
        layer_index: int,
        polytopes: Polytopes,
        planes: Array,
    ) -> None:
        self.uncertain_patterns: list[Array] = []
        """The partial patterns of the fragments that floats could not cut, which were dropped."""
        self._network, self._arithmetic, self._budget = network, arithmetic, network.budget
        self._polytopes, self._planes = polytopes, planes
        self._units = network.get_unit_slice(layer_index)
        self._vertex_cost = arithmetic.estimate_entry_cost(layer_index) * planes.shape[2]
        self._vertices, self._incidences = polytopes.vertices, polytopes.incidences.copy()

    def cut_polytopes(
        self, applied_units: Sequence[int], keep_vertices: bool
    ) -> tuple[Polytopes, Array]:
        """Return the new polytopes and the parent of each. `applied_units` have cut already."""
        is_active, may_cross = self._classify_units()
        may_cross[:, applied_units] = False
        states = self._polytopes.patterns[:, self._units]
        states = np.where((states == UNDECIDED) & ~may_cross, is_active, states)
        # Cutting in a scattered order keeps the chains of derived vertices short.
        order = np.arange(states.shape[1]) * _GOLDEN_RATIO_CONJUGATE % 1
        queues = np.argsort(order + (states == UNDECIDED) + 2 * ~may_cross, axis=1)
        round_counts = may_cross.sum(axis=1)
        parents, rows = np.arange(len(states)), np.arange(len(self._vertices))
        fragments = _Fragments(parents, states, self._polytopes.vertex_counts, rows)
        finished, finished_count = [], 0
        for round_index in range(round_counts.max()):
            if (is_finished := round_counts[fragments.parents] <= round_index).any():
                finished.append(fragments.select_fragments(is_finished))
                finished_count += len(finished[-1].parents)
                fragments = fragments.select_fragments(~is_finished)
            if not len(fragments.parents):
                break
            fragments = self._cut_fragments(fragments, queues[fragments.parents, round_index])
            byte_count = self._vertices.nbytes + fragments.states.nbytes
            self._budget.check_capacity(finished_count + len(fragments.parents), byte_count)
        if finished:
            fragments = _Fragments(*map(np.concatenate, zip(*finished, fragments, strict=True)))
        vertices = self._vertices if keep_vertices else self._vertices[:, :, :0]
        polytopes = Polytopes(
            self._build_patterns(fragments, slice(None)),
            fragments.vertex_counts,
            vertices.take(fragments.vertex_rows, 0),
            self._incidences.take(fragments.vertex_rows, 0),
        )
        return polytopes, fragments.parents

    def _build_patterns(self, fragments: _Fragments, selection: Array | slice) -> Array:
        """Return the patterns, over all hidden units, of the selected fragments."""
        parents = fragments.parents[selection]
        self._budget.check_capacity(0, len(parents) * self._polytopes.patterns.shape[1])
        patterns: Array = self._polytopes.patterns[parents]
        patterns[:, self._units] = fragments.states[selection]
        return patterns

    def _classify_units(self) -> tuple[Array, Array]:
        """Return which units are active throughout each polytope, and which may be zero in it."""
        vertices, counts = self._vertices, self._polytopes.vertex_counts
        offsets = compute_offsets(counts)
        self._budget.spend_work(len(vertices) * self._planes.shape[-1] * self._vertex_cost)
        values = evaluate_planes(vertices, self._planes[:, :1].repeat(counts, axis=0))
        max_coordinates = np.maximum.reduceat(np.abs(vertices), offsets)
        error_bound = self._arithmetic.compute_error_bound(max_coordinates, self._planes)
        is_active = np.minimum.reduceat(values, offsets) > error_bound
        return is_active, ~(is_active | (np.maximum.reduceat(values, offsets) < -error_bound))

    def _cut_fragments(
        self, fragments: _Fragments, units: Array, may_refine: bool = True
    ) -> _Fragments:
        """Return the result of cutting fragment i by the plane of `units[i]`."""
        counts, rows = fragments.vertex_counts, fragments.vertex_rows
        work = _ROUND_COST + len(rows) * 12 * self._vertex_cost + fragments.states.size
        self._budget.spend_work(work)
        owners, unit_bits = np.arange(len(counts)).repeat(counts), units + self._units.start
        vertices = self._vertices.take(rows, 0)
        planes = self._planes[fragments.parents, :, :, units].repeat(counts, axis=0)
        evaluations = np.empty((len(rows), 2), vertices.dtype)
        evaluations[:, 0] = values = evaluate_planes(vertices, planes)
        evaluations[:, 1] = error_bound = self._arithmetic.compute_error_bound(vertices, planes)
        is_above, is_below = values > error_bound, values < -error_bound
        if (is_zero := ~(is_above | is_below)).any():
            if not self._arithmetic.is_exact:
                is_refinable = is_zero & ~(error_bound < MIN_REFINABLE_ERROR) & may_refine
                return self._retry_cut(fragments, units, owners, is_zero, is_refinable)
            set_bits(self._incidences, rows[is_zero], unit_bits[owners[is_zero]])

        below_counts = np.bincount(owners[is_below], minlength=len(counts))
        above, below = is_above.nonzero()[0], is_below.nonzero()[0]
        a, b = self._find_crossed_edges(fragments, owners, above, below, below_counts)
        self._budget.spend_work(len(a) * 25 * self._vertex_cost)
        operands = [(vertices, a), (vertices, b), (planes, a), (evaluations, a), (evaluations, b)]
        # With each coordinate contiguous, the arithmetic runs several times faster.
        intersections = self._arithmetic.intersect_edges(
            *(np.asfortranarray(array.take(indices, 0)) for array, indices in operands)
        )
        shared = self._incidences.take(rows[a], 0) & self._incidences.take(rows[b], 0)
        new_rows = np.arange(len(a)) + len(self._vertices)
        self._vertices = np.concatenate([self._vertices, np.ascontiguousarray(intersections)])
        self._incidences = np.concatenate([self._incidences, shared])
        set_bits(self._incidences, new_rows, unit_bits[owners[a]])

        # Fragment i has the inactive side 2i and the active side 2i + 1, where they exist.
        has_side = np.zeros((len(counts), 2), bool)
        has_side[owners[is_above], 1] = True
        has_side[:, 0] = (below_counts > 0) | ~has_side[:, 1]
        has_side &= fragments.states[np.arange(len(counts)), units][:, None] != [1, 0]
        old_sides, new_sides = 2 * owners, 2 * owners[a]
        sides = [old_sides[~is_above], old_sides[~is_below] + 1, new_sides, new_sides + 1]
        side_rows = [rows[~is_above], rows[~is_below], new_rows, new_rows]
        return _group_sides(fragments, units, has_side, *map(np.concatenate, (sides, side_rows)))

    def _retry_cut(
        self,
        fragments: _Fragments,
        units: Array,
        owners: Array,
        is_uncertain: Array,
        is_refinable: Array,
    ) -> _Fragments:
        """Repeat a cut with refined vertices, or else without the fragments that are uncertain."""
        if is_refinable.any():
            rows, first_indices = np.unique(fragments.vertex_rows[is_refinable], return_index=True)
            patterns = self._build_patterns(fragments, owners[is_refinable][first_indices])
            vertices, incidences = self._vertices[rows], self._incidences[rows]
            self._vertices = self._vertices.copy()
            self._vertices[rows] = refine_vertices(
                self._network, self._arithmetic, vertices, incidences, patterns
            )
            return self._cut_fragments(fragments, units, may_refine=False)
        is_dropped = np.bincount(owners[is_uncertain], minlength=len(units)) > 0
        self.uncertain_patterns.append(self._build_patterns(fragments, is_dropped))
        certain = fragments.select_fragments(~is_dropped)
        return self._cut_fragments(certain, units[~is_dropped]) if len(certain.parents) else certain

    def _find_crossed_edges(
        self, fragments: _Fragments, owners: Array, above: Array, below: Array, below_counts: Array
    ) -> tuple[Array, Array]:
        """Return the pairs of vertices, one above the plane and one below, that an edge joins."""
        dimension = self._vertices.shape[-1] - 1
        incidences = self._incidences.take(fragments.vertex_rows, 0)
        below_incidences, edges = incidences.take(below, 0), []
        starts, counts = compute_offsets(below_counts)[owners[above]], below_counts[owners[above]]
        self._budget.spend_work(counts.sum() * 10 * (1 + incidences.shape[1]))
        for batch in _split_batches(counts):
            b = concatenate_ranges(starts[batch], counts[batch])
            above_incidences = incidences.take(above[batch], 0).repeat(counts[batch], axis=0)
            shared = above_incidences & below_incidences.take(b, 0)
            (matches,) = (count_bits(shared) >= dimension - 1).nonzero()
            edges.append((above[batch].repeat(counts[batch])[matches], below[b[matches]]))
        a, b = edges[0] if len(edges) == 1 else map(np.concatenate, zip(*edges, strict=True))
        if not self._arithmetic.is_exact or dimension == 1:
            return a, b
        # Degenerate vertices, where more planes meet than necessary, can share many planes and yet
        # have no edge. They have one if no third vertex lies on all the planes that they share.
        is_degenerate = count_bits(incidences) > dimension
        (pairs,) = (is_degenerate[a] & is_degenerate[b]).nonzero()
        counts = fragments.vertex_counts[owners[a[pairs]]]
        starts = compute_offsets(fragments.vertex_counts)[owners[a[pairs]]]
        self._budget.spend_work(counts.sum() * 20 * (1 + incidences.shape[1]))
        is_edge = np.ones(len(a), bool)
        for batch in _split_batches(counts) if len(pairs) else ():
            shared = incidences[a[pairs[batch]]] & incidences[b[pairs[batch]]]
            shared = shared.repeat(counts[batch], axis=0)
            others = incidences[concatenate_ranges(starts[batch], counts[batch])]
            is_on_all = (others & shared == shared).all(axis=1)
            offsets = compute_offsets(counts[batch])
            is_edge[pairs[batch]] = np.add.reduceat(is_on_all, offsets, dtype=int) == 2
        return a[is_edge], b[is_edge]


def _group_sides(
    fragments: _Fragments, units: Array, has_side: Array, sides: Array, rows: Array
) -> _Fragments:
    """Return one fragment for each side that exists. Vertex `rows[i]` belongs to `sides[i]`."""
    is_kept = has_side.ravel()[sides]
    sides, rows = sides[is_kept], rows[is_kept]
    origins, is_active = has_side.nonzero()
    states = fragments.states[origins]
    states[np.arange(len(states)), units[origins]] = is_active
    counts = np.bincount(sides, minlength=has_side.size)[has_side.ravel()]
    return _Fragments(
        fragments.parents[origins], states, counts, rows[sides.argsort(kind="stable")]
    )


def _split_batches(counts: Array) -> Iterator[slice]:
    """Yield at least one slice of `counts`, each with a sum of about `_PAIR_BATCH_SIZE` or less."""
    ends, start = counts.cumsum(), 0
    while len(ends) and ends[-1] - ends[start] > _PAIR_BATCH_SIZE:
        stop = int(ends.searchsorted(ends[start] + _PAIR_BATCH_SIZE, "right"))
        yield slice(start, stop)
        start = stop
    yield slice(start, None)
