"""Validates the names that an exercise or a course bans, so that every accepted ban is enforced."""

import builtins
import sys
from functools import cache, reduce
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from types import ModuleType

from udl_grader.errors import suggest_closest

_CHEAP_PACKAGES = ("builtins", "math", "numpy")
_KNOWN_PACKAGES = (
    *("numpy", "scipy", "sklearn", "torch", "jax", "tensorflow", "pandas", "sympy", "keras"),
)


def qualify_name(name: str) -> str:
    """Return the full path of a banned name: `builtins.sorted` for `sorted`."""
    return f"builtins.{name}" if name.partition(".")[0] in vars(builtins) else name


@cache
def find_ban_error(name: str, check_spelling: bool = False) -> str | None:
    """Return why `name` cannot be banned, or None if it can.

    A name in a large package is accepted without importing the package. So is a package that is
    not installed, since it may be installed where the answers are graded. `check_spelling` adds
    slower checks, for names in the standard library and for misspelled packages.
    """
    parts = qualify_name(name).split(".")
    if parts[0] == "np" or not all(part.isidentifier() for part in parts):
        return f"{name!r} should be one full name, such as sorted, scipy.stats or numpy.convolve."
    module_length = _count_module_parts(parts)
    if not module_length:
        return _find_unknown_package_error(name, check_spelling)
    module_name, attributes = ".".join(parts[:module_length]), parts[module_length:]
    is_cheap = parts[0] in _CHEAP_PACKAGES or module_name == "scipy"
    is_cheap = is_cheap or (check_spelling and parts[0] in sys.stdlib_module_names)
    # With two or more attributes, only an import can tell a method from a function.
    if not attributes or (len(attributes) == 1 and not is_cheap):
        return None
    import_module(module_name)
    owner = reduce(getattr, parts[1:module_length], import_module(parts[0]))
    for attribute in attributes:
        if not isinstance(owner, ModuleType):
            return (
                f"{name} is a method or an attribute of an object, and that cannot be banned. "
                "Ban modules, their functions and classes, or built-in functions such as sorted."
            )
        if not hasattr(owner, attribute):
            advice = suggest_closest(attribute, dir(owner)) or " Check its spelling."
            return f"there is no {name}.{advice}"
        owner = getattr(owner, attribute)
    return None


def _count_module_parts(parts: list[str]) -> int:
    """Return how many leading `parts` name an installed module, without importing it."""
    try:
        spec = find_spec(parts[0])
    except ValueError:  # it is loaded, and has no spec
        return 1
    count = 0
    while spec:
        count += 1
        if count == len(parts) or not spec.submodule_search_locations:
            break
        spec = PathFinder.find_spec(parts[count], list(spec.submodule_search_locations))
    return count


def _find_unknown_package_error(name: str, check_spelling: bool) -> str | None:
    package = name.partition(".")[0]
    if package in _KNOWN_PACKAGES:
        return None
    if package in vars(import_module("numpy")):
        return f"there is no module {package}. Use the full name, such as numpy.{package}."
    candidates = [*_KNOWN_PACKAGES, *sys.stdlib_module_names, *vars(builtins)]
    if check_spelling and (advice := suggest_closest(package, candidates, 0.8)):
        return f"there is no {name}.{advice}"
    return None
