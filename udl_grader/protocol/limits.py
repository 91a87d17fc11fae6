"""The resource limits of one answer."""

MB = 2**20

DEFAULT_TIMEOUT_SECONDS = 5.0
"""The default limit on an answer's CPU time, and separately on the time that it sleeps."""
TOP_LEVEL_TIMEOUT_FACTOR = 2
"""Top-level code gets twice as long, since some students search for the values it asks for."""
SHORT_TIMEOUT_FACTOR = 0.1
"""The factor for an answer that calls a function which has already timed out."""
SECONDS_PER_REQUIRED_PACKAGE = 20.0
"""Added to the time limit for each large package, such as torch, that an exercise requires."""
MAX_IMPORT_SECONDS = 30.0
"""The CPU time for importing libraries that does not count toward the time limit."""

OPTIONAL_STEP_SECONDS = 0.3
"""The CPU time after which a statement that the answer may not need is abandoned."""

DEFAULT_MEMORY_BYTES = 1024 * MB
"""The default limit on the peak resident memory of an answer."""
MAX_FILE_BYTES = 16 * MB
"""The limit on any one file, and on what one call prints."""
MAX_SCRATCH_BYTES = 64 * MB
MAX_SCRATCH_ENTRIES = 1000
MAX_WRITTEN_BYTES = 256 * MB
"""The limit on all writes. It covers files that were deleted while open."""
MAX_OPEN_FILES = 64
MAX_THREADS = 64

MAX_RESULT_BYTES = 16 * MB
MAX_TOTAL_RESULT_BYTES = 64 * MB
"""The limit on all results of one answer, and on one result of a callback."""
MAX_RESULT_OBJECTS = 200_000
"""The limit on the Python objects in one result. An array is one object."""
MAX_RESULT_DEPTH = 32
MAX_SHOWN_CHARACTERS = 1000
"""The number of characters that are kept of printed output and of a message."""

EXIT_CHANNEL_LOST = 86
"""The exit code of a worker that can no longer reach the grader process."""
