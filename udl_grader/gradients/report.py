"""The result of a gradient check, and the text of its message."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple

from udl_grader.gradients.trees import Path, format_keys

_MAX_LISTED_ARRAYS = 12


class Mismatch(NamedTuple):
    """One entry of the gradient that is certainly wrong."""

    path: Path
    """The keys that lead to the array within the parameters."""
    entry: tuple[int, ...]
    """The index of the entry within the array."""
    claimed: float
    measured: float


class UndecidedReason(str, Enum):
    """Why a gradient could be neither confirmed nor refuted."""

    NOT_FINITE = "not_finite"
    NOT_REPEATABLE = "not_repeatable"
    CONSTANT = "constant"
    IMPRECISE = "imprecise"


class Undecided(NamedTuple):
    """A part of the gradient that could be neither confirmed nor refuted."""

    path: Path
    """The keys that lead to the array. It is empty if the reason applies to all parameters."""
    reason: UndecidedReason


class GradientReport(NamedTuple):
    """The result of `check_gradient`. It is true only if the gradient was confirmed."""

    ok: bool
    message: str
    mismatches: Sequence[Mismatch] = ()
    """One wrong entry of each wrong array, from the last array to the first."""
    undecided: Sequence[Undecided] = ()
    """The parts that could not be measured, from the last array to the first."""
    forward_ok: bool | None = None
    """Whether the function agrees with `reference`, or None if they were not compared."""

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.message


_EXPLANATIONS = {
    UndecidedReason.NOT_FINITE: "the function is NaN or infinite at these parameters.",
    UndecidedReason.NOT_REPEATABLE: (
        "the function returns different values for the same parameters. "
        "Seed its random numbers and reset its state in every call."
    ),
    UndecidedReason.CONSTANT: (
        "the function never changes. Check that it uses its argument, and that no large constant "
        "hides the change."
    ),
    UndecidedReason.IMPRECISE: (
        "the numerical derivative is not accurate to the relative tolerance {tolerance:g}, because "
        "of rounding, noise or kinks. Compute in float64, remove any large constant term, use "
        "another point, or pass a larger `rtol`."
    ),
}


def format_undecided(undecided: Sequence[Undecided], names: Sequence[str], tolerance: float) -> str:
    """Return a sentence that lists the undecided arrays and explains the reason."""
    listed = _format_paths([item.path for item in undecided if item.path], names)
    subject = f"The gradient for {listed}" if listed else "The gradient"
    explanation = _EXPLANATIONS[undecided[0].reason].format(tolerance=tolerance)
    return f"{subject} could not be checked: {explanation}"


def format_mismatches(
    mismatches: Sequence[Mismatch], paths: Sequence[Path], names: Sequence[str], is_complete: bool
) -> str:
    """Return sentences that describe one mismatch and list the other wrong arrays.

    In a network, it describes the last wrong layer, where the error enters the backward pass.
    That is known only if `is_complete`, which says that no array is undecided.
    """
    layer_count = sum(path[:1] == paths[0][:1] for path in paths)
    layer_paths = {(group, layer) for group in range(len(names)) for layer in range(layer_count)}
    is_layered = is_complete and set(paths) == layer_paths
    first = max(mismatches, key=lambda item: item.path[1]) if is_layered else mismatches[0]
    if is_layered:
        summary = _format_layer_summary(names[first.path[0]], first.path[1], layer_count - 1)
    elif first.path:
        summary = f"The gradient for {_format_path(first.path, names)} is wrong"
    else:
        summary = "The gradient is wrong"
    subject = f"entry {list(first.entry)}" if first.entry else "it"
    message = f"{summary}: {subject} is {first.claimed + 0:.6g}, expected {first.measured + 0:.6g}."
    others = _format_paths([item.path for item in mismatches if item is not first], names)
    return f"{message} Also wrong: {others}." if others else message


def _format_layer_summary(name: str, layer: int, last_layer: int) -> str:
    """Return a clause saying that `name` is wrong in `layer`, and no later layer is."""
    if layer == last_layer:
        return f"The {name} of layer {layer} are wrong"
    if layer + 1 == last_layer:
        return f"Layer {last_layer} is right; the {name} of layer {layer} are not"
    return f"Layers {last_layer} to {layer + 1} are right; the {name} of layer {layer} are not"


def _format_paths(paths: Sequence[Path], names: Sequence[str]) -> str:
    """Return the names of the first few arrays, separated by commas."""
    return ", ".join(_format_path(path, names) for path in paths[:_MAX_LISTED_ARRAYS])


def _format_path(path: Path, names: Sequence[str]) -> str:
    """Return the name of an array, such as `weights[2]`."""
    key: Any = path[0]
    if isinstance(key, int) and key < len(names):
        key = names[key]
    return key + format_keys(path[1:]) if isinstance(key, str) else f"parameters{format_keys(path)}"
