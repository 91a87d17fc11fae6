"""Limits on the regions, work and memory of one count. Counting regions is #P-hard."""

from typing import NoReturn

MAX_REGIONS = 200_000
_WORK_PER_REGION = 20_000
"""Work is in nanoseconds, estimated from array sizes, so the limit does not depend on a clock."""
_BYTES_PER_REGION = 1000
_MIN_SIZING_REGIONS = 10_000
"""Work and memory are sized for at least this many regions, so a small network always fits."""


class TooManyRegions(ValueError):
    """The network exceeds `max_regions`, or the work or memory allowed for that many regions."""


class Budget:
    """The remaining resources of one count. Each method raises `TooManyRegions` at a limit."""

    def __init__(self, max_regions: int) -> None:
        self._max_regions = max_regions
        self._remaining_work = max(max_regions, _MIN_SIZING_REGIONS) * _WORK_PER_REGION
        self._remaining_bytes = max(max_regions, _MIN_SIZING_REGIONS) * _BYTES_PER_REGION
        self._region_count = 0

    def check_capacity(self, polytope_count: int, byte_count: int = 0) -> None:
        """Check that this many polytopes and bytes fit in addition to the finished regions."""
        if self._region_count + polytope_count > self._max_regions:
            raise TooManyRegions(f"The network has more than {self._max_regions:,} regions.")
        if byte_count > self._remaining_bytes:
            self._raise_exhausted("memory")

    def add_regions(self, region_count: int, byte_count: int) -> None:
        """Record finished regions and the memory that they occupy."""
        self.check_capacity(region_count, byte_count)
        self._region_count += region_count
        self._remaining_bytes -= byte_count

    def spend_work(self, work: float) -> None:
        """Subtract `work`, in estimated nanoseconds, from the remaining work."""
        self._remaining_work -= int(work)
        if self._remaining_work < 0:
            self._raise_exhausted("computation")

    def _raise_exhausted(self, resource: str) -> NoReturn:
        """Raise the error that says `resource` has run out."""
        raise TooManyRegions(
            f"Counting this network needs more {resource} than the limit for "
            f"{self._max_regions:,} regions."
        )
