"""Accepts answers that contain the values of the notebook's parameters in place of their names.

Several of those values are equal, so an answer that reads the wrong parameter may also give the
right result on them. Changing one parameter at a time distinguishes the two.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from udl_exercises.shared.narrow_answers import allow_narrow_answer
from udl_grader import Case, Cases, Check, Close, Property, Rng, Trial, require
from udl_solutions import Array


def flatten_result(result: Any) -> Array:
    """Return the entries of an array, or of a sequence of arrays, as one vector."""
    parts = result if isinstance(result, list | tuple) else [result]
    return np.concatenate([np.ravel(part) for part in parts])


def allow_typed_values(
    create_check: Callable[[Cases | None], Close | Property], notebook_case: Case
) -> Check:
    """Return the check of `create_check`, extended to accept the values of `notebook_case`."""
    check_notebook_values = create_check(lambda rng: [notebook_case])

    def generate_single_change_cases(rng: Rng) -> Iterator[Case]:
        yield notebook_case
        for index, value in enumerate(notebook_case.args):
            if isinstance(value, float):
                yield notebook_case.replace_argument(index, value + 0.125)

    def check_typed_values(trial: Trial) -> None:
        require(trial.is_top_level, "A function must use its parameters.")
        check_notebook_values(trial)
        actual_rows, expected_rows = [], []

        def record_result(result: Any, *args: Any) -> None:
            actual_rows.append(flatten_result(result))
            expected_rows.append(flatten_result(trial.exercise.reference(*args)))

        Property(record_result, generate_single_change_cases, squeeze=True)(trial)
        is_updated = np.isclose(actual_rows, expected_rows, atol=1e-5)
        is_unchanged = np.isclose(actual_rows, expected_rows[0], atol=1e-5)
        # If the hidden units are reordered or rescaled, the entries cannot be compared.
        if is_unchanged[0].all():
            require((is_updated | is_unchanged).all(), "An entry depends on the wrong parameter.")

    return allow_narrow_answer(
        create_check(None),
        check_typed_values,
        "It is right for the notebook's own values only. "
        "Write it in terms of the variables, and it will hold for any.",
    )
