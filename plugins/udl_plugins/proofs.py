"""Runs `udl-grade verify` as pytest tests, for a plugin's own test suite."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pytest

import udl_grader


def proofs(
    selection: str, *, plugins: Sequence[str | Path] = (), seeds: int = 20, mutate: bool = False
) -> Callable[[str], None]:
    """Return a test that verifies each exercise of `selection`.

    Assign it to a name that starts with `test_`. The options are those of `udl-grade verify`.
    """

    @pytest.mark.parametrize(
        "exercise", [e.id for e in udl_grader.select_exercises(selection, plugins)]
    )
    def test_exercise(exercise: str) -> None:
        if problems := udl_grader.verify_exercises(exercise, plugins, seeds, mutate):
            pytest.fail("\n".join(problems), pytrace=False)

    return test_exercise
