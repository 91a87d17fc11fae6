"""The public function `check_gradient`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from udl_grader.gradients.comparison import (
    RESIDUE_EPSILONS,
    ArrayComparison,
    Tolerances,
    WrongEntry,
)
from udl_grader.gradients.directions import ArrayProbe
from udl_grader.gradients.objective import Objective, perturb_point
from udl_grader.gradients.report import (
    GradientReport,
    Mismatch,
    Undecided,
    UndecidedReason,
    format_mismatches,
    format_undecided,
)
from udl_grader.gradients.trees import (
    DOUBLE_EPSILON,
    SINGLE_EPSILON,
    Arrays,
    StructureError,
    flatten_tree,
)

_DEFAULT_RTOL = 2e-4
_LOW_PRECISION_NORM_RTOL = 5e-2
"""The accuracy that float32 derivatives of a ReLU network reach, between noise and kinks."""
_NEARBY_DISTANCE = 1e-4


class _Findings(NamedTuple):
    """The arrays that are not confirmed, and the tolerance for those that are."""

    mismatches: list[Mismatch]
    undecided: list[Undecided]
    norm_rtol: float = 0.0

    @property
    def is_confirmed(self) -> bool:
        """Whether every array is confirmed."""
        return not (self.mismatches or self.undecided)


def check_gradient(
    function: Callable[[Any], Any],
    gradient: Any,
    at: Any,
    *,
    upstream: ArrayLike | None = None,
    reference: Callable[[Any], Any] | None = None,
    names: Sequence[str] = (),
    rtol: float | None = None,
    array_rtol: float | None = None,
    seed: int = 0,
) -> GradientReport:
    """Compare `gradient` with the numerical derivatives of `function` at the parameters `at`.

    The report is true only if the gradient is confirmed. Otherwise `mismatches` lists the wrong
    arrays, and `undecided` those that could not be measured.

    Args:
        function: Takes parameters with the structure of `at`, and returns a number.
        gradient: A function of the parameters, or its result, with the structure of `at`.
        at: A number, an array, a torch tensor, or nested lists, tuples and dicts of those.
        upstream: If `function` returns an array, the vector of the vector-Jacobian product.
        reference: A forward pass that is known to be right.
        names: Labels for the outermost parts of `at`, such as `("weights", "biases")`.
        rtol: The relative error allowed in an entry. The default depends on the dtypes.
        array_rtol: Errors below this fraction of the root mean square of an array are ignored.
        seed: The seed of the random directions.
    """
    with np.errstate(all="ignore"):
        try:
            # A result is copied first, since `function` may overwrite it, as `backward()` does.
            is_function = callable(gradient) and not hasattr(gradient, "__len__")
            claimed = gradient if is_function else flatten_tree(gradient, at, "gradient")
            objective = Objective(function, at, upstream)
            checker = _Checker(function, claimed, upstream, rtol, array_rtol, seed)
            findings = checker.check_point(objective)
        except StructureError as error:
            return GradientReport(False, str(error))
        forward_ok = None
        if reference is not None:
            forward_ok = objective.matches_reference(reference, rtol or _DEFAULT_RTOL)
        objective.restore_state()
    message = _format_findings(findings, objective, names, forward_ok)
    is_ok = findings.is_confirmed and forward_ok is not False
    return GradientReport(is_ok, message, findings.mismatches, findings.undecided, forward_ok)


class _Checker(NamedTuple):
    """The arguments of one call of `check_gradient`."""

    function: Callable[[Any], Any]
    gradient: Callable[[Any], Any] | tuple[Arrays, float]
    """The gradient function, or the flattened gradient and its machine epsilon."""
    upstream: ArrayLike | None
    rtol: float | None
    array_rtol: float | None
    seed: int

    def check_point(self, objective: Objective) -> _Findings:
        """Return the findings for all arrays, or one reason that applies to the whole function."""
        if not np.isfinite(objective.output).all():
            return _Findings([], [Undecided((), UndecidedReason.NOT_FINITE)])
        not_repeatable = _Findings([], [Undecided((), UndecidedReason.NOT_REPEATABLE)])
        if not objective.is_repeatable(2):
            return not_repeatable
        claimed, epsilon = self._evaluate_gradient(objective, objective.point)
        findings = self._compare_arrays(objective, claimed, epsilon)
        if not findings.is_confirmed:
            if objective.is_constant:
                findings = _Findings([], [Undecided((), UndecidedReason.CONSTANT)])
            elif callable(self.gradient) and self._confirm_nearby(objective, claimed, findings):
                findings = _Findings([], [], findings.norm_rtol)
        # These last calls also restore a model into which the function copies its argument.
        is_repeatable = objective.is_repeatable(1 if findings.is_confirmed else 10)
        return findings if is_repeatable else not_repeatable

    def _evaluate_gradient(self, objective: Objective, point: Arrays) -> tuple[Arrays, float]:
        """Return the claimed gradient at `point`, and its machine epsilon."""
        if not callable(self.gradient):
            return self.gradient
        objective.restore_state()
        gradient = self.gradient(objective.build_argument(point, keep_dtype=True))
        return flatten_tree(gradient, objective.template, "gradient")

    def _compare_arrays(self, objective: Objective, claimed: Arrays, epsilon: float) -> _Findings:
        """Compare each array of `claimed` with numerical derivatives, from last to first."""
        tolerances = self._choose_tolerances(objective, claimed, epsilon)
        findings, rng = _Findings([], [], tolerances.norm_rtol), np.random.default_rng(self.seed)
        for path, array in reversed(claimed.items()):
            if not array.size:
                continue
            comparison = ArrayComparison(ArrayProbe(objective, path, rng), array, tolerances)
            try:
                if not comparison.confirm_gradient():
                    findings.undecided.append(Undecided(path, UndecidedReason.IMPRECISE))
            except WrongEntry as wrong:
                entry = tuple(map(int, np.unravel_index(wrong.index, array.shape)))
                mismatch = Mismatch(path, entry, float(array[entry]), wrong.measured)
                findings.mismatches.append(mismatch)
        return findings

    def _choose_tolerances(
        self, objective: Objective, claimed: Arrays, epsilon: float
    ) -> Tolerances:
        """Return the caller's tolerances, with defaults that follow the dtypes."""
        is_double = max(epsilon, objective.epsilon, objective.parameter_epsilon) == DOUBLE_EPSILON
        rtol = max(_DEFAULT_RTOL, 2 * epsilon) if self.rtol is None else self.rtol
        norm_rtol = rtol
        if self.rtol is None and not is_double:
            norm_rtol = max(rtol, _LOW_PRECISION_NORM_RTOL)
        # A float64 gradient has only float32 accuracy if it comes from a float32 forward pass.
        epsilon = epsilon if is_double else max(epsilon, SINGLE_EPSILON)
        # An entry that is small through cancellation carries the rounding error of the large ones.
        array_rtol = self.array_rtol
        if array_rtol is None:
            array_rtol = max(500 * min(epsilon, SINGLE_EPSILON), epsilon)
        largest = max((np.abs(x).max(initial=0) for x in claimed.values()), default=0)
        residue = RESIDUE_EPSILONS * min(epsilon, SINGLE_EPSILON) * float(largest)
        return Tolerances(rtol, array_rtol, norm_rtol, epsilon, residue)

    def _confirm_nearby(self, objective: Objective, claimed: Arrays, findings: _Findings) -> bool:
        """Return whether kinks at the point explain `findings`, and the gradient is right nearby.

        Where kinks cancel, as in ReLU(x) - ReLU(-x) at 0, the chain rule gives from zero to twice
        the derivative. The gradient function then jumps at the point, by no more than its size.
        """
        point = perturb_point(objective.point, _NEARBY_DISTANCE, np.random.default_rng(self.seed))
        nearby, epsilon = self._evaluate_gradient(objective, point)
        suspects: list[tuple[Any, Any]] = [(item.path, item.entry) for item in findings.mismatches]
        for path, entry in suspects + [(item.path, ...) for item in findings.undecided]:
            jump = np.abs(claimed[path][entry] - nearby[path][entry]).max()
            size = np.abs(nearby[path][entry]).max()
            if not 0.05 * size < jump <= 1.001 * size:
                return False
        moved = Objective(self.function, objective.build_argument(point, True), self.upstream)
        nearby, epsilon = self._evaluate_gradient(moved, moved.point)
        return self._compare_arrays(moved, nearby, epsilon).is_confirmed


def _format_findings(
    findings: _Findings, objective: Objective, names: Sequence[str], forward_ok: bool | None
) -> str:
    """Return the message of the report."""
    sentences = []
    if forward_ok is not None:
        sentences.append(f"The forward pass is {'right' if forward_ok else 'wrong'}.")
    if findings.mismatches:
        if forward_ok is False:
            sentences.append("The backward pass is wrong for it too.")
        paths, is_complete = list(objective.point), not findings.undecided
        sentences.append(format_mismatches(findings.mismatches, paths, names, is_complete))
    if findings.undecided:
        sentences.append(format_undecided(findings.undecided, names, findings.norm_rtol))
    if findings.is_confirmed:
        if forward_ok is False:
            sentences.append("The backward pass is right for it.")
        else:
            sentences.append("The gradient is right.")
        if findings.norm_rtol > _DEFAULT_RTOL:
            sentences.append(f"The relative tolerance is {findings.norm_rtol:.2g} for each array.")
    return " ".join(sentences)
