"""Limits on the size of a submission. Each is far above what students submit."""

from udl_grader.errors import UsageError

MB = 2**20

MAX_FILE_BYTES = 100 * MB
"""Notebooks store their plots, and real ones exceed 4 MB."""
MAX_TOTAL_BYTES = 500 * MB
MAX_CODE_LENGTH = 2 * MB
"""The code in one file, without outputs."""
MAX_TOTAL_CODE_LENGTH = 16 * MB
MAX_CELL_COUNT = 20_000
MAX_DIRECTORY_ENTRIES = 20_000
"""Hidden directories and virtual environments are not counted."""
MAX_CODE_FILES = 1000
MAX_DIRECTORY_DEPTH = 32
MAX_SYNTAX_ERRORS = 200
"""In one cell or .py file, counting shell lines and magics."""
MAX_DATA_BYTES = 16 * MB
"""The total size of the submission's files that one answer can read."""

CACHED_CELL_COUNT, MAX_CACHED_CELL_LENGTH = 300, 10_000
"""The analysis of short cells is cached, because most cells of a notebook are the same for every
student and on every save."""


class AnalysisBudget:
    """Limits the work of analyzing one submission, so that no file can stall the grader.

    A unit is one character parsed or one statement examined. A real notebook takes about 30,000.
    """

    MAX_UNITS = 10_000_000

    def __init__(self) -> None:
        self.used_units = 0

    def spend_units(self, units: int) -> None:
        """Add `units` to the total, and raise `UsageError` if it exceeds `MAX_UNITS`."""
        self.used_units += units
        if self.used_units > self.MAX_UNITS:
            raise UsageError("The submission's code is too long or too complex to analyze.")
