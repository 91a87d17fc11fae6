"""The check for challenges in which the answer builds a network whose regions are counted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from numpy.typing import ArrayLike, NDArray

from udl_grader.checks.coercion import array, items, to_real_array
from udl_grader.model.exercise import Trial
from udl_grader.model.wrong import Wrong, require

if TYPE_CHECKING:
    from udl_grader.regions import Regions
    from udl_grader.regions.network import Reading

Widths = Sequence[int | EllipsisType | None]
_T = TypeVar("_T")
_MAX_LAYERS, _MAX_UNITS, _MIN_REGION_BUDGET = 50, 1000, 50_000


class CountedNetwork(NamedTuple):
    """The network that an answer returned, and its regions."""

    weights: list[NDArray[Any]]
    biases: list[NDArray[Any]]
    regions: Regions


class RegionCount:
    """Checks the number of linear regions of the ReLU network `(weights, biases)` in the result.

    Give exactly one of the three targets. It and `widths` may be functions of a case's arguments.

    Args:
        widths: The number of inputs, of units in each hidden layer, and of outputs. None allows
            any width, and `[1, ..., 1]` any hidden layers.
        domain: One (low, high) for each input, or None for the whole space.
        at_least: The minimum count N. A network with n < N regions earns (n - 1) / (N - 1) of the
            points, and the case that earns least sets the score.
        at_most: The maximum count.
        exactly: The required count.
        also: A further rule, called as `also(built, *args)`, which may raise `Wrong`.
    """

    kind = "region_count"

    def __init__(
        self,
        widths: Widths | Callable[..., Widths],
        domain: ArrayLike | None = None,
        *,
        at_least: int | Callable[..., int] | None = None,
        at_most: int | Callable[..., int] | None = None,
        exactly: int | Callable[..., int] | None = None,
        also: Callable[..., None] | None = None,
    ) -> None:
        options = {"at_least": at_least, "at_most": at_most, "exactly": exactly}
        targets = {name: target for name, target in options.items() if target is not None}
        if len(targets) != 1:
            raise ValueError(
                f"RegionCount has the targets {list(targets)}, "
                "expected exactly one of at_least, at_most and exactly"
            )
        self._relation, self._target = targets.popitem()
        self._widths, self._domain, self._extra_rule = widths, domain, also

    def __call__(self, trial: Trial) -> None:
        """Raise `Wrong` for the first failing case, with the least credit of all cases."""
        failures = []
        for call in trial.results():
            try:
                self._check_network(trial, call.value, call.case.args)
            except Wrong as wrong:
                failures.append((call, wrong))
        if failures:
            trial.current, first_failure = failures[0]
            first_failure.credit = min(failure.credit for _, failure in failures)
            raise first_failure

    def _check_network(self, trial: Trial, result: Any, args: tuple[Any, ...]) -> None:
        """Raise `Wrong` unless the `result` of one case meets the target."""
        from udl_grader.checks.lost_regions import explain_lost_regions

        weights, biases = _parse_network(result, _resolve_option(self._widths, args))
        target = _resolve_option(self._target, args)
        regions, accepted_counts, remarks = self._count_regions(weights, biases, target)
        network = CountedNetwork(weights, biases, regions)
        trial.exhibits.append((trial.current, network))
        if self._extra_rule:
            self._extra_rule(network, *args)
        actual = regions.linear
        if self._relation == "at_least":
            trial.measure = (trial.measure or 0) + actual
        meets_target = {
            "at_least": actual >= target,
            "at_most": actual <= target,
            "exactly": target in accepted_counts,
        }
        if meets_target[self._relation]:
            for remark in remarks:
                trial.remark(remark)
            return
        noun, relation = "region" if actual == 1 else "regions", self._relation.replace("_", " ")
        sentences = [f"The network has {actual} linear {noun}, expected {relation} {target}."]
        if regions.activation != actual:
            sentences.append(f"It has {regions.activation} activation regions.")
        causes = []
        if actual < target:
            causes = explain_lost_regions(weights, biases, regions, self._domain)
        credit = (actual - 1) / (target - 1) if self._relation == "at_least" else 0
        raise Wrong(" ".join(sentences + remarks), None, credit, "lost_regions", " ".join(causes))

    def _count_regions(
        self, weights: Any, biases: Any, target: int
    ) -> tuple[Regions, set[int], list[str]]:
        """Return the regions to grade, the counts that `exactly` accepts, and rounding remarks."""
        from udl_grader.regions import TooManyRegions, count

        def count_with_reading(reading: Reading) -> Regions:
            budget = max(_MIN_REGION_BUDGET, 2 * target)
            try:
                return count(weights, biases, self._domain, reading=reading, max_regions=budget)
            except TooManyRegions as error:
                raise Wrong(f"{error} Build a smaller network.") from None

        tolerant = count_with_reading("tolerant")
        if tolerant.is_generic:
            return tolerant, {tolerant.linear}, []
        meant, remarks = count_with_reading("meant"), []
        if tolerant.linear != meant.linear:
            remarks.append(
                "Some boundaries coincide except for rounding error. That makes the count "
                f"{tolerant.linear}, where exact arithmetic gives {meant.linear}."
            )
        elif meant.is_rounded and (stored := count_with_reading("stored").linear) != meant.linear:
            remarks.append(
                "Numbers such as 0.1 were read as exact fractions, and rounding errors such as "
                f"cos(pi / 2) as zero. With the stored binary values, the count would be {stored}."
            )
        smaller = min(meant, tolerant, key=lambda regions: regions.linear)
        return smaller, {meant.linear, tolerant.linear}, remarks


def _resolve_option(option: _T | Callable[..., _T], args: tuple[Any, ...]) -> _T:
    """Return the value of `option` for the case with these `args`."""
    return option(*args) if callable(option) else option


def _parse_network(result: Any, widths: Widths) -> tuple[list[Any], list[Any]]:
    """Return the weights and biases in `result`, or raise `Wrong` if they do not fit `widths`."""
    raw_weights, raw_biases = items(result, ["weights", "biases"])
    expected = [None if isinstance(width, EllipsisType) else width for width in widths]
    if ... in widths:
        layer_count = len(raw_weights) if isinstance(raw_weights, list) else 0
        require(
            1 < layer_count <= _MAX_LAYERS,
            f"weights lists {layer_count} matrices, expected 2 to {_MAX_LAYERS}.",
        )
        expected = [expected[0], *[None] * (layer_count - 1), expected[-1]]
    names = [f"[{index}]" for index in range(len(expected) - 1)]
    layers = zip(
        items(raw_weights, names, "weights"), items(raw_biases, names, "biases"), strict=True
    )
    weights, biases, width = [], [], expected[0]
    for index, (weight, bias) in enumerate(layers):
        weights.append(_parse_parameter(weight, (expected[index + 1], width), f"weights[{index}]"))
        width = len(weights[index])
        require(
            0 < width <= _MAX_UNITS,
            f"weights[{index}] has {width} rows, expected 1 to {_MAX_UNITS} units in a layer.",
        )
        biases.append(_parse_parameter(bias, (width,), f"biases[{index}]"))
    return weights, biases


def _parse_parameter(value: Any, shape: Sequence[int | None], name: str) -> NDArray[Any]:
    """Return `value` as an array of `shape`. It stays float32, which sets how it is rounded."""
    parsed = array(value, shape, name)
    return parsed.astype("f4") if to_real_array(value).dtype == "f4" else parsed
