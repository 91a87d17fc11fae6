"""Finds an answer among the numbers that a statement of notebook 13.1 printed.

The statement is run on several graphs. A label, such as a node index, is then the same for all of
them, while a result changes. The answer must be at the same position for every graph.
"""

import itertools
from collections.abc import Collection, Sequence

import numpy as np

from udl_solutions import Array

Numbers = Sequence[float]
_MAX_NUMBERS_PER_NODE = 6
"""How many numbers the text for one node may contain, including its labels."""
_SUMMARY_INDICES = [0, 1, 2, -3, -2, -1]
"""The rows and columns that NumPy shows of a matrix that it abbreviates."""


def remove_printed_powers(numbers: Numbers, A: Array, row_count: int) -> list[float]:
    """Return `numbers` without the powers of A, and without any `row_count` adjacent rows of one.

    These are intermediate results. They contain the answer, but do not identify it.
    """
    powers = [np.linalg.matrix_power(A, power) for power in range(1, len(A) + 1)]
    blocks = [M[row : row + row_count] for M in powers for row in range(len(A) - row_count + 1)]
    blocks += [M[np.ix_(_SUMMARY_INDICES, _SUMMARY_INDICES)] for M in powers]
    runs = {tuple(block.ravel().tolist()) for block in blocks}
    run_lengths = sorted({len(run) for run in runs}, reverse=True)
    remaining, index = [], 0
    while index < len(numbers):
        run_length = next((n for n in run_lengths if tuple(numbers[index : index + n]) in runs), 0)
        if not run_length:
            remaining.append(numbers[index])
        index += run_length or 1
    return remaining


def has_scalar(
    outputs: Sequence[Numbers], expected: Numbers, related_results: Collection[Numbers] = ()
) -> bool:
    """Return whether `outputs[n]` states `expected[n]` as its answer, for every graph n.

    In an output of fixed length, the answer is the last number that is neither a label nor one of
    `related_results`, so a list of guesses that merely includes it does not match. An output whose
    length varies shows a search or a path, and may have the answer at any offset from either end.
    """
    from_end = _list_columns([output[::-1] for output in outputs])
    if len({len(output) for output in outputs}) > 1:
        return tuple(expected) in (*_list_columns(outputs), *from_end)
    related_columns = {tuple(result) for result in related_results}
    results = (column for column in from_end if len(set(column)) > 1)
    return next((c for c in results if c not in related_columns), None) == tuple(expected)


def has_vector(outputs: Sequence[Numbers], expected: Sequence[Numbers]) -> bool:
    """Return whether `outputs[n]` lists the values `expected[n]` in order, for every graph n.

    Each value may have the same number of labels around it. Only labels and the sum of the values
    may follow the list.
    """
    from_end = [output[::-1] for output in outputs]
    totals = tuple(sum(values) for values in expected)
    label_count = len(
        [*itertools.takewhile(lambda c: len(set(c)) == 1 or c == totals, _list_columns(from_end))]
    )
    return any(
        all(
            list(output[offset::stride][: len(values)]) == list(values[::-1])
            for output, values in zip(from_end, expected, strict=True)
        )
        for stride in range(1, _MAX_NUMBERS_PER_NODE + 1)
        for offset in range(label_count + stride)
    )


def _list_columns(outputs: Sequence[Numbers]) -> list[tuple[float, ...]]:
    """Return, for each index that all `outputs` have, their numbers at that index."""
    return list(zip(*outputs, strict=False))
