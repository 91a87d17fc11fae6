"""Finds the installed plugins by their entry points.

`importlib.metadata` is not used: it would also search the current directory, which may be a
student's, and importing it would add a tenth to the time of a run.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import NamedTuple

GROUP = "udl_grade"


class EntryPoint(NamedTuple):
    """An entry point in the group `udl_grade`."""

    name: str
    target: str
    """The module's name, and after a colon an optional attribute of it."""
    packages: frozenset[str]
    """The top-level names of all packages and modules that its distribution installs."""
    metadata_directory: str
    """The `.dist-info` directory of its distribution."""

    def load(self) -> object:
        """Import and return the object that `target` names."""
        module, _, attribute = self.target.partition(":")
        return getattr(import_module(module), attribute) if attribute else import_module(module)


def find_entry_points() -> list[EntryPoint]:
    """Return the entry points of all installed plugins, with the built-in ones first."""
    entries_by_target: dict[str, EntryPoint] = {}
    for metadata_directory in _find_metadata_directories():
        section = (
            _read_metadata_file(metadata_directory, "entry_points.txt")
            .partition(f"[{GROUP}]")[2]
            .partition("\n[")[0]
        )
        for name, target in re.findall(r"(?m)^(\S+?) *= *([\w.:]+)", section):
            packages = frozenset([*_list_packages(metadata_directory), re.split("[.:]", target)[0]])
            entries_by_target.setdefault(
                target, EntryPoint(name, target, packages, metadata_directory)
            )
    # Built-in plugins come first, so a repeated id is attributed to the other plugin.
    return sorted(
        entries_by_target.values(),
        key=lambda entry: ("udl_grader" not in entry.packages, entry[:2]),
    )


def get_private_packages(entries: Iterable[EntryPoint]) -> frozenset[str]:
    """Return the packages that student code must not read: those of plugins, except the engine."""
    return frozenset().union(*(entry.packages for entry in entries)) - {"udl_grader"}


def _find_metadata_directories() -> Iterator[str]:
    for directory in sys.path:
        if os.path.isdir(directory) and not os.path.samefile(directory, os.curdir):
            names = (name for name in os.listdir(directory) if name.endswith(".dist-info"))
            yield from (os.path.join(directory, name) for name in names)


def _list_packages(metadata_directory: str) -> Iterator[str]:
    record = _read_metadata_file(metadata_directory, "RECORD")
    yield from re.findall(r"(?m)^(?!__)(\w+)(?:/|\.py,)", record)
    yield from _read_metadata_file(metadata_directory, "top_level.txt").split()
    # An editable install records only a file that points to the project's directories.
    for pth_file in re.findall(r"(?m)^[^/,]+\.pth", record):
        for directory in filter(
            os.path.isdir,
            _read_metadata_file(os.path.dirname(metadata_directory), pth_file).splitlines(),
        ):
            names = os.listdir(directory)
            yield from (
                n for n in names if os.path.isfile(os.path.join(directory, n, "__init__.py"))
            )


def _read_metadata_file(directory: str, name: str) -> str:
    try:
        with open(os.path.join(directory, name), "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""
