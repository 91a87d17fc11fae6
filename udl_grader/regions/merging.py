"""Linear regions: merging of polytopes that share a facet and have the same affine map."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from udl_grader.regions.arithmetic import Arithmetic, compute_next_planes
from udl_grader.regions.network import Array, Network
from udl_grader.regions.partition import Partition
from udl_grader.regions.polytopes import Polytopes, pack_bits

_BATCH_ENTRY_COUNT = 2**14


def label_linear_regions(partition: Partition) -> tuple[Array, bool]:
    """Return each polytope's linear region, from 0, and whether any maps were compared exactly."""
    polytopes, network, integers = partition.polytopes, partition.network, partition.integers
    groups = _group_similar_maps(partition)
    (candidates,) = (np.bincount(groups)[groups] > 1).nonzero()
    pairs = np.array(list(_find_neighbors(network, polytopes, candidates, groups)), int)
    roots = np.arange(len(groups))
    if not len(pairs):
        return roots, False
    members, member_indices = np.unique(pairs, return_inverse=True)
    identity = integers.create_identity(1, len(partition.domain.inputs))
    maps = compute_output_planes(network, integers, identity, polytopes.patterns[members])
    first, second = member_indices.reshape(-1, 2).T
    parents = roots.tolist()
    for a, b in pairs[integers.compare_planes(maps[first], maps[second])].tolist():
        parents[_find_root(parents, a)] = _find_root(parents, b)
    roots[members] = [_find_root(parents, index) for index in members.tolist()]
    return np.unique(roots, return_inverse=True)[1], True


def compute_output_planes(
    network: Network, arithmetic: Arithmetic, input_planes: Array, patterns: Array
) -> Array:
    """Return the planes of the outputs under each of the `patterns`."""
    first_planes, results = arithmetic.apply_layer(input_planes, 0), []
    batch_size = max(1, _BATCH_ENTRY_COUNT // max(map(len, network.layers)))
    for start in range(0, len(patterns), batch_size):
        batch = patterns[start : start + batch_size]
        planes = first_planes.repeat(len(batch), axis=0)
        for layer_index in range(len(network.layers) - 1):
            planes = compute_next_planes(network, arithmetic, layer_index, planes, batch)
        results.append(planes)
    return np.concatenate(results)


def _group_similar_maps(partition: Partition) -> Array:
    """Return a group for each polytope, so that equal affine maps share one, and few others do.

    Each map is evaluated at one arbitrary point, and those whose error bounds overlap are grouped.
    """
    point = np.zeros((1, 2, 1, len(partition.domain.inputs)))
    point[0, 0, 0] = np.sin(np.arange(point.shape[-1]) + 1)
    patterns = partition.polytopes.patterns
    outputs = compute_output_planes(partition.network, partition.floats, point, patterns)[:, :, 0]
    weights = 2 + np.cos(np.arange(outputs.shape[-1]))
    values = outputs[:, 0] @ weights
    error_bounds = 2 * (outputs[:, 1] + np.abs(outputs[:, 0]) * len(weights) * 2.0**-52) @ weights
    lows, highs = values - error_bounds, values + error_bounds
    groups = np.zeros(len(values), int)
    if np.isfinite(highs).all():
        order = lows.argsort()
        starts_group = lows[order][1:] > np.maximum.accumulate(highs[order])[:-1]
        groups[order[1:]] = starts_group.cumsum()
    return groups


def _find_neighbors(
    network: Network, polytopes: Polytopes, indices: Array, groups: Array
) -> Iterator[tuple[int, int]]:
    """Yield the pairs among `indices` that are in the same group and share a facet.

    The signs of the units on a facet identify it.
    """
    if not len(indices):
        return
    selected = polytopes.select_polytopes(indices)
    incidence_count = np.bitwise_count(selected.incidences).sum()
    network.budget.spend_work(incidence_count * 300 + len(indices) * 4000)
    incidences = iter(_convert_to_bitmasks(selected.incidences))
    domain_faces = -1 << network.unit_offsets[-1]
    facet_owners: dict[tuple[int, int, int], int] = {}
    for index, group, vertex_count, active_units in zip(
        indices.tolist(),
        groups[indices].tolist(),
        selected.vertex_counts.tolist(),
        _convert_to_bitmasks(pack_bits(selected.patterns)),
        strict=True,
    ):
        for facet in _find_facets([next(incidences) for _ in range(vertex_count)]):
            if not facet & domain_faces:
                owner = facet_owners.setdefault((group, facet, active_units & ~facet), index)
                if owner != index:
                    yield owner, index


def _find_facets(incidences: list[int]) -> list[int]:
    """Return, for each facet of a polytope, the bitmask of the planes that contain it.

    `incidences` has that bitmask for each vertex. A smaller face lies on a superset of the planes.
    """
    common_planes = -1
    for incidence in incidences:
        common_planes &= incidence
    faces: dict[int, int] = defaultdict(lambda: -1)
    for incidence in incidences:
        remaining = incidence & ~common_planes
        while remaining:
            bit = remaining & -remaining
            faces[bit] &= incidence
            remaining ^= bit
    distinct = set(faces.values())
    return [face for face in distinct if not any(f != face and f & face == f for f in distinct)]


def _convert_to_bitmasks(words: Array) -> list[int]:
    """Return each row of 64-bit words as one Python integer."""
    data, size = words.tobytes(), 8 * words.shape[1]
    return [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]


def _find_root(parents: list[int], index: int) -> int:
    """Return the root of `index` in a union-find forest, and shorten the path to it."""
    while parents[index] != index:
        parents[index] = parents[parents[index]]
        index = parents[index]
    return index
