"""Cases and a check for the input size D and the sequence length N of notebooks 12.1 and 12.2."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from udl_grader import Case, Cases, Close, Rng, Trial, Wrong

OTHER_SIZES = [(2, 2), (3, 5), (6, 4)]
"""Pairs (D, N) that notebook 12.1 does not use."""


def create_case_generator(
    draw_case: Callable[[Rng, int, int], Case], sizes: Sequence[tuple[int, int]]
) -> Cases:
    """Return a generator of one case for each (D, N) in `sizes`. The first has a fixed seed."""

    def generate_cases(rng: Rng) -> Iterator[Case]:
        for index, (D, N) in enumerate(sizes):
            yield draw_case(rng if index else np.random.default_rng(0), D, N)

    return generate_cases


class CloseAtOtherSizes(Close):
    """Compares results at sizes that the notebook does not use.

    Each notebook uses one size, so an answer that raises a shape error at other sizes passes with
    a remark. An incorrect result still fails.
    """

    kind = "at_other_sizes"

    def __init__(self, cases: Cases, squeeze: bool = False) -> None:
        super().__init__(
            cases, squeeze=squeeze, because="The result is correct at the notebook's sizes."
        )

    def __call__(self, trial: Trial) -> None:
        earlier_calls = list(trial.calls)
        try:
            super().__call__(trial)
        except Wrong:
            error_kinds = {call.outcome.fault.kind for call in trial.calls if call.outcome.fault}
            if not error_kinds or error_kinds - {"ValueError", "IndexError", "AssertionError"}:
                raise
            trial.calls, trial.current = earlier_calls, None
            trial.remark(
                "The code works only at the notebook's sizes. Read the sizes from the inputs."
            )
