"""Reads a long loop's length, written as a number, as the variable that holds it.

A case shortens such a loop by setting the variable. If the number stayed, a right answer would time
out, or fill only part of an array.
"""

import ast
import marshal
from collections.abc import Collection, Mapping, Sequence

from udl_grader.analysis.program import Program
from udl_grader.analysis.statement import Statement, copy_tree

_MIN_LOOP_LENGTH = 10_000
"""A smaller number could equal a variable by coincidence, and its loop is fast anyway."""


def find_loop_lengths(
    program: Program, statements: Sequence[Statement], inputs: Collection[str], index: int
) -> dict[float, str]:
    """Return the `inputs` that `statements` loop over, keyed by their values in the file."""

    def get_value(node: ast.AST) -> float:
        if isinstance(node, ast.Name):
            match [s.node for s in program.get_assignments(node.id) if s.index < index]:
                case [*_, ast.Assign(_, assigned)]:
                    return _evaluate_number(assigned)
        return _evaluate_number(node)

    names = {
        size: name for name in inputs if (size := get_value(ast.Name(name))) >= _MIN_LOOP_LENGTH
    }
    lengths = set()
    for statement in statements if names else ():
        for node in ast.walk(statement.node):
            match node:
                case ast.Call(ast.Name("range"), [end] | [ast.Constant(0), end]):
                    lengths.add(get_value(end))
    return {size: name for size, name in names.items() if size in lengths}


def marshal_with_variables(statement: Statement, names: Mapping[float, str]) -> bytes:
    """Return the marshaled code of `statement`, with each number in `names` replaced."""
    if not (names and any(_evaluate_number(node) in names for node in ast.walk(statement.node))):
        return statement.marshaled_code

    class NumberReplacer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if name := names.get(_evaluate_number(node)):
                return ast.copy_location(ast.Name(name, ast.Load()), node)
            return self.generic_visit(node)

    try:
        node = copy_tree(statement.node)
        NumberReplacer().visit(node)
    except RecursionError:
        return statement.marshaled_code
    return marshal.dumps(statement.compile_variant(node))


def _evaluate_number(node: ast.AST) -> float:
    """Return the value of code such as `1000`, `int(1e3)` or `10**3`, and otherwise 0."""
    match node:
        case ast.Constant(int(n) | float(n)) | ast.Call(ast.Name("int"), [ast.Constant(float(n))]):
            return n
        case ast.BinOp(ast.Constant(10), ast.Pow(), ast.Constant(int(power))) if power < 20:
            return 10.0**power
    return 0
