"""Parses a cell, so that a syntax error affects only the statement that contains it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from functools import lru_cache

from udl_grader.analysis import limits
from udl_grader.analysis.document import Cell
from udl_grader.analysis.limits import AnalysisBudget
from udl_grader.errors import UsageError

# Most files need none of these patterns, so `re` compiles them on first use.
_STARTS_STATEMENT = r"(?!(else|elif|except|finally)\b)[^\s#)\]}]"
_STARTS_DEFINITION = r"(def|class|import) |from [\w.]+ import |@\w"
_TIME_MAGIC = r"(?m)^([ \t]*(?:\w+ *= *)?)%time +"
_RUN_MAGIC = r"""(?m)^%run +(?:-\w +)*["']?(?:\./)?([A-Za-z_]\w*)(?:\.py|\.ipynb)?["']?(?: .*)?$"""
_IPYTHON_SYNTAX = r"(?m)^([ \t]*)(?:(?:\w+ *= *)?(?:!(?!=)|%%?[a-z]|\?).*|[\w.]+\?+)$"
_NON_PYTHON_CELL = re.compile(r"\s*%%(?!(time|timeit|capture|prun)\b)[a-z]")
_DEFINED_NAME = r"(?m)^[ \t]*(?:def|class) +(\w+)|\A\s*(\w+)(?:\[.*?\])? *=(?!=)"
_CONFLICT_MARKER = r"<{7} |={7}$|>{7} "
_PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


class SyntaxErrorNode(ast.Raise):
    """Replaces code that does not parse. Running it raises the syntax error."""

    names: tuple[str, ...] = ()
    """The names that the code was probably meant to define."""
    overwrites = True
    """Whether the code was meant to rebind those names, and not to modify an item of them."""
    source = ""
    """The code that does not parse."""


def create_error_node(error: BaseException, line: int, source: str) -> SyntaxErrorNode:
    """Return the node that replaces `source`, which caused `error` at `line`."""
    message = error.msg if isinstance(error, SyntaxError) else "the code is nested too deeply"
    statement = ast.parse(f"raise SyntaxError({message[:200]!r})").body[0]
    assert isinstance(statement, ast.Raise)
    node = SyntaxErrorNode(exc=ast.increment_lineno(statement, line - 1).exc)
    ast.copy_location(node, statement)
    node.source = source
    definition = re.search(_DEFINED_NAME, source)
    node.names = (definition[1] or definition[2],) if definition else ()
    node.overwrites = not (definition and "[" in definition[0])
    return node


def parse_cell(cell: Cell, budget: AnalysisBudget) -> list[ast.stmt]:
    """Return the top-level statements of `cell`.

    The nodes may be shared with other copies of the cell, so they must not be modified.
    """
    if len(cell.text) >= limits.MAX_CACHED_CELL_LENGTH:
        return _parse_text(cell.text, cell.number is not None, budget)
    nodes, used_units = _parse_cached(cell.text, cell.number is not None, cell.key)
    budget.spend_units(used_units)
    return nodes


@lru_cache(limits.CACHED_CELL_COUNT)
def _parse_cached(text: str, is_cell: bool, key: str) -> tuple[list[ast.stmt], int]:
    budget = AnalysisBudget()
    return _parse_text(text, is_cell, budget), budget.used_units


def _parse_text(text: str, is_cell: bool, budget: AnalysisBudget) -> list[ast.stmt]:
    if is_cell and _NON_PYTHON_CELL.match(text):
        return []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the book's own strings have invalid escapes
        try:
            return _parse_at_offset(text, 0, budget)
        except _PARSE_ERRORS:
            # IPython accepts a cell that is indented as a whole.
            return list(
                _parse_with_recovery(
                    (textwrap.dedent(text) if is_cell else text).split("\n"), budget
                )
            )


def _parse_with_recovery(lines: list[str], budget: AnalysisBudget) -> Iterator[ast.stmt]:
    """Yield the valid statements before each error, and then the statement that contains it."""
    start = 0
    for _ in range(limits.MAX_SYNTAX_ERRORS + 1):
        valid_statements, stop, failure = _parse_valid_prefix(lines, start, budget)
        yield from valid_statements
        if failure is None:
            return
        end = _find_statement_end(lines, stop, _get_error_line(failure, stop))
        source = "\n".join(lines[stop:end])
        try:
            python = re.sub(_RUN_MAGIC, r"from \1 import *", re.sub(_TIME_MAGIC, r"\1", source))
            python = re.sub(_IPYTHON_SYNTAX, r"\1pass", python)
            yield from _parse_at_offset(textwrap.dedent(python), stop, budget)
        except _PARSE_ERRORS as error:
            # A marker is not indented, so it also ends the statement before it.
            has_conflict = any(re.match(_CONFLICT_MARKER, line) for line in lines[stop : end + 1])
            if has_conflict and isinstance(error, SyntaxError):
                error.msg = "there is an unresolved merge conflict"
            yield create_error_node(error, min(_get_error_line(error, stop), end), source)
        start = end
    raise UsageError(f"More than {limits.MAX_SYNTAX_ERRORS} statements have syntax errors.")


def _parse_valid_prefix(
    lines: list[str], start: int, budget: AnalysisBudget
) -> tuple[list[ast.stmt], int, BaseException | None]:
    """Return the statements that parse from line `start`, their end, and the error after them."""
    stop, failure = len(lines), None
    while True:
        try:
            return _parse_at_offset("\n".join(lines[start:stop]), start, budget), stop, failure
        except _PARSE_ERRORS as error:
            failure = error
            stop = min(_get_error_line(error, start), stop) - 1
            while stop > start and not _is_statement_start(lines, stop):
                stop -= 1
            stop = max(stop, start)


def _is_statement_start(lines: list[str], index: int) -> bool:
    return bool(re.match(_STARTS_STATEMENT, lines[index])) and not _is_continued(lines[index - 1])


def _is_continued(line: str) -> bool:
    return line.startswith("@") or (line.endswith("\\") and "#" not in line)


def _find_statement_end(lines: list[str], start: int, error_line: int) -> int:
    for index in range(start + 1, len(lines)):
        if _is_continued(lines[index - 1]):
            continue
        start_pattern = _STARTS_STATEMENT if index >= error_line else _STARTS_DEFINITION
        # An indented line after a shell command is not part of that command.
        if re.match(start_pattern, lines[index]) or re.match(_IPYTHON_SYNTAX, lines[start]):
            return index
    return len(lines)


def _parse_at_offset(source: str, skipped_lines: int, budget: AnalysisBudget) -> list[ast.stmt]:
    budget.spend_units(len(source) + 100)
    return ast.parse("\n" * skipped_lines + source).body


def _get_error_line(error: BaseException, start: int) -> int:
    return getattr(error, "lineno", None) or start + 1
