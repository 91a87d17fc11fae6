"""Hashes of a handout's lines and statements, which identify its copies without its text."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

Hashes = np.ndarray[Any, np.dtype[np.uint32]]
MAX_VERSION_COUNT = 32
_ARRAY_FIELDS = ("lines", "version_masks", "statements")


class Fingerprint(NamedTuple):
    """What every version of one handout contains. `create_fingerprint` computes it."""

    dates: Sequence[str]
    """The date of each version, as YYYY-MM-DD, in ascending order."""
    lines: Hashes
    """The hashes of the code's lines and then of the Markdown's, each in the notebook's order."""
    code_line_count: int
    version_masks: Hashes
    """For each of `lines`, a bit for each version that has it."""
    statements: Hashes
    """The hash of each top-level statement of any version, and of those inside definitions."""
    imports: Mapping[str, str]
    """For each name that the handout imports, the statement that imports it."""

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return self._asdict() | {
            name: base64.b64encode(getattr(self, name).astype("<u4").tobytes()).decode()
            for name in _ARRAY_FIELDS
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Fingerprint":
        """Return the fingerprint whose JSON form is `data`."""
        arrays = {
            name: np.frombuffer(base64.b64decode(data[name]), "<u4") for name in _ARRAY_FIELDS
        }
        return cls(**{**data, **arrays})
