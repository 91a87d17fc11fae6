"""Tests of the dependencies between packages and modules."""

import ast
import graphlib
import re
import subprocess
import sys

import pytest

import udl_grader
from support import ROOT

# Each layer may import only the layers before it.
LAYERS = [
    *("errors", "log", "files", "discovery", "tensors", "regions", "gradients", "protocol"),
    *("report", "model", "worker", "sandbox", "analysis", "submission", "checks", "diagnosis"),
    *("course", "registry", "grading", "authoring", "deployment", "batch", "ipython", "api"),
    *("cli", "__main__"),
]


def list_modules(directory):
    """Return the path of each module under `directory`, by its dotted name."""
    root = ROOT if directory == "udl_grader" else ROOT / directory
    return {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / directory).rglob("*.py")
    }


def list_imports(path):
    """Yield the module and the member of every import, including type-only and local ones."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)


def build_import_graph(directory):
    modules = list_modules(directory)
    return {
        name: {
            f"{module}.{member}" if f"{module}.{member}" in modules else module
            for module, member in list_imports(path)
            if module.startswith("udl_")
        }
        for name, path in modules.items()
    }


@pytest.mark.parametrize(
    ("directory", "allowed_pattern"),
    [
        ("udl_grader", r"udl_grader"),
        ("solutions", r"udl_solutions"),
        ("exercises", r"udl_grader$|udl_solutions|udl_exercises"),
        ("plugins", r"udl_grader$|udl_plugins"),
    ],
)
def test_imports_are_allowed_and_acyclic(directory, allowed_pattern):
    graph = build_import_graph(directory)
    imported = set().union(*graph.values())
    assert {name for name in imported if not re.match(allowed_pattern, name)} == set()
    graphlib.TopologicalSorter(graph).prepare()  # raises CycleError


def test_each_layer_imports_only_earlier_layers():
    graph = build_import_graph("udl_grader")
    del graph["udl_grader"]
    for module, imported in graph.items():
        allowed = LAYERS[: LAYERS.index(module.split(".")[1]) + 1]
        assert {name.split(".")[1] for name in imported - {"udl_grader"}} <= set(allowed), module


def test_the_type_stub_declares_exactly_the_public_names():
    declared = {member: module for module, member in list_imports(ROOT / "udl_grader/__init__.pyi")}
    assert sorted(declared) == udl_grader.__all__
    for name, module in declared.items():
        assert getattr(udl_grader, name) is getattr(sys.modules[module], name)


def test_the_fork_server_starts_before_numpy_is_imported():
    code = "import sys, udl_grader.cli, udl_grader.sandbox.process.backend; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
