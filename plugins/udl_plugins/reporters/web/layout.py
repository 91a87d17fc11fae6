"""Converts a picture's numbers to SVG coordinates and colors."""

import math
from collections.abc import Iterable, Sequence

from udl_grader import Grid, Map, Plot

Point = Sequence[float]
WIDTH, HEIGHT = 360, 250
LEFT, RIGHT, TOP, BOTTOM = 50, 350, 8, 214
_MAX_COORDINATE = 10_000
_DECADE_COUNT = 9


class Axis:
    """Maps the range of `values`, plus a relative `margin`, to the pixels `start` to `end`."""

    def __init__(self, values: Iterable[float], start: int, end: int, margin: float = 0) -> None:
        finite = [value for value in values if abs(value) < 1e300] or [0]
        low, high = min(finite), max(finite)
        padding = (
            (high - low) * margin if high - low > 1e-9 * abs(high) + 1e-200 else abs(high) / 2 + 1
        )
        self._low, self._high, self._start, self._end = low - padding, high + padding, start, end

    def __call__(self, value: float) -> float:
        """Return the coordinate of `value`."""
        coordinate = self._start + (self._end - self._start) * (
            (value - self._low) / (self._high - self._low)
        )
        return round(max(-_MAX_COORDINATE, min(coordinate, _MAX_COORDINATE)), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The coordinate and label of each tick, at round values."""
        span = self._high - self._low
        unit = 10.0 ** math.floor(math.log10(span / 6))
        step = next(unit * n for n in (1, 2, 5, 10) if unit * n >= span / 6)
        multiples = range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        return [(self(n * step), f"{n * step:.4g}") for n in multiples]


class Frame:
    """The two axes of a picture."""

    def __init__(self, picture: Plot | Map) -> None:
        points: Sequence[Point]
        margin = 0.0
        if isinstance(picture, Map):
            points = [corner for _, corners in picture.pieces for corner in corners]
        elif picture.window:
            points = list(zip(*picture.window, strict=True))
        else:
            points, margin = _get_visible_points(picture), 0.06
        self.x = Axis((x for x, _ in points), LEFT, RIGHT)
        self.y = Axis((y for _, y in points), BOTTOM, TOP, margin)

    def format_path(self, points: Iterable[Point]) -> str:
        """Return SVG path data for `points`, with a gap at each value that is not finite."""
        steps, command = [], "M"
        for x, y in points:
            is_finite = math.isfinite(x) and math.isfinite(y)
            steps += [f"{command}{self.x(x):g} {self.y(y):g}"] if is_finite else []
            command = "L" if is_finite else "M"
        return "".join(steps)


def _get_visible_points(plot: Plot) -> list[Point]:
    """Return the points that set the range. A curve that diverges must not flatten the other."""
    if not plot.expected:
        return list(plot.actual.points)
    heights = [y for _, y in plot.expected.points if math.isfinite(y)] or [0]
    extent = 4 * (max(heights) - min(heights)) or math.inf
    low, high = min(heights) - extent, max(heights) + extent
    return [*plot.expected.points, *((x, min(max(y, low), high)) for x, y in plot.actual.points)]


def compute_cell_colors(grid: Grid, matrix: Sequence[Sequence[float]]) -> list[list[str]]:
    """Return a color per entry: blue if positive, orange if negative, on the expected scale."""
    scale = max((abs(v) for row in grid.expected for v in row if math.isfinite(v)), default=0) or 1

    def compute_color(value: float) -> str:
        strength = min(abs(value) / scale, 1) * 0.55 if math.isfinite(value) else 0
        return f"rgba({'60,130,240' if value > 0 else '240,150,40'},{strength:.2f})"

    return [list(map(compute_color, row)) for row in matrix]


def compute_hue(region: int) -> int:
    """Return the hue of `region`. Hues step by the golden angle, so that neighbors differ."""
    return round(region * 137.5) % 360


def compute_bar_percent(error: float) -> int:
    """Return the length of the bar for `error`, on a logarithmic scale that ends at 1."""
    return (
        round(100 + 100 * math.log10(max(error, 10**-_DECADE_COUNT)) / _DECADE_COUNT)
        if error < 1
        else 100
    )
