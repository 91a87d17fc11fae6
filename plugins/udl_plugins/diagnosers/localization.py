"""Diagnoses a result that is mostly right, by saying where the error is."""

from collections.abc import Callable
from typing import Any

import numpy as np

from udl_grader import Diagnosis, Evidence
from udl_plugins.diagnosers.messages import create_diagnosis, join_names

_BORDER_WIDTH = 2
_EDGE_SELECTORS: dict[str, Callable[[Any], Any]] = {
    "last entry": lambda mask: mask.ravel()[-1:],
    "first entry": lambda mask: mask.ravel()[:1],
    "last row": lambda mask: mask[..., -1, :] if mask.ndim > 1 else mask[:0],
    "first row": lambda mask: mask[..., 0, :] if mask.ndim > 1 else mask[:0],
    "last column": lambda mask: mask[..., -1] if mask.ndim > 1 else mask[:0],
    "first column": lambda mask: mask[..., 0] if mask.ndim > 1 else mask[:0],
}


def diagnose_first_wrong_step(evidence: Evidence) -> Diagnosis | None:
    """Diagnose the first wrong variable, by following assignments back from the wrong parts."""
    code, wrong_parts = evidence.code, evidence.wrong_parts
    if not (code and wrong_parts) or len(evidence.parts) < 2:
        return None
    dependencies, locations = (
        code.dependencies,
        {name: location for name, location, _ in code.assignments},
    )
    if not wrong_parts.keys() <= dependencies.keys():
        return None
    first_wrong_names = [
        name
        for name in dependencies
        if name in wrong_parts and not dependencies[name] & wrong_parts.keys()
    ]
    input_names = {
        read for name, _, reads in code.assignments if name in first_wrong_names for read in reads
    }
    right_names = [
        name for name in evidence.parts if name in input_names and name not in wrong_parts
    ]
    later_names = [name for name in wrong_parts if name not in first_wrong_names]
    if not first_wrong_names or not (right_names or later_names):
        return None
    text = f"The first error is in the computation of {join_names(first_wrong_names)}."
    text += (
        f" The values that it uses from {join_names(right_names)} are correct."
        if right_names
        else ""
    )
    text += f" The error then propagates to {join_names(later_names)}." if later_names else ""
    return create_diagnosis(
        "first_wrong_step",
        text,
        locations[first_wrong_names[0]],
        equation=evidence.exercise.equation,
    )


def diagnose_wrong_edge(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a result in which only one edge, one row or the border is wrong."""
    all_masks = [pair.wrong_entries for pairs in evidence.wrong_parts.values() for pair in pairs]
    if not all_masks or any(mask is None for mask in all_masks):
        return None
    masks = [mask.squeeze() for mask in all_masks if mask is not None and mask.any()]
    # In a short array, or a single one, a wrong entry could be at the edge by chance.
    if len(masks) < 2 or not all(mask.ndim for mask in masks) or max(m.size for m in masks) < 6:
        return None
    part_text = "" if "" in evidence.wrong_parts else f" of {join_names(evidence.wrong_parts)}"
    for edge, select_edge in _EDGE_SELECTORS.items():
        if all(select_edge(mask).sum() == mask.sum() for mask in masks):
            return create_diagnosis(
                edge.replace(" ", "_"),
                f"For every size, only the {edge}{part_text} is wrong. Check the range of "
                "your loop, "
                "and whether this edge needs special handling.",
            )
    if (row := _find_only_wrong_row(masks)) is not None:
        return create_diagnosis(
            "one_row",
            f"On every call only row {row}{part_text} is wrong. Check the code that fills it.",
        )
    inner = slice(_BORDER_WIDTH, -_BORDER_WIDTH)
    interiors = [mask[..., inner, inner] if mask.ndim > 1 else mask[inner] for mask in masks]
    if max(interior.size for interior in interiors) >= 4 and not any(map(np.any, interiors)):
        text = f"The interior{part_text} is correct for every size, so the error is at the border."
        return create_diagnosis("border", text)
    return None


def _find_only_wrong_row(masks: list[Any]) -> int | None:
    if any(mask.ndim != 2 for mask in masks):
        return None
    rows = {int(row) for mask in masks for row in mask.nonzero()[0]}
    return rows.pop() if len(rows) == 1 else None
