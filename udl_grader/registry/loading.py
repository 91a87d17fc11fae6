"""Imports plugins. The error of one that fails is recorded, and does not stop the others."""

import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from functools import partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy
import pluggy

import udl_grader
from udl_grader.discovery import EntryPoint
from udl_grader.errors import UsageError, suggest_closest
from udl_grader.log import log_exception


class Plugin(NamedTuple):
    """A plugin's module, or the reason why it could not be imported."""

    name: str
    module: object = None
    import_error: str = ""
    """Why it could not be imported, or an empty string."""
    is_required: bool = False
    """Whether the user named it, so that the run cannot be complete without it."""


def load_plugins(entries: Sequence[EntryPoint], required_names: Sequence[str]) -> Iterator[Plugin]:
    """Yield the installed plugins, and then the files among `required_names`.

    Any other name in `required_names` must be that of an installed plugin.
    """
    for entry in entries:
        yield _import_plugin(entry.name, entry.load)._replace(
            is_required=entry.name in required_names
        )
    for name in dict.fromkeys(required_names):
        if name.lower().endswith(".py"):
            if not Path(name).is_file():
                raise UsageError(f"There is no plugin file {name}.")
            yield _import_plugin(Path(name).name, partial(_import_file, Path(name)))._replace(
                is_required=True
            )
        elif name not in (installed_names := [entry.name for entry in entries]):
            suggestion = suggest_closest(name, installed_names)
            yield Plugin(
                name, None, f"it is not installed, and is not a .py file.{suggestion}", True
            )


def format_exception(error: BaseException) -> str:
    """Return the type and text of `error`, and its last line in a plugin's code."""
    frames = traceback.extract_tb(error.__traceback__)
    libraries = [Path(module.__file__ or "").parent for module in (udl_grader, numpy, pluggy)]
    plugin_frames = [
        frame
        for frame in frames
        if not frame.filename.startswith("<frozen")
        and not any(map(Path(frame.filename).is_relative_to, libraries))
    ]
    location = (
        f" ({Path(plugin_frames[-1].filename).name}, line {plugin_frames[-1].lineno})"
        if plugin_frames
        else ""
    )
    return f"{type(error).__name__}: {error}{location}."


def _import_plugin(name: str, importer: Callable[[], object]) -> Plugin:
    try:
        with redirect_stdout(sys.stderr):
            return Plugin(name, importer())
    except (Exception, SystemExit) as error:
        log_exception(f"Importing the plugin {name} failed.")
        return Plugin(name, None, f"importing it raised {format_exception(error)}")


def _import_file(path: Path) -> ModuleType:
    """Run the file `path` as a module, without changing `sys.path` or writing bytecode."""
    name, file = f"udl_plugin_{path.stem}", str(path.resolve())
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, file), origin=file))
    module.__file__ = file
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), file, "exec"), vars(module))
    return module
