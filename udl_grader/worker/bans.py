"""Keeps an answer from the modules and functions that its task bans.

Only the student's view of a module changes, so libraries can still use what is banned.
"""

import builtins
import importlib
import importlib.util
import sys
from collections.abc import Iterable
from types import ModuleType
from typing import Any, NoReturn

from udl_grader.protocol.banned_names import qualify_name

_NUMPY_SYNONYMS = ({"max", "amax"}, {"min", "amin"}, {"round", "around"})
_NUMPY_NAMESPACES = ("numpy", "numpy.ma", "numpy.linalg", "numpy.lib.scimath")
"""NumPy repeats some functions under these names and in these modules, as distinct objects."""


class BannedNameError(ImportError):
    """The answer used a banned name, which is the message."""


class _BannedObject:
    """Raises only when it is called, since `from numpy import *` fetches every name."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *args: Any, **keywords: Any) -> NoReturn:
        raise BannedNameError(self._name)

    def __getattr__(self, name: str) -> "_BannedObject":
        if name.startswith("__"):
            raise AttributeError(name)
        return self


class BanFilter:
    """Gives student code its built-ins and modules without the banned objects.

    An object is banned by its identity, so every other name for it is banned too.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._bans = {path: name for name in names for path in _list_equivalent_paths(name)}
        """The name to report, for the full path of each banned object."""
        self._views: dict[ModuleType, ModuleType] = {}
        self.builtins: dict[str, Any] = vars(builtins)
        """The `__builtins__` of student code."""
        if self._bans:
            self.builtins = vars(builtins) | {"__import__": self._import}
            for path, name in self._bans.items():
                module_name, _, attribute = path.rpartition(".")
                if module_name == "builtins":
                    self.builtins[attribute] = _BannedObject(name)

    def filter_module(self, module: ModuleType) -> Any:
        """Return what student code gets in place of `module`."""
        if not self._bans:
            return module
        if ban := self._find_ban(module.__name__):
            return _BannedObject(ban)
        if module not in self._views:
            self._views[module] = self._create_view(module)
        return self._views[module]

    def _find_ban(self, path: str) -> str | None:
        """Return the ban that covers the dotted `path` or a module above it."""
        while path and path not in self._bans:
            path = path.rpartition(".")[0]
        return self._bans.get(path)

    def _get_attribute(self, module: ModuleType, name: str) -> Any:
        if ban := self._bans.get(f"{module.__name__}.{name}"):
            return _BannedObject(ban)
        if name == "__all__" and not hasattr(module, name):
            return [public for public in vars(module) if not public.startswith("_")]
        value = getattr(module, name)
        if not (callable(value) or isinstance(value, ModuleType)):
            return value
        if value is importlib.import_module:
            return self._import_module
        if value is builtins.__import__ or value is importlib.__import__:
            return self._import
        for path, ban in self._bans.items():
            if value is _get_loaded_object(path):
                return _BannedObject(ban)
        return self.filter_module(value) if isinstance(value, ModuleType) else value

    def _create_view(self, module: ModuleType) -> ModuleType:
        get_attribute = self._get_attribute
        is_library = getattr(vars(module).get("__spec__"), "origin", None) is not None

        class ModuleView(ModuleType):
            def __getattr__(self, name: str) -> Any:
                value = get_attribute(module, name)
                if is_library and (callable(value) or isinstance(value, ModuleType)):
                    vars(self)[name] = value  # later lookups are as fast as on the module
                return value

            def __setattr__(self, name: str, value: object) -> None:
                vars(self).pop(name, None)
                setattr(module, name, value)

            def __dir__(self) -> list[str]:
                return dir(module)

        view = ModuleView(module.__name__, module.__doc__)
        vars(view).update(__spec__=vars(module).get("__spec__"))
        return view

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if type(fromlist) is list and not fromlist and globals is not None and globals is locals:
            # A C function of a library is importing. It takes the module from `sys.modules`.
            __import__(name)
            return None
        if ban := self._find_ban(name):
            raise BannedNameError(ban)
        allowed = [child for child in fromlist or () if f"{name}.{child}" not in self._bans]
        module = __import__(name, globals, locals, (allowed or ["__name__"]) if fromlist else ())
        return self.filter_module(module) if isinstance(module, ModuleType) else module

    def _import_module(self, name: str, package: str | None = None) -> Any:
        return self._import(importlib.util.resolve_name(name, package), fromlist=["__name__"])


def _list_equivalent_paths(name: str) -> list[str]:
    """Return the full path of `name`, and those of NumPy's other versions of it."""
    path = qualify_name(name)
    module_name, _, attribute = path.rpartition(".")
    if module_name != "numpy" or not callable(_get_loaded_object(path)):
        return [path]
    synonyms = next((group for group in _NUMPY_SYNONYMS if attribute in group), {attribute})
    return [f"{namespace}.{synonym}" for namespace in _NUMPY_NAMESPACES for synonym in synonyms]


def _get_loaded_object(path: str) -> object:
    """Return the object at the dotted `path` without importing anything, or None."""
    module_name, _, attribute = path.rpartition(".")
    return sys.modules.get(path) or getattr(sys.modules.get(module_name), "__dict__", {}).get(
        attribute
    )
