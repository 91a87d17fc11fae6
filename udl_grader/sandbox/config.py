"""The configuration of a sandbox."""

from typing import NamedTuple

from udl_grader.protocol import limits

LANDLOCK, SECCOMP = "landlock", "seccomp"


class SandboxConfig(NamedTuple):
    """How the workers of a submission are confined and limited."""

    private_packages: tuple[str, ...] = ()
    """The top-level packages that hold exercises and solutions."""
    timeout_seconds: float = limits.DEFAULT_TIMEOUT_SECONDS
    memory_bytes: int = limits.DEFAULT_MEMORY_BYTES
    banned_names: tuple[str, ...] = ()
    """The names that no answer may use, in addition to those that its exercise bans."""
    max_landlock_abi: int = 99
    """The newest Landlock ABI version to use. Tests lower it to imitate an older kernel."""
    use_seccomp: bool = True
    """Whether to use seccomp. Tests turn it off to imitate a system without it."""

    @property
    def max_process_cpu_seconds(self) -> int:
        """The kernel's limit on one process. It is far above any answer's, as a last resort."""
        return round(4 * self.timeout_seconds) + 300
