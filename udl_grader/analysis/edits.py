"""Small edits to a syntax tree: the errors that people make, and so the edits that fix them."""

import ast
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

Change = tuple[str, ast.AST]
_Node = TypeVar("_Node", bound=ast.AST)

_MAX_LOOP_ITERATIONS = 20_000
_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.Pow: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
}
_RARER_OPERATORS: dict[type, list[type]] = {
    ast.Mult: [ast.Add, ast.MatMult, ast.Pow],
    ast.Add: [ast.Mult],
    ast.BitXor: [ast.Pow],
    ast.Div: [ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
}
_COMPARISONS: dict[type, list[type]] = {
    ast.Lt: [ast.Gt, ast.LtE],
    ast.LtE: [ast.GtE, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.Gt: [ast.Lt, ast.GtE],
    ast.GtE: [ast.LtE, ast.Gt],
    ast.NotEq: [ast.Eq],
}
_FUNCTION_PAIRS = (
    "sum:mean max:min argmax:argmin maximum:minimum floor:ceil sin:cos exp:log std:var"
)
_COUNTERPARTS = {
    a: b for pair in _FUNCTION_PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])
}
_REDUCTIONS = ("sum", "mean", "max", "min", "argmax", "std", "var", "norm")


class Edit(NamedTuple):
    """The replacement of the node `old`, in the `field` of `parent`, by the node `new`."""

    kind: str
    """What it changes.

    One of operator, comparison, number, index, axis, sign, transpose, function, order, name,
    statement, brackets and extra.
    """
    old: Any
    new: Any
    statement: ast.stmt
    """The innermost statement that contains `old`."""
    parent: ast.AST
    field: str

    @contextmanager
    def apply_temporarily(self) -> Iterator[None]:
        """Apply the edit within a `with` block. Editing in place is much faster than copying."""
        ast.fix_missing_locations(ast.copy_location(self.new, self.old))
        before = getattr(self.parent, self.field)
        is_list = isinstance(before, list)
        after = [self.new if node is self.old else node for node in before] if is_list else self.new
        setattr(self.parent, self.field, after)
        try:
            yield
        finally:
            setattr(self.parent, self.field, before)


class _EditSite(NamedTuple):
    node: ast.AST
    statement: ast.stmt
    parent: ast.AST
    field: str
    role: str
    """What a number at this site would be: "index", "axis" or "number"."""

    def create_edit(self, kind: str, new: ast.AST) -> Edit:
        """Return the edit that replaces this site's node with `new`."""
        return Edit(kind, self.node, new, self.statement, self.parent, self.field)


def generate_token_edits(tree: ast.stmt) -> Iterator[Edit]:
    """Yield edits of operators, constants, axes, indices and functions."""
    return (
        site.create_edit(*change)
        for site in _find_sites(tree)
        for change in _generate_token_changes(site)
    )


def generate_bracket_edits(tree: ast.stmt) -> Iterator[Edit]:
    """Yield edits that move one pair of brackets."""
    for site in _find_sites(tree):
        match site.node:
            case ast.BinOp(ast.BinOp(a, first, b), second, c) if not _is_associative(first, second):
                yield site.create_edit("brackets", ast.BinOp(a, first, ast.BinOp(b, second, c)))
        match site.node:
            case ast.BinOp(a, first, ast.BinOp(b, second, c)) if not _is_associative(first, second):
                yield site.create_edit("brackets", ast.BinOp(ast.BinOp(a, first, b), second, c))


def _is_associative(first: ast.operator, second: ast.operator) -> bool:
    """Return whether brackets make no difference to `a first b second c`."""
    associative_operators = {
        ast.Add: (ast.Add, ast.Sub),
        ast.Mult: (ast.Mult, ast.Div),
        ast.MatMult: (ast.MatMult,),
    }
    return isinstance(second, associative_operators.get(type(first), ()))


def generate_removal_edits(tree: ast.stmt) -> Iterator[Edit]:
    """Yield edits that remove one term, one factor, or one call with a single argument."""
    for site in _find_sites(tree):
        match site.node:
            case ast.BinOp(left, op, right):
                yield site.create_edit("extra", _replace_fields(left))
                if isinstance(op, ast.Add | ast.Mult):
                    yield site.create_edit("extra", _replace_fields(right))
            case ast.Call(_, [argument], []) if not isinstance(argument, ast.Starred):
                yield site.create_edit("extra", _replace_fields(argument))


def generate_insertion_edits(tree: ast.stmt) -> Iterator[Edit]:
    """Yield edits that insert something that is missing, or try a less likely operator."""
    return (
        site.create_edit(*change)
        for site in _find_sites(tree)
        for change in _generate_insertion_changes(site)
    )


def generate_name_edits(
    tree: ast.stmt, names: Collection[str], replacements: Collection[str]
) -> Iterator[Edit]:
    """Yield edits that replace a read of one of `names` with each of `replacements`."""
    for site in _find_sites(tree):
        match site.node:
            case ast.Name(name, ast.Load()) if name in names and not _is_item_assignment_target(
                site
            ):
                new = (ast.Name(other, ast.Load()) for other in replacements if other != name)
                yield from (site.create_edit("name", node) for node in new)


def _is_item_assignment_target(site: _EditSite) -> bool:
    """Return whether `site` is `a` in `a[i] = ...`. Renaming it would only disable the line."""
    return site.field == "value" and isinstance(getattr(site.parent, "ctx", None), ast.Store)


def generate_deletion_edits(tree: ast.stmt) -> Iterator[Edit]:
    """Yield edits that delete one assignment, `return`, `break` or `continue`."""
    for site in _find_sites(tree):
        if isinstance(
            site.node, ast.Assign | ast.AugAssign | ast.Continue | ast.Break | ast.Return
        ):
            yield site.create_edit("statement", ast.Pass())


