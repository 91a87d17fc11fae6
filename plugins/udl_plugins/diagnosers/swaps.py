"""Diagnoses the right values in the wrong positions."""

import itertools
from functools import partial
from typing import Any

import numpy as np

from udl_grader import Case, Diagnosis, Evidence, Pair, is_close
from udl_plugins.diagnosers.messages import create_diagnosis, format_subject, join_names


def diagnose_returned_input(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a result that is one of the arguments, unchanged."""
    cases = [call.case for call, _ in evidence.results]
    argument_count = min((len(case.args) for case in cases), default=0)
    for index, name in enumerate(evidence.exercise.parameters[:argument_count]):
        if evidence.explained_by(partial(_get_argument, index)):
            text = (
                f"{format_subject(evidence)} the input {name}, unchanged. The value that you "
                "compute is not returned."
            )
            return create_diagnosis("input_returned", text)
    return None


def _get_argument(index: int, pair: Pair) -> Any:
    return pair.case.args[index]


def diagnose_placeholder_part(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a result in which some parts are right, and all others are still the stub's."""
    stub, trial = evidence.exercise.placeholder, evidence.trial
    if stub is None or not evidence.wrong_parts or len(evidence.wrong_parts) == len(evidence.parts):
        return None
    for call, expected in evidence.results:
        stub_result = trial.replay(stub, call) if callable(stub) else expected
        pairs = evidence.pairs(call.case, call.value, stub_result)
        for name in evidence.wrong_parts.keys() & evidence.pairs(call.case, call.value, expected):
            if name not in pairs or not (
                pairs[name].right if callable(stub) else (pairs[name].actual == stub).all()
            ):
                return None
    return create_diagnosis(
        "placeholder_returned",
        f"{format_subject(evidence)} still the stub's value. The rest is correct.",
    )


def diagnose_swapped_results(evidence: Evidence) -> Diagnosis | None:
    """Diagnose a result whose parts are right, but in the wrong order."""
    wrong_parts = evidence.wrong_parts

    def has_expected_values(actual_pairs: list[Pair], expected_pairs: list[Pair]) -> bool:
        zipped = zip(actual_pairs, expected_pairs, strict=False)
        return len(actual_pairs) == len(expected_pairs) and all(
            is_close(a.actual, b.expected) for a, b in zipped
        )

    if not 2 <= len(wrong_parts) <= 20:
        return None
    sources = [
        next(
            (other for other in wrong_parts if has_expected_values(pairs, wrong_parts[other])), None
        )
        for pairs in wrong_parts.values()
    ]
    if set(sources) != set(wrong_parts):
        return None
    return create_diagnosis(
        "results_swapped", f"The values are correct, but {join_names(wrong_parts)} are swapped."
    )


def diagnose_swapped_arguments(evidence: Evidence) -> Diagnosis | None:
    """Diagnose an answer that behaves like the reference with two arguments exchanged."""
    exercise, call = evidence.exercise, evidence.trial.current
    if not (call and evidence.wrong_parts) or exercise.probe:
        return None
    names = exercise.parameters[: len(call.case.args)]
    for first, second in itertools.combinations(range(len(names)), 2):
        # Another value in the position of a size could make the reference run forever.
        if isinstance(call.case.args[first], int) != isinstance(call.case.args[second], int):
            continue
        if evidence.behaves_with(partial(_swap_arguments, first, second)):
            text = (
                f"It treats {names[first]} as {names[second]}, and {names[second]} as "
                f"{names[first]}."
            )
            return create_diagnosis("arguments_swapped", text)
    return None


def _swap_arguments(first: int, second: int, case: Case) -> Case:
    return case.replace_argument(first, case.args[second]).replace_argument(
        second, case.args[first]
    )


def diagnose_broadcast(evidence: Evidence) -> Diagnosis | None:
    """Diagnose an (N, N) intermediate or result, from a column combined with a vector."""
    if not evidence.wrong_parts or not (
        _is_square_result(evidence) or _is_reduced_square(evidence)
    ):
        return None
    return create_diagnosis(
        "broadcast",
        "Every entry is paired with every other. Nested loops do that, and so does a column of "
        "shape (N, 1) combined with a vector of shape (N,): NumPy broadcasts them to (N, N).",
    )


def _is_square_result(evidence: Evidence) -> bool:
    def has_expected_diagonal(pair: Pair) -> bool:
        n, square = pair.expected.size, pair.actual.squeeze()
        return pair.right or (square.shape == (n, n) and is_close(square.diagonal(), pair.expected))

    return all(has_expected_diagonal(p) for pairs in evidence.wrong_parts.values() for p in pairs)


def _is_reduced_square(evidence: Evidence) -> bool:
    """Return whether the reference gives the same result when one vector becomes a column."""
    call = evidence.trial.current
    vector_indices = [n for n, a in enumerate(call.case.args if call else ()) if _is_vector(a)]

    def reorient_vector(index: int, case: Case) -> Case:
        vector = case.args[index]
        new = vector.ravel() if vector.shape[1:] == (1,) else vector.reshape(-1, 1)
        return case.replace_argument(index, new)

    return len(vector_indices) > 1 and any(
        evidence.behaves_with(partial(reorient_vector, n)) for n in vector_indices
    )


def _is_vector(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.squeeze().ndim == 1 and value.size <= 2000
