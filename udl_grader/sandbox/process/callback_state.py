"""Copies the state that callbacks change in a reference process back to the grader process.

A callback may record its arguments or count its calls, for a check to read afterwards. The state
is found before the fork, so both processes know each object by the same `id`.
"""

import io
import operator
import pickle
import random
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import (
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

import numpy as np

_LIBRARIES = frozenset({*sys.stdlib_module_names, "numpy", "scipy", "torch"})
_IMMUTABLE_TYPES = (type(None), bool, int, float, complex, str, bytes, np.generic, np.ufunc)


class _Location(NamedTuple):
    """A variable or a container. Its content is a list of objects, or bytes."""

    read: Callable[[], Any]
    write: Callable[[Any], None]


class CallbackState:
    """A snapshot of the variables and containers that some callbacks can reach.

    It follows closures, globals, attributes, containers, arrays and random generators. It does not
    look inside modules, iterators or the objects of libraries.
    """

    def __init__(self, functions: Iterable[object]) -> None:
        self._objects: dict[int, object] = {}
        self._locations: list[tuple[_Location, Any]] = []
        pending = list(functions)
        while pending:
            value = pending.pop()
            if isinstance(value, _IMMUTABLE_TYPES) or id(value) in self._objects:
                continue
            self._objects[id(value)] = value
            pending += _get_fixed_parts(value)
            for location in _find_locations(value):
                content = location.read()
                self._locations.append((location, content))
                if isinstance(content, list):
                    pending += content

    @property
    def is_empty(self) -> bool:
        """Whether the callbacks can reach nothing that could change."""
        return not self._locations

    def has_changed(self) -> bool:
        """Return whether anything differs from the snapshot, in the current process."""
        return any(True for _ in self._find_changes())

    def pack_changes(self) -> bytes:
        """Return what differs from the snapshot, except for values that cannot be pickled."""
        changes = {}
        for index, content in self._find_changes():
            buffer = io.BytesIO()
            with suppress(pickle.PicklingError, TypeError, AttributeError, RecursionError):
                _StatePickler(buffer, self._objects).dump(content)
                changes[index] = buffer.getvalue()
        return pickle.dumps(changes) if changes else b""

    def apply_changes(self, packed_changes: bytes) -> None:
        """Make the changes that `pack_changes` found in the other process, in place."""
        for index, data in pickle.loads(packed_changes).items():
            location, _ = self._locations[index]
            location.write(_StateUnpickler(io.BytesIO(data), self._objects).load())

    def _find_changes(self) -> Iterator[tuple[int, Any]]:
        for index, (location, before) in enumerate(self._locations):
            after = location.read()
            if isinstance(before, bytes):
                is_same = after == before
            else:
                is_same = len(after) == len(before) and all(map(operator.is_, after, before))
            if not is_same:
                yield index, after


class _StatePickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, objects: dict[int, object]) -> None:
        super().__init__(file)
        self._objects = objects

    def persistent_id(self, obj: Any) -> int | None:
        return id(obj) if id(obj) in self._objects else None


class _StateUnpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, objects: dict[int, object]) -> None:
        super().__init__(file)
        self._objects = objects

    def persistent_load(self, pid: int) -> Any:
        return self._objects[pid]


def _get_fixed_parts(value: Any) -> Iterable[object]:
    """Return the objects that `value` refers to, and whose references a callback cannot change."""
    if isinstance(value, FunctionType):
        if _is_from_library(value):
            return value.__closure__ or ()
        scope = value.__globals__
        definitions = (scope[name] for name in _get_names(value.__code__) if name in scope)
        defaults = *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()
        attributes = [vars(value)] if vars(value) else []
        return *(value.__closure__ or ()), *defaults, *definitions, *attributes
    if isinstance(value, MethodType):
        return value.__self__, value.__func__
    if isinstance(value, partial):
        return value.func, *value.args, *value.keywords.values()
    if isinstance(value, np.random.Generator):
        return [value.bit_generator]
    if isinstance(value, type):
        if _is_from_library(value):
            return ()
        members = vars(value).items()
        own = (member for name, member in members if name == "__call__" or name[:2] != "__")
        return *value.__bases__, *own
    parts = list(value) if isinstance(value, tuple | frozenset) else []
    if isinstance(value, SimpleNamespace) or not _is_from_library(type(value)):
        parts.append(type(value))
        if hasattr(value, "__dict__"):
            parts.append(vars(value))
    return parts


def _find_locations(value: Any) -> Iterator[_Location]:
    """Yield the locations that belong to `value` itself."""
    if isinstance(value, CellType):
        yield _create_attribute_location(value, "cell_contents")
    elif isinstance(value, FunctionType) and not _is_from_library(value):
        scope = value.__globals__
        for name in _get_names(value.__code__):
            if name in scope and not isinstance(scope[name], ModuleType | FunctionType | type):
                yield _create_global_location(scope, name)
    elif isinstance(value, list | deque | set):
        yield _Location(partial(list, value), partial(_replace_items, value))
    elif isinstance(value, dict):
        yield _Location(lambda: [*value, *value.values()], partial(_replace_entries, value))
    elif isinstance(value, np.ndarray) and value.flags.writeable and not value.dtype.hasobject:
        yield _Location(value.tobytes, partial(_replace_array_data, value))
    elif isinstance(value, np.random.BitGenerator | np.random.RandomState | random.Random):
        yield _create_generator_location(value)
    elif not _is_from_library(type(value)):
        for base in type(value).__mro__:
            for name, member in vars(base).items():
                if isinstance(member, MemberDescriptorType):  # one of its `__slots__`
                    yield _create_attribute_location(value, name)


def _create_attribute_location(owner: object, name: str) -> _Location:
    def read() -> list[Any]:
        try:
            return [getattr(owner, name)]
        except (AttributeError, ValueError):  # it is not set
            return []

    def write(content: list[Any]) -> None:
        for value in content:
            object.__setattr__(owner, name, value)

    return _Location(read, write)


def _create_global_location(scope: dict[str, Any], name: str) -> _Location:
    return _Location(lambda: [scope.get(name)], lambda content: scope.update({name: content[0]}))


def _create_generator_location(generator: Any) -> _Location:
    return _Location(
        lambda: pickle.dumps(generator.__getstate__()),
        lambda data: generator.__setstate__(pickle.loads(data)),
    )


def _replace_items(container: list[Any] | deque[Any] | set[Any], items: list[Any]) -> None:
    container.clear()
    (container.update if isinstance(container, set) else container.extend)(items)


def _replace_entries(mapping: dict[Any, Any], keys_and_values: list[Any]) -> None:
    count = len(keys_and_values) // 2
    mapping.clear()
    for key, value in zip(keys_and_values[:count], keys_and_values[count:], strict=True):
        mapping[key] = value


def _replace_array_data(array: Any, data: bytes) -> None:
    array[...] = np.frombuffer(data, array.dtype).reshape(array.shape)


def _get_names(code: CodeType) -> set[str]:
    """Return the global and attribute names in `code` and in the functions nested in it."""
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(_get_names, nested))


def _is_from_library(definition: type | FunctionType) -> bool:
    return str(definition.__module__).partition(".")[0] in _LIBRARIES
