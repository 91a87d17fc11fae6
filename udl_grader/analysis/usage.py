"""Finds which global names a statement reads and modifies, without running it."""

import ast
from collections.abc import Iterable, Iterator

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_MUTATING_FUNCTIONS = {"at", "copyto", "fill_diagonal", "place", "put", "putmask", "shuffle"}
_VIEW_METHODS = {"ravel", "reshape", "squeeze", "transpose", "view", "items", "values"}


class NameUsage:
    """The global names that some statements read, assign and modify."""

    def __init__(self, nodes: Iterable[ast.AST]) -> None:
        self.reads: set[str] = set()
        """Names read while the statements run, before the statements assign them."""
        self.deferred_reads: set[str] = set()
        """Names read by the functions that the statements define, when those are called."""
        self.assigns: set[str] = set()
        self.mutates: set[str] = set()
        """Names whose values are modified in place."""
        self.deferred_mutations: set[str] = set()
        """Names that the functions which the statements define modify or assign."""
        self.mutates_arguments = False
        """Whether one of those functions modifies an argument in place."""
        self.calls: list[tuple[str, set[str]]] = []
        """Each function called by name, with the variables that are passed to it."""
        self.aliases: list[tuple[str, set[str]]] = []
        """Each variable that may share memory with others, with those others."""
        self.imports: set[str] = set()
        self.sets_attribute = False
        self._declared_global: set[str] = set()
        self._visit_nodes(nodes, set())

    def _visit_nodes(self, nodes: Iterable[ast.AST | None], assigned: set[str]) -> None:
        for node in nodes:
            if type(node) is ast.Name:
                if type(node.ctx) is ast.Store:
                    self._record_assignment(node.id, assigned)
                elif node.id not in assigned:
                    self.reads.add(node.id)
            elif type(node) is ast.BinOp:  # the most common node, and long sums nest deeply
                self._visit_nodes((node.left, node.right), assigned)
            elif node and type(node) is not ast.Constant:
                self._visit_node(node, assigned)

    def _record_assignment(self, name: str, assigned: set[str]) -> None:
        assigned.add(name)
        self.assigns.add(name)

    def _visit_node(self, node: ast.AST, assigned: set[str]) -> None:
        if isinstance(node, ast.Assign):
            self._visit_nodes([node.value, *node.targets], assigned)
            self._record_aliases(node.targets, node.value)
        elif isinstance(node, ast.AugAssign):
            self.mutates |= _get_root_names(node.target)
            self.reads |= _get_root_names(node.target) - assigned
            self._visit_nodes([node.value, node.target], assigned)
        elif isinstance(node, ast.AnnAssign):
            self._visit_nodes([node.value, node.target] if node.value else [], assigned)
        elif isinstance(node, _Function):
            self._visit_function(node, assigned)
        elif isinstance(node, _Comprehension):
            inner, outer_assigns = set(assigned), set(self.assigns)
            for loop in node.generators:
                self._visit_nodes([loop.iter, loop.target, *loop.ifs], inner)
            parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            self._visit_nodes(parts, inner)
            self.assigns = outer_assigns
        elif isinstance(node, ast.For):
            self._visit_nodes([node.iter], assigned)
            self._visit_nodes([node.target, *node.body], set(assigned))
            self._visit_nodes(node.orelse, set(assigned))
            self._record_aliases([node.target], node.iter)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            self.imports.update(get_imported_modules(node))
            for name in find_bound_names(node):
                self._record_assignment(name, assigned)
        elif isinstance(node, ast.Global):
            self._declared_global.update(node.names)
        else:
            self._record_effects(node)
            for field, value in ast.iter_fields(node):
                if type(value) is list:
                    # A block may be skipped, so what it assigns is not certain after it.
                    scope = set(assigned) if field in _BLOCKS else assigned
                    self._visit_nodes([v for v in value if isinstance(v, ast.AST)], scope)
                elif isinstance(value, ast.AST) and field != "ctx":
                    self._visit_nodes([value], assigned)
            if isinstance(node, ast.ClassDef):
                self._record_assignment(node.name, assigned)

    def _visit_function(self, node: _Function, assigned: set[str]) -> None:
        self._visit_nodes([*node.args.defaults, *node.args.kw_defaults], assigned)
        inner = NameUsage([node.body] if isinstance(node, ast.Lambda) else node.body)
        parameter_names = set(get_parameter_names(node))
        local_names = (parameter_names | inner.assigns) - inner._declared_global
        mutated = inner.mutates | inner.deferred_mutations | inner.assigns & inner._declared_global
        for alias, originals in reversed(inner.aliases):
            mutated |= originals if alias in mutated else set()
        self.deferred_reads |= (inner.reads | inner.deferred_reads) - local_names
        self.deferred_mutations |= mutated - local_names
        self.mutates_arguments |= bool(mutated & parameter_names)
        self.imports |= inner.imports
        self.sets_attribute |= inner.sets_attribute
        if not isinstance(node, ast.Lambda):
            self._visit_nodes(node.decorator_list, assigned)
            self._record_assignment(node.name, assigned)

    def _record_effects(self, node: ast.AST) -> None:
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                self.mutates |= _get_root_names(node)
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                self.mutates |= _get_root_names(node)
                self.sets_attribute = True
            case ast.Expr(ast.Call(ast.Attribute(owner, method), args)):
                self.mutates |= _get_root_names(owner)
                if args and (method in _MUTATING_FUNCTIONS or method.endswith("_")):
                    self.mutates |= _get_root_names(args[0])
            case ast.Call(ast.Name(function), args, keywords):
                arguments = [*args, *(keyword.value for keyword in keywords)]
                self.calls.append((function, set().union(*map(_get_root_names, arguments))))
            case ast.keyword("out", value):
                self.mutates |= _get_root_names(value)

    def _record_aliases(self, targets: list[ast.expr], value: ast.expr) -> None:
        if originals := _get_root_names(value):
            self.aliases += [(name, originals) for t in targets for name in _find_target_names(t)]


