"""Draws where an array is wrong, and which layer's gradient is wrong."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from udl_grader import Bars, Evidence, Gradient, Grid, Line, Pair, Picture, Plot, list_checks

_MAX_ROWS, _MAX_POINTS, _MAX_BARS = 24, 300, 30
_ROUNDING_ERROR = 1e-5


def get_failing_parts(evidence: Evidence) -> dict[str, Pair]:
    """Return the parts of the result of the failing call, by name."""
    for call, expected in evidence.results:
        if call is evidence.trial.current:
            return evidence.pairs(call.case, call.value, expected)
    return {}


def draw_gradient_errors(evidence: Evidence) -> Iterator[Bars]:
    """Yield the error of each gradient, on the failing call with the deepest network."""
    if not any(isinstance(check, Gradient) for check in list_checks(evidence.exercise)):
        return
    calls = (evidence.pairs(call.case, call.value, expected) for call, expected in evidence.results)
    pairs = max((ps for ps in calls if not all(p.right for p in ps.values())), key=len, default={})
    if len(pairs) > 1:
        errors = [(name, _compute_relative_error(pair)) for name, pair in pairs.items()][:_MAX_BARS]
        yield Bars("The error in each gradient, relative to its size.", errors, _ROUNDING_ERROR)


def _compute_relative_error(pair: Pair) -> float:
    if pair.wrong_entries is None or not np.isfinite(pair.actual).all():
        return np.inf
    size = np.max([np.linalg.norm(pair.expected), np.linalg.norm(pair.actual), 1e-300])
    return float(np.linalg.norm(pair.actual - pair.expected) / size)


def draw_differences(evidence: Evidence) -> Picture | None:
    """Return a picture of the first part of the result that has wrong entries, or None."""
    for name, pair in get_failing_parts(evidence).items():
        mask = pair.wrong_entries
        if mask is None or not mask.any() or mask.size < 2:
            continue
        name = name or "the result"
        if mask.squeeze().ndim == 1 and mask.size > _MAX_ROWS // 2:
            lines = (_create_index_line(values.ravel()) for values in (pair.actual, pair.expected))
            return Plot(
                f"The entries of {name}, in order.", "index", name, next(lines), next(lines)
            )
        # The matrix that contains the first wrong entry, cropped around that entry.
        first = np.argwhere(mask)[0].tolist()
        starts = [
            max(0, min(position - _MAX_ROWS // 2, n - _MAX_ROWS))
            for position, n in zip(first, mask.shape, strict=True)
        ]
        window = (*first[:-2], *(slice(start, start + _MAX_ROWS) for start in starts[-2:]))
        actual, expected, wrong = (
            np.atleast_2d(a[window]).tolist() for a in (pair.actual, pair.expected, mask)
        )
        name += "".join(f"[{index}]" for index in first[:-2])
        suffix = " Only a part is shown." if max(mask.shape[-2:]) > _MAX_ROWS else ""
        return Grid(f"The outlined entries of {name} are wrong.{suffix}", actual, expected, wrong)
    return None


def _create_index_line(values: Any) -> Line:
    step = -(-len(values) // _MAX_POINTS)
    return Line(list(enumerate(values.tolist()))[::step])
