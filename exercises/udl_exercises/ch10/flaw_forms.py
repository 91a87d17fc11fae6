"""A helper for flaws whose forms differ only in the value of one keyword argument."""

from collections.abc import Iterable
from typing import Any


def create_forms(keyword: str, values: Iterable[Any]) -> list[dict[str, Any]]:
    """Return one form of a flaw for each of `values`, which sets `keyword` to that value."""
    return [{keyword: value} for value in values]
