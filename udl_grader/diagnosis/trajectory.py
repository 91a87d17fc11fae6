"""The picture of an optimizer's path, for an exercise's `picture`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from udl_grader.diagnosis.evidence import Evidence
from udl_grader.report.pictures import Line, Plot, Point

_GRID_SIZE, _CONTOUR_COUNT, _MAX_POINTS = 36, 10, 200


class Trajectory:
    """Draws a result, or its `part`, that is a path with shape (2, steps) or (steps, 2).

    The path is drawn over the expected one and the contours of `loss(point, *args)`, where `point`
    has shape (2,) and `args` are the case's. `labels` name the axes.
    """

    def __init__(
        self, loss: Callable[..., Any], part: str = "", labels: tuple[str, str] = ("phi0", "phi1")
    ) -> None:
        self._loss, self._part, self._labels = loss, part, labels

    def __call__(self, evidence: Evidence) -> Plot | None:
        """Return the plot of the longest wrong path, or None if there is none."""
        wrong_pairs = [pair for pair in evidence.parts.get(self._part, ()) if not pair.right]
        if not wrong_pairs:
            return None
        case, *paths = max(wrong_pairs, key=lambda pair: pair.expected.size)
        actual, expected = (_get_finite_points(path.squeeze()) for path in paths)
        if not (len(actual) and len(expected)):
            return None
        # A path that diverges must not shrink the expected one to a dot.
        low, high = expected.min(axis=0), expected.max(axis=0)
        extent = (high - low).max() or 1
        visible = np.clip(np.vstack([actual, expected]), low - extent, high + extent)
        xs, ys = np.linspace(
            visible.min(axis=0) - extent / 8, visible.max(axis=0) + extent / 8, _GRID_SIZE
        ).T
        losses = [[np.sum(self._loss(np.array([x, y]), *case.args)) for x in xs] for y in ys]
        window = (xs[0], xs[-1]), (ys[0], ys[-1])
        return Plot(
            "Your path and the expected one, over the contours of the loss.",
            *self._labels,
            _create_line(actual),
            _create_line(expected),
            _trace_contours(xs, ys, np.array(losses)),
            window,
        )


def _get_finite_points(path: NDArray[Any]) -> NDArray[Any]:
    if path.ndim != 2 or 2 not in path.shape:
        return np.empty((0, 2))
    points = path.T if len(path) == 2 else path
    return points.compress(np.isfinite(points).all(axis=1), axis=0)


def _create_line(points: NDArray[Any]) -> Line:
    """Return a line through some of `points`, evenly spaced by distance.

    Spacing them by step would lose detail, since a path can cover most of its length in a few
    steps.
    """
    distances = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    indices = np.searchsorted(distances, np.linspace(0, distances[-1], _MAX_POINTS))
    selected = points[np.unique([*indices[:-1], len(points) - 1])].tolist()
    return Line(selected, selected if len(selected) <= 40 else selected[-1:])


def _trace_contours(xs: NDArray[Any], ys: NDArray[Any], losses: NDArray[Any]) -> list[list[Point]]:
    from contourpy import contour_generator

    tracer = contour_generator(xs, ys, losses)
    levels = np.nanquantile(losses, np.linspace(0.1, 0.97, _CONTOUR_COUNT) ** 2)
    return [np.asarray(line).tolist() for level in levels for line in tracer.lines(level)]
