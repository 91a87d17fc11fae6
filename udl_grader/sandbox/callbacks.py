"""Runs callbacks: the functions that an answer can call, and whose code a worker never holds.

They are the functions among a case's arguments, an exercise's `provided` functions, and the
references that replace wrong helpers.
"""

import io
import itertools
import math
import pickle
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from udl_grader.protocol import limits
from udl_grader.protocol.messages import Callback, Invocation, seed_generators

Function = Callable[..., Any]
Exchange = Callable[[bytes], Any]
"""Sends a packed message to the worker, and returns the worker's decoded reply."""

_MAX_UNLIMITED_ENTRIES = 1_000_000
_MAX_UNLIMITED_INTEGER = 20_000


class CallbackRequest(NamedTuple):
    """One call that an answer makes to a callback."""

    key: Hashable
    args: list[Any]
    keywords: dict[str, Any]
    links: Mapping[int | str, Hashable]
    """For each argument that is a function, by index or keyword, its key if it is a callback."""
    seed: int | None
    """What to seed the global random generators with first, if anything."""


def pack_message(message: object, register: Callable[[Function], int | str]) -> bytes:
    """Pickle `message` for a worker. Each function becomes a `Callback` with its `register` key."""
    buffer = io.BytesIO()
    _CallbackPickler(buffer, register).dump(message)
    return buffer.getvalue()


def pack_rejection(reason: str) -> bytes:
    """Return the reply that makes a callback raise in the worker."""
    return pickle.dumps((False, reason[: limits.MAX_SHOWN_CHARACTERS]))


class _CallbackPickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, register: Callable[[Function], int | str]) -> None:
        super().__init__(file, protocol=5)
        self._register = register

    def reducer_override(self, obj: Any) -> Any:
        if not callable(obj) or isinstance(obj, type | np.ufunc):
            return NotImplemented
        if (getattr(obj, "__module__", None) or "").partition(".")[0] in ("numpy", "copyreg"):
            return NotImplemented
        return Callback, (self._register(obj),)


class CallbackExecutor:
    """Calls callbacks in the current process, on arguments that student code chose."""

    def __init__(self, functions: dict[Hashable, Function], name: str, is_limited: bool) -> None:
        """A function that a callback returns gets a key that starts with `name` and a colon.

        Unless the process `is_limited` in time and memory, large arguments are rejected.
        """
        self.functions = functions
        self.returned_function_count = 0
        self._name, self._is_limited = name, is_limited

    def execute(self, request: CallbackRequest, exchange: Exchange) -> bytes:
        """Make the call, and return the packed reply. Only `MemoryError` is passed on."""
        if request.seed is not None:
            seed_generators(request.seed)
        try:
            args, keywords = request.args, request.keywords
            self._require_small([*args, *keywords.values()])
            for parameter, key in request.links.items():
                function = self.functions.get(key, partial(self._invoke, parameter, exchange))
                if isinstance(parameter, str):
                    keywords[parameter] = function
                else:
                    args[parameter] = function
            return self._pack((True, self.functions[request.key](*args, **keywords)))
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            return pack_rejection(f"{type(error).__name__}: {error}")

    def _invoke(self, parameter: int | str, exchange: Exchange, *args: Any) -> Any:
        """Call the function that the answer passed as `parameter`, in the worker."""
        has_returned, value = exchange(self._pack(Invocation(parameter, args)))
        if has_returned is not True:
            raise ValueError(f"the function that it passed raised {value!s:.80}")
        self._require_small([value])
        return value

    def _pack(self, message: object) -> bytes:
        data = pack_message(message, self._register)
        if len(data) > limits.MAX_TOTAL_RESULT_BYTES:
            raise ValueError(f"the result is over {limits.MAX_TOTAL_RESULT_BYTES // limits.MB} MB")
        return data

    def _register(self, function: Function) -> str:
        self.returned_function_count += 1
        key = f"{self._name}:{self.returned_function_count}"
        self.functions[key] = function
        return key

    def _require_small(self, args: list[Any]) -> None:
        """Raise `ValueError` for arguments that are costly to use, where no limit would hold.

        Examples are a long row with a long column, large sizes, and text that could be repeated.
        """
        if self._is_limited:
            return
        leaves, shapes = list(args), []
        for leaf in leaves:
            if type(leaf) in (list, dict):
                leaves += leaf.values() if type(leaf) is dict else leaf
            elif isinstance(leaf, str):
                raise ValueError("it takes no text")
        sizes = [max(1, abs(int(arg))) for arg in args if isinstance(arg, int | np.integer)]
        largest = max(sizes, default=0)
        if largest > _MAX_UNLIMITED_INTEGER or math.prod(sizes) > _MAX_UNLIMITED_ENTRIES:
            raise ValueError("the integers are too large")
        for arg in args:
            with suppress(ValueError):
                shapes.append(np.shape(arg)[::-1])
        broadcast_shape = map(max, itertools.zip_longest(*shapes, fillvalue=1))
        if math.prod(broadcast_shape) > _MAX_UNLIMITED_ENTRIES:
            raise ValueError("the arrays are too large")
