"""Parameter trees: a number, an array, a tensor, or nested lists, tuples and dicts of those."""

import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from udl_grader.tensors import convert_tensors, is_tensor

Array = NDArray[Any]
Path = tuple[Any, ...]
"""The keys that lead from the root of a tree to one leaf."""
Arrays = dict[Path, Array]

DOUBLE_EPSILON, SINGLE_EPSILON = 2.0**-52, 2.0**-23


class StructureError(ValueError):
    """A tree does not have the structure or the shapes of the parameters."""


def flatten_tree(tree: Any, template: Any, name: str) -> tuple[Arrays, float]:
    """Return float64 copies of the leaves of `tree`, and the largest epsilon of their dtypes.

    Raises `StructureError`, which calls the tree `name`, if it is not shaped like `template`.
    """
    arrays, epsilon = {}, DOUBLE_EPSILON
    for path, leaf, template_leaf in _pair_leaves(tree, template, name, ()):
        array, shape = np.asarray(convert_tensors(leaf)), tuple(np.shape(template_leaf))
        is_numeric = array.dtype.kind in "biuf"
        if not is_numeric or array.squeeze().shape != tuple(n for n in shape if n != 1):
            actual = f"has shape {array.shape}" if is_numeric else "is not real numbers"
            raise StructureError(
                f"{name}{format_keys(path)} {actual}, expected real numbers of shape {shape}."
            )
        arrays[path] = array.astype(float).reshape(shape)
        epsilon = max(epsilon, get_epsilon(leaf))
    return arrays, epsilon


def map_leaves(convert: Callable[[Path, Any], Any], tree: Any, path: Path = ()) -> Any:
    """Return a tree shaped like `tree` in which each leaf is `convert(path, leaf)`."""
    if (children := _get_children(tree)) is None:
        return convert(path, tree)
    converted = {key: map_leaves(convert, child, (*path, key)) for key, child in children.items()}
    if hasattr(tree, "keys"):
        return converted
    if isinstance(tree, tuple):
        return getattr(tree, "_make", tuple)(converted.values())
    return list(converted.values())


def get_epsilon(value: Any) -> float:
    """Return the machine epsilon of the dtype of `value`, and at least that of float64."""
    if is_tensor(value):
        finfo = sys.modules["torch"].finfo
        return float(finfo(value.dtype).eps) if value.is_floating_point() else DOUBLE_EPSILON
    dtype = np.asarray(convert_tensors(value)).dtype
    return max(float(np.finfo(dtype).eps), DOUBLE_EPSILON) if dtype.kind == "f" else DOUBLE_EPSILON


def format_keys(path: Path) -> str:
    """Return `path` as subscripts, such as `['weights'][0]`."""
    return "".join(f"[{key!r}]" for key in path)


def _get_children(tree: Any) -> dict[Any, Any] | None:
    """Return the children of a container by key or index, or None for a leaf."""
    nn = sys.modules.get("torch.nn")
    if isinstance(tree, Mapping) or (nn and isinstance(tree, nn.ParameterDict)):
        return dict(tree.items())
    if isinstance(tree, list | tuple) or (nn and isinstance(tree, nn.ParameterList)):
        return dict(enumerate(tree))
    return None


def _pair_leaves(
    tree: Any, template: Any, name: str, path: Path
) -> Iterator[tuple[Path, Any, Any]]:
    """Yield the path of each leaf of `template`, the leaf of `tree` there, and the leaf itself."""
    if (expected := _get_children(template)) is None:
        yield path, tree, template
        return
    actual = _get_children(list(tree) if getattr(tree, "ndim", 0) else tree)
    if actual is None or actual.keys() != expected.keys():
        raise StructureError(
            f"{name}{format_keys(path)} has the keys {list(actual or ())}, expected "
            f"{len(expected)} parts with the keys {list(expected)}."
        )
    for key, child in expected.items():
        yield from _pair_leaves(actual[key], child, name, (*path, key))
