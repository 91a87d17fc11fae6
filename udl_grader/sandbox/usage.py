"""Accounts for the time and the result size of one answer."""

from udl_grader.protocol import limits
from udl_grader.protocol.messages import Fault, FaultCategory


class ResourceUsage:
    """What one answer has used so far.

    Elapsed time is not counted, so the load on the machine does not change a verdict.
    """

    def __init__(self, timeout_seconds: float) -> None:
        self.timeout_seconds = timeout_seconds
        self.cpu_seconds = 0.0
        """The CPU time of the worker and of the callbacks that the answer made."""
        self.relay_seconds = 0.0
        """The CPU time that the grader process spent on the answer's callbacks."""
        self.sleep_seconds = 0.0
        self.import_seconds = 0.0
        """The part of `cpu_seconds` that the worker reports as spent on importing libraries."""
        self.is_importing = False
        self.result_bytes = 0

    def refund_cpu(self, seconds: float) -> None:
        """Subtract up to `seconds` from the CPU time that has been counted."""
        self.cpu_seconds = max(0.0, self.cpu_seconds - self.import_seconds - seconds)
        self.relay_seconds = max(0.0, self.relay_seconds - seconds)
        self.import_seconds = 0.0

    def find_timeout(self) -> Fault | None:
        """Return the fault to report if the answer has exceeded its time limit."""
        exempt_seconds = limits.MAX_IMPORT_SECONDS
        if not self.is_importing:
            exempt_seconds = min(exempt_seconds, self.import_seconds)
        limit = f"{self.timeout_seconds:g} s"
        if max(self.cpu_seconds - exempt_seconds, self.relay_seconds) > self.timeout_seconds:
            message = f"It ran out of time ({limit} of CPU). Is there an endless loop?"
        elif self.sleep_seconds > self.timeout_seconds:
            message = f"It ran out of time: it slept or waited for over {limit}."
        else:
            return None
        return Fault(FaultCategory.TIMEOUT, message)
