"""The geometry of the regions of a network with one or two inputs, for drawing."""

from typing import NamedTuple

import numpy as np

from udl_grader.regions.merging import compute_output_planes
from udl_grader.regions.network import Array
from udl_grader.regions.partition import Partition


class Piece(NamedTuple):
    """One activation region. On it, the network computes `offset + slope @ x`."""

    corners: Array
    """Shape (corners, inputs): an interval's two ends, or a polygon's vertices counterclockwise."""
    region: int
    """The index of the linear region that contains it."""
    pattern: Array
    slope: Array
    offset: Array


def build_pieces(partition: Partition, labels: Array) -> list[Piece]:
    """Return the pieces of a box domain from left to right. `labels` are their linear regions."""
    patterns, counts, vertices, _ = partition.polytopes
    input_count = partition.network.input_count
    identity = partition.floats.create_identity(1, input_count)
    maps = compute_output_planes(partition.network, partition.floats, identity, patterns)[:, 0]
    owners = np.arange(len(labels)).repeat(counts)
    points, ends = vertices[:, :-1], counts.cumsum()
    centers = np.add.reduceat(points, ends - counts) / counts[:, None]
    displacements = (points - centers[owners]).T
    sort_keys = np.arctan2(*displacements[::-1]) if input_count == 2 else displacements[0]
    corners = np.split(points[np.lexsort([sort_keys, owners])], ends[:-1])
    return [
        Piece(corners[i], int(labels[i]), patterns[i], maps[i, :-1].T, maps[i, -1])
        for i in centers[:, 0].argsort(kind="stable")
    ]


def compute_bounding_box(partition: Partition) -> Array:
    """Return a box that contains every finite vertex of the whole space, with a margin."""
    vertices = partition.polytopes.vertices
    finite = vertices[vertices[:, -1] > 0]
    points = np.zeros((len(finite), partition.network.input_count))
    points[:, partition.domain.inputs] = finite[:, :-1] / finite[:, -1:]
    low, high = points.min(axis=0), points.max(axis=0)
    margin = max((high - low).max() / 4, np.abs(points).max() * 1e-6) or 1
    return np.column_stack([low - margin, high + margin])
