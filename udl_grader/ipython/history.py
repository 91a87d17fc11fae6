"""Rebuilds a notebook from the cells that its kernel has run, in any order and repeatedly."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from udl_grader.analysis.document import Cell
from udl_grader.analysis.limits import AnalysisBudget
from udl_grader.analysis.parsing import parse_cell
from udl_grader.analysis.usage import NameUsage
from udl_grader.errors import UsageError

_CERTAIN_SIMILARITY = 2


class CellRun(NamedTuple):
    """One execution of a cell."""

    text: str
    id: str | None = None
    """The id of the cell, if the front end sent one."""
    run_index: int = 0
    """The index in the kernel's history, which is the number in the prompt `In [7]`."""


class _CellFeatures:
    def __init__(self, run: CellRun) -> None:
        self.text, self.id, self.run_index = run
        stripped_lines = [line for line in map(str.strip, run.text.split("\n")) if line]
        self.lines = frozenset(stripped_lines)
        self.comments = frozenset(line for line in stripped_lines if line.startswith("#"))
        self.todo_comments = {line for line in self.comments if "TODO" in line}
        self.first_line = stripped_lines[:1]
        self.defines = frozenset(re.findall(r"(?m)^(?:def|class) +(\w+)", run.text))
        self.assigns = frozenset(re.findall(r"(?m)(?:^|; *)(\w+)(?:\[.*?\])? *=(?!=)", run.text))

    @cached_property
    def usage(self) -> NameUsage:
        """The names that the cell reads and assigns."""
        try:
            return NameUsage(parse_cell(Cell("", 1, self.text), AnalysisBudget()))
        except (UsageError, RecursionError):
            return NameUsage([])


def rebuild_cells(runs: Iterable[CellRun]) -> list[CellRun]:
    """Return each cell as it was last run, in the order in which they were first run."""
    cells: list[_CellFeatures] = []
    for run in runs:
        new = _CellFeatures(run)
        index = next((n for n, old in enumerate(cells) if new.id and old.id == new.id), None)
        if index is not None:
            _replace_cell(cells, index, new)
            continue
        candidates = ((n, old) for n, old in enumerate(cells) if not (new.id and old.id))
        similarity, index = max(
            ((_compute_similarity(old, new), n) for n, old in candidates), default=(0, 0)
        )
        if similarity > _CERTAIN_SIMILARITY:
            _replace_cell(cells, index, new)
            continue
        # It may be an edit or a similar cell, so it is kept at both positions.
        if similarity and index < len(cells) - 1:
            cells.insert(index + 1, _CellFeatures(run._replace(id=None)))
        cells.append(new)
    return [CellRun(cell.text, cell.id, cell.run_index) for cell in cells]


def _replace_cell(cells: list[_CellFeatures], index: int, new: _CellFeatures) -> None:
    """Replace the cell at `index` with `new`.

    A cell that reads names which only later cells assign was first run too early, so it moves to
    the end.
    """
    before = {name for cell in cells[:index] for name in cell.usage.assigns}
    after = {name for cell in cells[index + 1 :] for name in cell.usage.assigns}
    del cells[index]
    cells.insert(len(cells) if (new.usage.reads - before) & after else index, new)


def _compute_similarity(old: _CellFeatures, new: _CellFeatures) -> float:
    """Return 0 if `new` is not an edit of `old`, and over `_CERTAIN_SIMILARITY` if it clearly is.

    Different cells of a notebook often share code. Their TODO comments distinguish them.
    """
    overlap = len(old.lines & new.lines) / max(len(old.lines | new.lines), 1)
    if old.defines or new.defines:
        keeps_definitions = old.defines and (
            old.defines <= new.defines or (new.defines and overlap > 0.5)
        )
        return _CERTAIN_SIMILARITY + 1 + overlap if keeps_definitions else 0
    is_same_task = bool(old.todo_comments) and old.todo_comments == new.todo_comments
    if overlap == 1 or (
        is_same_task and old.first_line == new.first_line and old.assigns <= new.assigns
    ):
        return _CERTAIN_SIMILARITY + 1 + overlap
    if (
        2 * len(old.assigns & new.assigns) <= len(old.assigns)
        or new.todo_comments - old.todo_comments
    ):
        return 0
    if old.todo_comments and new.comments <= old.comments and overlap > 0.3:
        return _CERTAIN_SIMILARITY + overlap
    return overlap if overlap > 0.3 or old.assigns == new.assigns else 0
