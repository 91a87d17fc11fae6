"""What to draw for a result, as plain data."""

from collections.abc import Sequence
from typing import NamedTuple

Point = tuple[float, float]


class Line(NamedTuple):
    """A curve through `points`, with a dot at each of `marks`."""

    points: Sequence[Point]
    marks: Sequence[Point] = ()


class Plot(NamedTuple):
    """The student's curve or path, drawn over the expected one."""

    caption: str
    x_label: str
    y_label: str
    actual: Line
    expected: Line | None = None
    contours: Sequence[Sequence[Point]] = ()
    window: tuple[Point, Point] | None = None
    """The range of each axis. By default, everything is shown."""


class Grid(NamedTuple):
    """Two matrices, with the entries that differ marked."""

    caption: str
    actual: Sequence[Sequence[float]]
    expected: Sequence[Sequence[float]]
    wrong: Sequence[Sequence[bool]]


class Bars(NamedTuple):
    """Relative errors, on a logarithmic scale."""

    caption: str
    errors: Sequence[tuple[str, float]]
    tolerance: float


class Map(NamedTuple):
    """Polygons, each with the number of the linear region that it belongs to."""

    caption: str
    pieces: Sequence[tuple[int, Sequence[Point]]]


Picture = Plot | Grid | Bars | Map
