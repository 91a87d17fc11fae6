"""Conversion of torch tensors to NumPy arrays, without importing torch.

A value can be a tensor only if the caller has imported torch, so `sys.modules` is enough.
"""

import sys
from typing import Any


def is_tensor(value: Any) -> bool:
    """Return whether `value` is a torch tensor, which includes `nn.Parameter`."""
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def convert_tensors(value: Any) -> Any:
    """Return `value` with each tensor, also in nested lists and tuples, copied to an array.

    NumPy has no bfloat16, so floats narrower than 32 bits become float64, which holds them exactly.
    """
    if is_tensor(value):
        tensor = value.detach().to_dense().cpu()
        if tensor.is_floating_point() and tensor.element_size() < 4:
            tensor = tensor.double()
        return tensor.numpy(force=True).copy()
    if isinstance(value, list | tuple) and "torch" in sys.modules:
        return [convert_tensors(item) for item in value]
    return value
