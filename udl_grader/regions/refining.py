"""Recomputation of a vertex from the planes that meet there.

A vertex derived from two others inherits their error bounds. Those grow with each cut, and in many
dimensions soon far exceed the true error. Solving for the vertex gives an independent bound.
"""

import numpy as np

from udl_grader.regions.arithmetic import Arithmetic, compute_next_planes
from udl_grader.regions.network import Array, Network

MIN_REFINABLE_ERROR = 2.0**-30
"""A sign that is uncertain under a smaller error bound is not caused by the order of the cuts."""


def refine_vertices(
    network: Network, arithmetic: Arithmetic, vertices: Array, incidences: Array, patterns: Array
) -> Array:
    """Return the same `vertices`, with smaller error bounds where those can be proved.

    Each vertex must lie on exactly d planes, where d is the dimension.
    """
    count, d = len(vertices), vertices.shape[-1] - 1
    layers = [arithmetic.apply_layer(arithmetic.create_identity(count, d), 0)]
    for index in range(len(network.layers) - 2):
        layers.append(compute_next_planes(network, arithmetic, index, layers[-1], patterns > 0))
    domain_planes = _build_domain_planes(network, d)[None].repeat(count, axis=0)
    planes = np.concatenate([*layers, domain_planes], axis=3)
    network.budget.spend_work(300_000 + planes.size * 4 + count * d**3 * 20)
    bits = np.unpackbits(incidences.view(np.uint8), axis=1, bitorder="little")
    rows, plane_indices = bits.nonzero()
    system = planes[rows, :, :, plane_indices].reshape(count, d, 2, d + 1)
    A, A_bound = system[:, :, 0], system[:, :, 1]
    # A ray gives a singular system, and so fails the test of `contraction` below.
    is_invertible = np.abs(np.linalg.det(A[..., :-1]))[:, None, None] > 0
    R = np.linalg.inv(np.where(is_invertible, A[..., :-1], np.eye(d)))
    x = np.concatenate([-R @ A[..., -1:], np.ones((count, 1, 1))], axis=1)
    correction = np.abs(R) @ (np.abs(A @ x) + A_bound @ np.abs(x))
    # If |I - RA| < c < 1/2 for the true A, the error is at most |R r| + 2c max|R r|.
    deviation = np.abs(np.eye(d) - R @ A[..., :-1]) + np.abs(R) @ A_bound[..., :-1]
    contraction = deviation.sum(axis=2).max(axis=1, initial=0)
    second_order = 2 * contraction[:, None] * correction.max(axis=1, initial=0)
    refined = np.zeros_like(vertices)
    refined[:, 0] = x[..., 0]
    refined[:, 1, :-1] = 1.01 * (correction[..., 0] + second_order)
    return np.where((contraction < 0.49)[:, None, None], refined, vertices)


def _build_domain_planes(network: Network, dimension: int) -> Array:
    """Return the planes of a box's high faces and then its low ones, or the face at infinity."""
    if network.box is None:
        planes = np.eye(dimension + 1)[:, -1:]
    else:
        planes = np.vstack([np.tile(np.eye(dimension), 2), -network.box[:, ::-1].T.ravel()])
    return np.stack([planes, np.abs(planes) * (2.0**-47 + dimension * 2.0**-52)])
