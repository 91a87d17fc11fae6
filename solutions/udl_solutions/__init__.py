"""Reference solutions, written to be read alongside the book.

The docstring of each reference is the task statement that students see. Every data matrix has one
example in each column.
"""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Activation = Callable[[Array], Array]
