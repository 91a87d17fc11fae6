"""The stubs that replace plotting and display libraries in a worker.

A probe can see what an answer draws by setting `sys.udl_plots` to a list. Each call of `plot` or
`scatter` then appends its positional arguments to that list.
"""

import copy
import dis
import sys
from collections.abc import Iterable, Iterator
from typing import Any


class DisplayStub:
    """Accepts any operation and does nothing."""

    def _return_self(self, *args: Any, **keywords: Any) -> Any:
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __add__ = __radd__ = __mul__ = _return_self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _PlotRecorder() if name in ("plot", "scatter") else self

    def __setattr__(self, name: str, value: object) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        pass

    def __iter__(self) -> Iterator["DisplayStub"]:
        """Yield as many items as the caller unpacks, as in `fig, (a, b) = plt.subplots(1, 2)`."""
        caller = sys._getframe(1)
        opcode, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * (count if dis.opname[opcode] == "UNPACK_SEQUENCE" else 2))


class _PlotRecorder(DisplayStub):
    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if (plots := getattr(sys, "udl_plots", None)) is not None:
            plots.append([copy.copy(arg) for arg in args])  # the answer may reuse its arrays
        return DisplayStub()


class ProgressBarStub(DisplayStub):
    """Replaces `tqdm`. It shows nothing, but still yields the items that it wraps."""

    def __init__(self, iterable: Iterable[Any] = (), *args: Any, **keywords: Any) -> None:
        vars(self)["_items"] = iterable

    @classmethod
    def from_range(cls, *bounds: int, **keywords: Any) -> "ProgressBarStub":
        """Return the replacement for `trange(*bounds)`."""
        return cls(range(*bounds))

    def __iter__(self) -> Iterator[Any]:
        yield from self._items
