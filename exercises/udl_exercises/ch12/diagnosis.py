"""Finds the smallest set of mistakes that reproduces the results of an incorrect self-attention."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from udl_exercises.ch12 import steps
from udl_exercises.ch12.steps import Implementation
from udl_grader import Case, Close, Finding, StaticText, Trial, Wrong, array
from udl_solutions import Array


class Head(NamedTuple):
    """The input of one head, and its weights and biases stacked in the order v, q, k."""

    X: Array
    omegas: Array
    betas: Array


class Layer(NamedTuple):
    """One call: its heads, the weights that combine them, and the result of the answer."""

    heads: list[Head]
    omega_c: Array
    result: Array


class Mistake(NamedTuple):
    """The name and the text of one part of a diagnosis."""

    name: str
    text: str


LayerReader = Callable[[Case, Any], Layer]
_INPUTS_IGNORED = Mistake(
    "inputs_ignored",
    "The result is the same for all inputs and weights. This happens if the code reads them from "
    "global variables that earlier cells set.",
)
_PLACEHOLDER_RETURNED = Mistake(
    "placeholder_returned",
    "The result is still all zeros, like the result of the stub. The values that you compute do "
    "not affect it: either the last step is missing, or the line from the stub still sets it.",
)


def read_matrix_layer(case: Case, result: Any) -> Layer:
    """Return the `Layer` for a call whose arguments and result are matrices."""
    X, *parameters = case.args
    groups = [parameters[start : start + 6] for start in range(0, len(parameters) - 5, 6)]
    heads = [Head(X, np.stack(group[:3]), np.stack(group[3:])) for group in groups]
    omega_c = parameters[-1] if len(heads) > 1 else np.eye(len(X))
    if isinstance(result, list) and len(result) == 2:  # the second item is the attention matrix
        result = result[0]
    return Layer(heads, omega_c, array(result, [None, None]))


class CloseAttention(Close):
    """Compares self-attention with the reference, and names every mistake behind a failure.

    There are too many combinations for `Flaws` to evaluate one at a time. All cases must have the
    same size, because the diagnoses contain numbers that depend on it.
    """

    kind = "close"

    def __init__(
        self, *, is_scaled: bool, read_layer: LayerReader = read_matrix_layer, squeeze: bool = False
    ) -> None:
        super().__init__(squeeze=squeeze, cause=partial(_diagnose_attention, is_scaled, read_layer))

    def __call__(self, trial: Trial) -> None:
        try:
            super().__call__(trial)
        except Wrong as wrong:
            # The extra call distinguishes an attempt that returns zeros from the stub. It must stay
            # in `trial.calls` to affect the status, so it cannot be made by the cause.
            failed_call = trial.current
            if wrong.mistake == _PLACEHOLDER_RETURNED.name and not _is_attempted(trial):
                wrong.mistake = wrong.why = ""
            trial.current = failed_call
            raise


def _diagnose_attention(is_scaled: bool, read_layer: LayerReader, trial: Trial) -> Finding:
    """Return the joined names and texts of the mistakes that reproduce all the results."""
    if not (mistakes := _find_mistakes(trial, is_scaled, read_layer)):
        return None
    names = dict.fromkeys(mistake.name for mistake in mistakes)
    return "+".join(names), StaticText(" ".join(mistake.text for mistake in mistakes))


def _find_mistakes(trial: Trial, is_scaled: bool, read_layer: LayerReader) -> list[Mistake]:
    """Return the shortest list of mistakes that explains all calls, or [] if there is none."""
    if trial.current and (fault := trial.current.outcome.fault):
        return _diagnose_shape_error(fault.message)
    try:
        layers = [read_layer(call.case, call.value) for call in trial.calls]
    except Wrong:
        return []
    if len({layer.result.shape for layer in layers}) > 1:
        return []
    if not any(layer.result.any() for layer in layers):
        return [_PLACEHOLDER_RETURNED]
    if all(np.array_equal(layer.result, layers[0].result) for layer in layers):
        return [_INPUTS_IGNORED]
    if not (mistakes := min(_generate_explanations(layers, is_scaled), key=len, default=[])):
        return []
    *earlier, last = mistakes
    suffix = f"The other steps are correct. Compare with equation {trial.exercise.equation}."
    return [*earlier, Mistake(last.name, f"{last.text} {suffix}")]


def _is_attempted(trial: Trial) -> bool:
    """Return whether the answer raises an exception when every array except X is None.

    The stub reads only X, so it does not raise.
    """

    def replace_with_none(arg: Any) -> Any:
        return [None] * len(arg) if isinstance(arg, list) else None

    case = trial.calls[0].case
    args = [
        arg if arg is case.args[0] and not isinstance(arg, list) else replace_with_none(arg)
        for arg in case.args
    ]
    try:
        list(trial.results(lambda rng: [Case(*args, globals=case.globals)]))
    except Wrong:
        return True
    return False


def _diagnose_shape_error(error_message: str) -> list[Mistake]:
    """Return the mistake that a NumPy shape error indicates, or [] for any other error."""
    if re.search("not aligned|mismatch in its core dimension", error_message):
        text = (
            "The factors of a matrix product on this line have incompatible shapes. They are in "
            "the wrong order, or a transpose is missing or on the wrong factor. Each query, key "
            "and value should be a column, and the attention matrix should have one row for each "
            "key and one column for each query."
        )
        return [Mistake("product_misfit", text)]
    if "operands could not be broadcast" in error_message:
        text = (
            "This line applies an elementwise operator, such as * or +, to two arrays with "
            "different shapes. Use @ for a matrix product. A bias is a column vector."
        )
        return [Mistake("elementwise_misfit", text)]
    return []


def _generate_explanations(layers: Sequence[Layer], is_scaled: bool) -> Iterator[list[Mistake]]:
    """Yield each list of mistakes that reproduces the results of all `layers`.

    Every inverse of the last three steps is applied to the results. The output of each head is
    then searched for in a table of all combinations of the earlier steps.
    """
    heads = layers[0].heads
    (D, N), D_q = heads[0].X.shape, heads[0].omegas.shape[1]
    head_steps = [
        steps.list_orientations(is_square=D_q == D),
        steps.list_projections(is_square=D_q == D),
        steps.ROLE_PERMUTATIONS,
        steps.list_scalings(D, D_q, N, is_scaled),
        steps.SOFTMAXES,
        steps.WEIGHTINGS,
        steps.list_output_scalings(D_q),
    ]
    get_table = cache(lambda head_index: _compute_output_table(heads[head_index], head_steps))

    def find_head_mistakes(head_index: int, outputs: Sequence[Array]) -> list[Mistake] | None:
        """Return the fewest mistakes that give `outputs`, or None if no combination does."""
        # The first call selects candidates from the table, and the other calls confirm them.
        candidates = [
            [step[n] for step, n in zip(head_steps, index[::-1], strict=True)]
            for index in _find_output_indices(get_table(head_index), outputs[0])
        ]
        for candidate in sorted(candidates, key=lambda candidate: len(_list_mistakes(candidate))):
            fixed_steps = [[implementation] for implementation in candidate]
            tables = (
                _compute_output_table(layer.heads[head_index], fixed_steps) for layer in layers
            )
            if all(map(_find_output_indices, tables, outputs)):
                return _list_mistakes(candidate)
        return None

    projections, concatenations = steps.INVERSE_OUTPUT_PROJECTIONS, steps.INVERSE_CONCATENATIONS
    if len(heads) == 1:
        projections, concatenations = projections[:1], concatenations[:1]
    for layout, projection, concatenation in itertools.product(
        steps.INVERSE_LAYOUTS, projections, concatenations
    ):
        if layout.function(layers[0].result, D).shape != (D, N):
            continue
        head_outputs = [
            concatenation.function(
                projection.function(layout.function(layer.result, D), layer.omega_c), len(heads)
            )
            for layer in layers
        ]
        mistakes_by_head = [
            mistakes
            for head_index, outputs in enumerate(zip(*head_outputs, strict=True))
            if (mistakes := find_head_mistakes(head_index, outputs)) is not None
        ]
        if len(mistakes_by_head) == len(heads):
            final_mistakes = _list_mistakes([concatenation, projection, layout])
            yield _merge_head_mistakes(mistakes_by_head) + final_mistakes


def _compute_output_table(head: Head, head_steps: Sequence[Sequence[Implementation]]) -> Array:
    """Return the output of `head` for every combination of implementations in `head_steps`.

    Each step adds one leading axis, so the axes are in reverse order of the steps.
    """

    def apply_step(step: Sequence[Implementation], *stacks: Array) -> Array:
        return np.stack([implementation.function(*stacks) for implementation in step])

    orientations, projections, roles, scalings, softmaxes, weightings, output_scalings = head_steps
    omegas = apply_step(orientations, head.omegas)
    vqk = apply_step(roles, apply_step(projections, omegas, head.betas, head.X))
    V, Q, K = np.moveaxis(vqk, -3, 0)
    attention = apply_step(softmaxes, apply_step(scalings, K.mT @ Q))
    return apply_step(output_scalings, apply_step(weightings, V, attention))


def _find_output_indices(table: Array, output: Array) -> list[tuple[int, ...]]:
    """Return the indices at which `table` contains `output`.

    Entry [0, 0] is compared first, because it excludes most indices.
    """
    tolerance = 1e-5 * np.abs(output).max()
    indices = np.argwhere(np.abs(table[..., 0, 0] - output[0, 0]) <= tolerance)
    is_match = np.all(np.abs(table[tuple(indices.T)] - output) <= tolerance, axis=(1, 2))
    return list(map(tuple, indices[is_match]))


def _list_mistakes(implementations: Sequence[Implementation]) -> list[Mistake]:
    """Return the mistake of each incorrect item of `implementations`."""
    return [Mistake(name, text) for _, name, text in implementations if name]


def _merge_head_mistakes(mistakes_by_head: Sequence[list[Mistake]]) -> list[Mistake]:
    """Return each mistake that all heads share once, and then the others with their head number."""
    shared = [
        mistake
        for mistake in mistakes_by_head[0]
        if all(mistake in mistakes for mistakes in mistakes_by_head)
    ]
    return shared + [
        Mistake(name, f"In head {head_number}: {text[0].lower()}{text[1:]}")
        for head_number, mistakes in enumerate(mistakes_by_head, 1)
        for name, text in mistakes
        if (name, text) not in shared
    ]