class LoopLimiter(ast.NodeTransformer):
    """Limits the iterations of each `while` loop, so that no edit can make it endless."""

    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        """Return `loop` with a counter that raises when it is exhausted."""
        self.generic_visit(loop)
        counter_name = f"_rounds_{loop.lineno}"
        start, count = ast.parse(
            f"{counter_name} = iter(range({_MAX_LOOP_ITERATIONS})); next({counter_name})"
        ).body
        for statement in start, count:
            vars(ast.increment_lineno(statement, loop.lineno - 1))["is_limit"] = True
        loop.body.insert(0, count)
        return [start, loop]


def _find_sites(node: Any, statement: Any = None, role: str = "number") -> Iterator[_EditSite]:
    statement = node if isinstance(node, ast.stmt) else statement
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "decorator_list") or isinstance(value, ast.arguments):
            continue
        child_role = (
            "index" if field == "slice" else "axis" if getattr(node, "arg", "") == "axis" else role
        )
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not (
                _is_irrelevant(child) or _is_inferred_dimension(node, child)
            ):
                enclosing = child if isinstance(child, ast.stmt) else statement
                yield _EditSite(child, enclosing, node, field, child_role)
                yield from _find_sites(child, statement, child_role)


def _is_irrelevant(node: ast.AST) -> bool:
    """Return whether editing `node` cannot change a result."""
    match node:
        case ast.Expr(ast.Call(ast.Name("print"))) | ast.Raise() | ast.Assert() | ast.JoinedStr():
            return True
    return isinstance(node, ast.expr_context | ast.operator | ast.cmpop) or hasattr(
        node, "is_limit"
    )


def _is_inferred_dimension(parent: ast.AST, node: ast.AST) -> bool:
    return isinstance(node, ast.UnaryOp) and _is_call_of(parent, "reshape")


def _generate_token_changes(site: _EditSite) -> Iterator[Change]:
    match site.node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in _OPERATORS:
            yield "operator", _replace_fields(site.node, op=_OPERATORS[type(op)]())
        case ast.Compare(ops=[op]):
            for other in _COMPARISONS.get(type(op), ()):
                yield "comparison", _replace_fields(site.node, ops=[other()])
        case ast.BoolOp(op):
            yield (
                "operator",
                _replace_fields(site.node, op=ast.Or() if isinstance(op, ast.And) else ast.And()),
            )
        case ast.UnaryOp(ast.USub(), operand):
            yield "sign" if site.role == "number" else site.role, _replace_fields(operand)
        case ast.Constant(int(value) | float(value)) if not isinstance(value, bool):
            for step in (1, -1) if isinstance(value, int) else (1,):
                yield site.role, ast.Constant(value + step)
        case ast.Attribute(value, "T", ast.Load()):
            yield "transpose", _replace_fields(value)
        case ast.Call(ast.Attribute(attr=name) as function) if name in _COUNTERPARTS:
            yield (
                "function",
                _replace_fields(
                    site.node, func=_replace_fields(function, attr=_COUNTERPARTS[name])
                ),
            )
        case ast.Call(ast.Attribute(attr="sqrt" | "abs") | ast.Name("abs"), [argument]):
            yield "function", _replace_fields(argument)


def _generate_insertion_changes(site: _EditSite) -> Iterator[Change]:
    node = site.node
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            for other in _RARER_OPERATORS.get(type(op), ()):
                yield "operator", _replace_fields(node, op=other())
        case ast.Call(ast.Attribute(attr=name), _, keywords) if name in _REDUCTIONS:
            keyword_names = {keyword.arg for keyword in keywords}
            added = (
                [{"keepdims": 1}]
                if "axis" in keyword_names
                else [{"axis": n, "keepdims": 1} for n in (0, 1)]
            )
            for extra in added:
                new_keywords = [
                    ast.keyword(k, ast.Constant(v))
                    for k, v in extra.items()
                    if k not in keyword_names
                ]
                yield "axis", _replace_fields(node, keywords=[*keywords, *new_keywords])
        case ast.Call(args=[left, right]) if not _is_call_of(node, "range"):
            yield "order", _replace_fields(node, args=[right, left])
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub | ast.Div | ast.MatMult):
        yield "order", _replace_fields(node, left=node.right, right=node.left)
    if not isinstance(node, ast.expr) or isinstance(getattr(node, "ctx", None), ast.Store):
        return
    is_range_bound = site.field == "args" and _is_call_of(site.parent, "range")
    if is_range_bound or (site.role == "index" and isinstance(node, ast.Name)):
        for step in ast.Add(), ast.Sub():
            yield "index", ast.BinOp(_replace_fields(node), step, ast.Constant(1))
    elif _is_matrix_factor(site):
        yield "transpose", ast.Attribute(_replace_fields(node), "T", ast.Load())
    elif not (
        isinstance(node, ast.Tuple | ast.List | ast.Starred) or _is_call_of(node, "normal", "randn")
    ) and (site.field == "args" or (site.field == "value" and isinstance(site.parent, ast.stmt))):
        yield "sign", ast.UnaryOp(ast.USub(), _replace_fields(node))


def _is_matrix_factor(site: _EditSite) -> bool:
    is_product = isinstance(getattr(site.parent, "op", None), ast.MatMult)
    return is_product or (site.field == "args" and _is_call_of(site.parent, "matmul", "dot"))


def _is_call_of(node: ast.AST, *names: str) -> bool:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name in names
    return False


def _replace_fields(node: _Node, **fields: Any) -> _Node:
    changed = type(node)(**dict(ast.iter_fields(node)) | fields)
    return ast.copy_location(changed, node)
