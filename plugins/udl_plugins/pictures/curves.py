"""Draws an answer that maps each x to a y, over the expected curve."""

from typing import Any

import numpy as np

from udl_grader import Case, Evidence, Line, Plot, is_close

_POINT_COUNT = 241


def draw_curve(evidence: Evidence) -> Plot | None:
    """Return the answer's curve and the expected one, or None if it is not elementwise."""
    call, exercise = evidence.trial.current, evidence.exercise
    if not (call and evidence.wrong_parts):
        return None
    name, pairs = next(iter(evidence.wrong_parts.items()))
    case = next(pair.case for pair in pairs if not pair.right)
    for index, value in enumerate(case.args):
        if not (isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size > 1):
            continue
        if value.squeeze().ndim > 1 or not all(
            p.expected.size == np.size(p.case.args[index]) for p in pairs
        ):
            continue
        all_inputs = np.concatenate(
            [value.ravel(), *(np.ravel(pair.case.args[index]) for pair in pairs)]
        )
        low, high = np.quantile(all_inputs, [0.05, 0.95])
        x = np.linspace(min(low, value.min()), max(high, value.max()), _POINT_COUNT)
        dense, sparse = (_replace_points(case, index, points) for points in (x, x[1::3]))
        try:
            expected, sparse_expected = (
                exercise.evaluate(exercise.reference, c) for c in (dense, sparse)
            )
        except Exception:  # the other arguments fit the old length only
            continue
        pair = next(
            (evidence.pairs(dense, o.value, expected).get(name) for o in evidence.run(dense)), None
        )
        if not pair or pair.right or not pair.actual.size == pair.expected.size == _POINT_COUNT:
            continue
        # It is a curve only if each entry depends on its own x alone.
        if is_close(
            evidence.pairs(sparse, sparse_expected, sparse_expected)[name].expected,
            pair.expected.ravel()[1::3],
        ):
            lines = _create_line(x, pair.actual.ravel()), _create_line(x, pair.expected.ravel())
            caption = "Your curve over the expected one."
            if any(line.marks for line in lines):
                caption += " Dots mark the joints."
            return Plot(caption, exercise.parameters[index], name or "result", *lines)
    return None


def _replace_points(case: Case, index: int, x: Any) -> Case:
    shaped = x.reshape([1 if length == 1 else -1 for length in case.args[index].shape])
    return case.replace_argument(index, shaped)


def _create_line(x: Any, y: Any) -> Line:
    """Return the curve with its joints marked: points that bend far more than their neighbors."""
    curvature = np.pad(np.abs(np.diff(np.nan_to_num(y), 2)), 3)
    center, neighbor = curvature[2:-2], np.minimum(curvature[:-4], curvature[4:])
    is_joint = (
        (center > 20 * neighbor + 1e-6 * np.ptp(y))
        & (center > curvature[1:-3])
        & (center >= curvature[3:-1])
    )
    is_joint[:3] = is_joint[-3:] = False
    points = np.column_stack([x, y])
    return Line(points.tolist(), points[is_joint].tolist())
