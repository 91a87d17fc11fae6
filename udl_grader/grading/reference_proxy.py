"""The reference that an answer calls in place of the student's own wrong helper."""

from collections.abc import Callable
from typing import Any


class ReferenceProxy:
    """Calls a reference, and records that the answer did so."""

    def __init__(self, reference: Callable[..., Any]) -> None:
        self._reference = reference
        self.was_called = False

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Return the result of the reference."""
        self.was_called = True
        return self._reference(*args, **keywords)
