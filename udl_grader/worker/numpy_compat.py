"""Makes every version of NumPy accept the same answers.

Learners write against Colab's NumPy, and the grader may run on any other. What an older version
allowed is allowed here on all of them, and adds a remark.
"""

import ctypes
import math
from collections.abc import Callable
from types import GeneratorType
from typing import Any

import numpy as np

_IMMUTABLE_TYPE = 1 << 8
_FLAGS_OFFSET = 21 * ctypes.sizeof(ctypes.c_void_p)
_REMOVED_NAMES: dict[str, tuple[Any, str]] = {
    "math": (math, "the math module"),
    "product": (np.prod, "np.prod"),
    "cumproduct": (np.cumprod, "np.cumprod"),
    "round_": (np.round, "np.round"),
    "row_stack": (np.vstack, "np.vstack"),
    "trapz": (np.trapezoid, "np.trapezoid"),
    "in1d": (lambda a, b, **options: np.isin(a, b, **options).ravel(), "np.isin"),
    "mat": (np.asmatrix, "np.asmatrix"),
    "float_": (np.float64, "np.float64"),
    "float": (float, "float"),
    "int": (int, "int"),
    "complex": (complex, "complex"),
    "object": (object, "object"),
    "str": (str, "str"),
    "alltrue": (np.all, "np.all"),
    "sometrue": (np.any, "np.any"),
    "asfarray": (lambda a, dtype=float: np.asarray(a, dtype), "np.asarray"),
    "asscalar": (lambda a: a.item(), "the method item"),
    "msort": (lambda a: np.sort(a, axis=0), "np.sort"),
    "longfloat": (np.longdouble, "np.longdouble"),
    "NINF": (-np.inf, "-np.inf"),
    **dict.fromkeys(("complex_", "cfloat"), (np.complex128, "np.complex128")),
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), (np.inf, "np.inf")),
    **dict.fromkeys(("NaN", "NAN"), (np.nan, "np.nan")),
}
_remarks: dict[str, None] = {}


def install_patches() -> None:
    """Patch NumPy in the current process."""
    _allow_one_element_scalars()
    _allow_removed_names()
    _allow_summing_generators()
    np.set_printoptions(threshold=50)  # a debug print in a loop must not use up the time limit


def take_remarks() -> list[str]:
    """Return the remarks that the patches have recorded since the previous call."""
    remarks = list(_remarks)
    _remarks.clear()
    return remarks


def _allow_one_element_scalars() -> None:
    """Allow `out[i] = a`, `float(a)` and `math.exp(a)` for an `a` of shape (1,).

    NumPy 2.4 rejects them. All of them call the type's conversion methods, so only those are
    patched. Python lets a built-in type be changed only while its immutable flag is cleared.
    """
    flags = ctypes.c_ulong.from_address(id(np.ndarray) + _FLAGS_OFFSET)
    if flags.value != np.ndarray.__flags__:  # an interpreter with another layout
        return

    def wrap_conversion(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def convert_array(array: Any) -> Any:
            if array.ndim and array.size == 1:
                _remarks[
                    "Your code, or notebook code that it calls, uses a one-element array as a "
                    "scalar. NumPy 2.4 and later refuse that: take the number out with .item()."
                ] = None
                array = np.asarray(array).reshape(())
            return convert(array)

        return convert_array

    flags.value &= ~_IMMUTABLE_TYPE
    for name in "__float__", "__int__", "__complex__":
        setattr(np.ndarray, name, wrap_conversion(getattr(np.ndarray, name)))
    flags.value |= _IMMUTABLE_TYPE


def _allow_removed_names() -> None:
    get_original = vars(np)["__getattr__"]

    def get_attribute(name: str) -> Any:
        if name not in _REMOVED_NAMES:
            return get_original(name)
        value, replacement = _REMOVED_NAMES[name]
        _remarks[f"Newer versions of NumPy have no np.{name}. Use {replacement}."] = None
        return value

    vars(np)["__getattr__"] = get_attribute


def _allow_summing_generators() -> None:
    numpy_sum = np.sum

    def sum_with_generators(a: Any, *args: Any, **keywords: Any) -> Any:
        if isinstance(a, GeneratorType):
            _remarks["Newer versions of NumPy refuse np.sum of a generator. Use sum."] = None
            return sum(a)
        return numpy_sum(a, *args, **keywords)

    vars(np)["sum"] = sum_with_generators
