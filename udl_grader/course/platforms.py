"""The interfaces of the places where a job can run: platforms and clusters."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from udl_grader.report.model import Report


class Platform(NamedTuple):
    """A target of `udl-grade setup`."""

    name: str
    files: Callable[[Mapping[str, bytes]], Mapping[str, bytes]]
    """Takes `job.json`, `requirements.txt` and the wheels, and returns the files to write."""
    advice: str
    """What the instructor should do with the files."""
    secret: bool = False
    """Whether the platform keeps the files from students."""


class Cluster(Protocol):
    """Workers that have loaded a job."""

    worker_count: int
    environment_digest: str
    """Identifies the workers' software. See `compute_environment_digest`."""

    def grade_files(self, files: Mapping[str, bytes]) -> Report | None:
        """Grade one submission, or return None if workers keep dying on it. Thread-safe."""

    def close(self) -> None:
        """Disconnect, which makes the pending calls of `grade_files` raise."""
