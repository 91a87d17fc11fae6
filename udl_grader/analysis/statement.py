"""One top-level statement: the unit that is either run or skipped."""

import __future__

import ast
import marshal
import re
import warnings
import zlib
from collections.abc import Iterator
from functools import cached_property
from types import CodeType
from typing import Any

from udl_grader.analysis.document import Cell, strip_layout
from udl_grader.analysis.hashing import hash_statement
from udl_grader.analysis.parsing import SyntaxErrorNode, create_error_node
from udl_grader.analysis.usage import NameUsage, find_bound_names, find_inline_bindings
from udl_grader.protocol.packages import STATELESS_PACKAGES

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_OUTPUT_STATEMENT = r"\s*(print|display|plt|fig|ax)\b"
_FUNCTION_VALUES = (ast.Lambda, ast.Call, ast.Name, ast.Attribute)
_PROCESS_STATE_NAME = re.compile(
    r"__|_core|_[a-z]*(sys|os|inst)|set.|save|ctypes|(f|gi|tb)_(back|frame|globals|builtins)|"
    r"(exec|eval|open|vars|globals|getattr|delattr|help|breakpoint|exit|quit|sys|os|"
    r"lib|core|testing|f2py|load|dump|tofile|memmap|typecodes|sctypeDict)$"
)


class Statement:
    """A top-level statement at one index of one document.

    The results of analyzing it are stored on its node, so every copy of its cell shares them.
    """

    __slots__ = ("__dict__", "cell", "index")

    def __init__(self, node: ast.stmt, cell: Cell, text: str, index: int) -> None:
        self.cell, self.index = cell, index
        self.__dict__ = vars(node).setdefault("analysis", {})
        if not self.__dict__:
            self._analyze_node(node, text)

    def _analyze_node(self, node: ast.stmt, text: str) -> None:
        self.node = node
        self.text = text
        """The source lines of the statement."""
        self.assigns = frozenset(
            node.names if isinstance(node, SyntaxErrorNode) else find_bound_names(node)
        )
        self.is_import = isinstance(node, ast.Import | ast.ImportFrom)
        self.is_definition = isinstance(node, (*_DEFINITIONS, SyntaxErrorNode))
        if not self.is_definition and (":=" in text or "case " in text):
            self.assigns = self.assigns.union(find_inline_bindings(node))

    @property
    def overwrites(self) -> bool:
        """Whether the earlier values of the names that it assigns no longer matter."""
        match self.node:
            case SyntaxErrorNode(overwrites=replaces):
                return replaces
            case ast.Import([ast.alias(name, None)]):
                return "." not in name
        return self.is_definition or isinstance(self.node, ast.Assign | ast.AnnAssign)

    @property
    def calls_print(self) -> bool:
        """Whether it calls `print` when it runs."""
        return not self.is_definition and "print" in self.text and "print" in self.usage.reads

    @property
    def is_output(self) -> bool:
        """Whether it only prints or plots."""
        is_expression = isinstance(self.node, ast.Expr) and not self.assigns
        return is_expression and bool(re.match(_OUTPUT_STATEMENT, self.text))

    @property
    def sets_seed(self) -> bool:
        """Whether it seeds a global random generator."""
        match self.node:
            case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
                return name in ("seed", "manual_seed")
        return False

    @property
    def written_names(self) -> set[str]:
        """The names that it assigns or modifies in place."""
        return self.usage.mutates | self.assigns

    @property
    def assigns_function(self) -> bool:
        """Whether the value that it assigns is plainly a function."""
        match self.node:
            case ast.Assign(value=ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
                return name in ("partial", "vectorize")
        return isinstance(getattr(self.node, "value", None), ast.Lambda)

    @property
    def may_unpack_functions(self) -> bool:
        """Whether it assigns several names from a tuple whose items could be functions."""
        match self.node:
            case ast.Assign([ast.Tuple()], ast.Tuple(values)):
                return all(isinstance(value, _FUNCTION_VALUES) for value in values)
        return False

    def may_redefine_function(self, function: str) -> bool:
        """Return whether the value that it assigns to the name `function` could be a function."""
        if self.assigns != {function} or isinstance(self.node, ast.For | ast.With):
            return False
        return all(called != function for called, _ in self.usage.calls)

    @cached_property
    def usage(self) -> NameUsage:
        """The names that it reads and modifies."""
        try:
            return NameUsage([self.node])
        except RecursionError as error:
            self.node = create_error_node(error, self.node.lineno, self.text)
            return NameUsage([])

    @cached_property
    def content_hash(self) -> int:
        """A hash that is the same for the statement in the handout, unless it was changed."""
        if isinstance(self.node, SyntaxErrorNode):
            return zlib.crc32(strip_layout(self.node.source).encode(errors="replace"))
        return hash_statement(self.node)

    @cached_property
    def code(self) -> CodeType:
        """Its code object."""
        return self.compile_variant(self.node)

    def compile_variant(self, node: ast.stmt) -> CodeType:
        """Compile `node`, a version of this statement. Invalid code raises its error when run."""
        try:
            return self._compile_node(node)
        except (SyntaxError, RecursionError) as error:  # such as `return` outside a function
            line = getattr(error, "lineno", None) or node.lineno
            return self._compile_node(create_error_node(error, line, self.text))

    @cached_property
    def marshaled_code(self) -> bytes:
        """Its code object, serialized for a worker."""
        return marshal.dumps(self.code)

    @cached_property
    def is_side_effect_free(self) -> bool:
        """Whether it certainly leaves nothing in the process that could affect another answer."""
        packages = {module.partition(".")[0] for module in self.usage.imports}
        if self.usage.sets_attribute or not packages <= STATELESS_PACKAGES:
            return False
        names = (name for code in _walk_code_objects(self.code) for name in code.co_names)
        return not any(map(_PROCESS_STATE_NAME.match, names))

    @cached_property
    def string_constants(self) -> list[str]:
        """All string constants in its code."""
        return [
            c
            for code in _walk_code_objects(self.code)
            for c in code.co_consts
            if isinstance(c, str)
        ]

    def _compile_node(self, node: ast.stmt) -> CodeType:
        # Annotations stay unevaluated, so a type that the answer never uses need not exist.
        flags = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code: CodeType = compile(ast.Module([node], []), self.cell.key, "exec", flags, True, 0)
        return code


def _walk_code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk_code_objects(constant)


def copy_tree(node: Any) -> Any:
    """Return a copy of `node` without its cached analysis, which `copy.deepcopy` would include."""
    if isinstance(node, list):
        return list(map(copy_tree, node))
    if not isinstance(node, ast.AST):
        return node
    fields = {name: copy_tree(value) for name, value in ast.iter_fields(node)}
    return ast.copy_location(type(node)(**fields), node)