def _get_root_names(node: ast.AST) -> set[str]:
    """Return the variables whose memory the expression `node` may refer to."""
    match node:
        case ast.Name(name):
            return {name}
        case ast.Attribute(value) | ast.Subscript(value) | ast.Starred(value):
            return _get_root_names(value)
        case ast.Tuple(parts) | ast.List(parts) | ast.Call(ast.Name("zip" | "enumerate"), parts):
            return set().union(*map(_get_root_names, parts))
        case ast.Call(ast.Attribute(value, method)) if method in _VIEW_METHODS:
            return _get_root_names(value)
    return set()


def get_parameter_names(function: _Function) -> list[str]:
    """Return the names of all parameters of `function`, in order."""
    signature = function.args
    return [
        p.arg
        for p in (
            *signature.posonlyargs,
            *signature.args,
            signature.vararg,
            *signature.kwonlyargs,
            signature.kwarg,
        )
        if p
    ]


def get_imported_modules(node: ast.Import | ast.ImportFrom) -> list[str]:
    """Return the dotted names that `node` imports. `from a import b` gives `a.b`."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return [f"{node.module}.{alias.name}".removesuffix(".*") for alias in node.names]


def find_bound_names(statement: ast.AST) -> Iterator[str]:
    """Yield the globals that `statement` may assign. It is fast, since it skips expressions."""
    nodes = [statement]
    for node in nodes:
        match node:
            case ast.Assign(targets):
                for target in targets:
                    yield from _find_target_names(target)
            case ast.Expr() | ast.AnnAssign(value=None):
                pass
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Import(names) | ast.ImportFrom(_, names):
                yield from (alias.asname or alias.name.partition(".")[0] for alias in names)
            case _:
                yield from _find_target_names(getattr(node, "target", None))
                for item in getattr(node, "items", ()):
                    yield from _find_target_names(item.optional_vars)
                nodes += [child for block in _BLOCKS for child in getattr(node, block, ())]


def find_inline_bindings(statement: ast.stmt) -> Iterator[str]:
    """Yield the names that `:=` and the patterns of `match` assign in `statement`."""
    for node in ast.walk(statement):
        match node:
            case (
                ast.NamedExpr(ast.Name(name))
                | ast.MatchAs(name=str(name))
                | ast.MatchStar(str(name))
                | ast.MatchMapping(rest=str(name))
            ):
                yield name


def _find_target_names(target: ast.AST | None) -> Iterator[str]:
    match target:
        case ast.Name(name):
            yield name
        case ast.Starred(value):
            yield from _find_target_names(value)
        case ast.Tuple(parts) | ast.List(parts):
            for part in parts:
                yield from _find_target_names(part)
