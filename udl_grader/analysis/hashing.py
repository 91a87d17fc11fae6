"""Hashes of lines and statements that do not depend on layout or on the version of Python."""

import ast
import itertools
import string
import zlib
from collections.abc import Iterator
from functools import lru_cache

from udl_grader.analysis import limits

_MIN_LINE_LENGTH = 8
_MAX_HASHED_LENGTH = 200_000
"""Only this much of a cell is hashed. A longer one is data, such as an embedded image."""
_LAYOUT_BYTES = f"{string.punctuation} \t\r\f".encode()
_OUTPUT_FUNCTIONS = ("print", "display")


def hash_lines(text: str) -> tuple[int, ...]:
    """Return a hash of each line and of each pair of consecutive lines, in order.

    Only letters and digits count, and a comment is a line of its own. Markdown therefore has the
    same hashes in a notebook as in the comments of its .py export.
    """
    if len(text) < limits.MAX_CACHED_CELL_LENGTH:
        return _hash_lines_cached(text)
    return _hash_lines(text[:_MAX_HASHED_LENGTH])


def _hash_lines(text: str) -> tuple[int, ...]:
    data = text.lower().replace("#", "\n").encode(errors="replace")
    compact_text = data.translate(None, _LAYOUT_BYTES)
    lines = [line for line in compact_text.split() if len(line) >= _MIN_LINE_LENGTH]
    hashes = list(map(zlib.crc32, lines))
    pair_hashes = map(zlib.crc32, lines[1:], hashes)
    return tuple(itertools.chain(hashes[:1], *zip(hashes[1:], pair_hashes, strict=True)))


_hash_lines_cached = lru_cache(limits.CACHED_CELL_COUNT)(_hash_lines)


def hash_statement(statement: ast.stmt) -> int:
    """Return a hash of what `statement` computes.

    Strings, annotations, the prints inside a block and the names of a function's local variables
    do not count, so a stub keeps its hash when it is only translated, formatted or traced.
    """
    nodes = list(_walk_significant_nodes(statement))
    local_names: dict[str, int] = {}
    for node in nodes if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ():
        match node:
            case ast.arg(name) | ast.Name(name, ast.Store()):
                local_names.setdefault(name, len(local_names))
    tokens: list[object] = []
    for node in nodes:
        match node:
            case ast.arg(name) | ast.Name(name):
                tokens.append(local_names.get(name, name))
            case ast.Attribute(attr=name) | ast.FunctionDef(name) | ast.ClassDef(name):
                tokens.append(name)
            case ast.Constant(int(number) | float(number)) if abs(number) < 1e300:
                tokens.append(float(number))
            case _:
                tokens.append(type(node).__name__)
    return zlib.crc32(ascii(tokens).encode())


def hash_inner_statements(definition: ast.stmt) -> Iterator[int]:
    """Yield a hash of each statement inside `definition`, which is specific to its name."""
    name_hash = zlib.crc32(getattr(definition, "name", "").encode())
    for node in _walk_significant_nodes(definition):
        if isinstance(node, ast.stmt) and (node is not definition or not name_hash):
            # A loop or a branch counts by its header.
            header = getattr(node, "iter", None) or getattr(node, "test", None)
            if header or not hasattr(node, "body"):
                yield hash_statement(ast.Expr(header) if header else node) ^ name_hash


def _walk_significant_nodes(statement: ast.stmt) -> Iterator[ast.AST]:
    pending: list[ast.AST] = [statement]
    while pending:
        yield (node := pending.pop())
        ignored = getattr(node, "annotation", None) or getattr(node, "returns", None)
        children = [c for c in ast.iter_child_nodes(node) if c is not ignored and _has_effect(c)]
        pending += reversed(children)


def _has_effect(node: ast.AST) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Constant(str()) | ast.JoinedStr():
            return False
        case ast.Expr(ast.Call(ast.Name(function))):
            return function not in _OUTPUT_FUNCTIONS
    return True
