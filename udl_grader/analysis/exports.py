"""Reads the Python that nbconvert, Colab and marimo write for a notebook."""

import ast
import copy
import re
from collections.abc import Iterable, Iterator

# Colab comments out the whole of a cell that starts with %%.
_COMMENTED_CELL = r"(?m)^# %%(?:time|timeit|capture|prun)\b.*\n(?:#.*\n?)*|^# %run .*"
_MAGIC_CALL = r"get_ipython\(\)\.run_(cell|line)_magic(\(.*\))\s*"
_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "prun")
_WRITEFILE_CELL = r"\s*%%(?:writefile|file) +(-a +)?['\"]?(?:\./)?([\w. -]{1,60}?)['\"]? *\n"


def restore_magics(text: str) -> tuple[str, list[int], list[str]]:
    """Return the .py file `text` with the code of its exported magics restored.

    The other results are the line number in `text` of each returned line, or an empty list if they
    are the same, and the source of each cell that is not Python.
    """
    text = re.sub(_COMMENTED_CELL, lambda cell: re.sub("(?m)^# ?", "", cell[0]), text)
    if "_magic(" not in text:
        return text, [], []
    lines, line_numbers, other_cells = [], [], []
    for number, line in enumerate(text.split("\n"), 1):
        match _parse_magic_call(line):
            case "cell", (str(name), str(), str(body)) if name in _PYTHON_CELL_MAGICS:
                line = body
            case "cell", (str(name), str(options), str(body)):
                other_cells.append(f"%%{name} {options}\n{body}")
            case "line", ("time" | "run" as name, str(options)):
                line = f"%{name} {options}"
        lines.append(line)
        line_numbers += [number] * (line.count("\n") + 1)
    return "\n".join(lines), line_numbers, other_cells


def find_written_files(cell_sources: Iterable[str]) -> dict[str, str]:
    """Return the content of each file that a `%%writefile` cell writes, by name."""
    files: dict[str, str] = {}
    for source in cell_sources:
        if "%%" in source and (match := re.match(_WRITEFILE_CELL, source)):
            is_appended, name = match.groups()
            files[name] = (
                files.get(name, "") if is_appended else ""
            ) + f"{source[match.end() :]}\n"
    return {name: content for name, content in files.items() if name.strip(". ")}


def flatten_marimo_cells(nodes: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield `nodes`, with each marimo cell replaced by its statements."""
    for node in nodes:
        match node:
            case ast.With([ast.withitem(expression)]) if _get_app_member(expression) == "setup":
                yield from node.body
            case (
                ast.FunctionDef(decorator_list=[first, *others])
                | ast.AsyncFunctionDef(decorator_list=[first, *others])
                | ast.ClassDef(decorator_list=[first, *others])
            ) if member := _get_app_member(first):
                if member == "cell":
                    yield from (inner for inner in node.body if not isinstance(inner, ast.Return))
                else:
                    undecorated = copy.copy(node)
                    undecorated.decorator_list = others
                    yield undecorated
            case _:
                yield node


def _get_app_member(node: ast.expr) -> str | None:
    match node:
        case ast.Attribute(ast.Name("app"), name) | ast.Call(ast.Attribute(ast.Name("app"), name)):
            return name
    return None


def _parse_magic_call(line: str) -> tuple[str, object] | None:
    match = re.fullmatch(_MAGIC_CALL, line)
    try:
        return (match[1], ast.literal_eval(match[2])) if match else None
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
