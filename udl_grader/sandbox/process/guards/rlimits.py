"""Sets the kernel's resource limits. They back up the watchdog, and do not exist on Windows."""

import os
import resource

from udl_grader.protocol import limits
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.process.process_stats import read_stats


def limit_worker_process(config: SandboxConfig) -> bool:
    """Limit the current process as a worker, and return whether every limit could be set."""
    return _set_limits(
        {
            resource.RLIMIT_CPU: config.max_process_cpu_seconds,
            # Libraries reserve more than they use. The watchdog limits what is used.
            resource.RLIMIT_DATA: config.memory_bytes + limits.DEFAULT_MEMORY_BYTES,
            resource.RLIMIT_FSIZE: limits.MAX_FILE_BYTES,
            resource.RLIMIT_NOFILE: limits.MAX_OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }
    )


def limit_reference_process(config: SandboxConfig) -> None:
    """Limit what the current process may use beyond the memory that it inherited."""
    inherited_bytes = read_stats(os.getpid()).reserved_memory_bytes
    _set_limits(
        {
            resource.RLIMIT_CPU: config.max_process_cpu_seconds,
            resource.RLIMIT_DATA: inherited_bytes
            + max(config.memory_bytes, limits.DEFAULT_MEMORY_BYTES),
            resource.RLIMIT_CORE: 0,
        }
    )


def _set_limits(values: dict[int, int]) -> bool:
    all_set = True
    for kind, value in values.items():
        hard_limit = resource.getrlimit(kind)[1]
        limit = value if hard_limit == resource.RLIM_INFINITY else min(value, hard_limit)
        try:
            resource.setrlimit(kind, (limit, limit))
        except (ValueError, OSError):  # macOS may refuse the limit on memory
            all_set = False
    return all_set
