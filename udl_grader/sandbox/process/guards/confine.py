"""Applies every guard that this system has, and reports which of them held."""

import os
import signal
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache

from udl_grader.sandbox.config import LANDLOCK, SECCOMP, SandboxConfig
from udl_grader.sandbox.process.guards import audit, seccomp
from udl_grader.sandbox.process.guards.libraries import PathSet, find_library_paths

if sys.platform != "win32":
    from udl_grader.sandbox.process.guards import rlimits
if sys.platform == "linux":
    from udl_grader.sandbox.process.guards import linux

_NOBODY_ID = 65534
_ruleset_descriptors: list[int] = []


def prepare_guards(private_packages: Collection[str], scratch_directory: str) -> None:
    """Do the slow part of `apply_guards` once, for workers that are forked from this process."""
    with suppress(OSError):
        readable = find_library_paths(frozenset(private_packages))
        _create_ruleset(readable, scratch_directory, linux.get_landlock_abi())
    with suppress(OSError):
        seccomp.build_filter(os.uname().machine, 0)


def apply_guards(config: SandboxConfig, scratch_directory: str) -> list[str]:
    """Confine the current process, and return the names of the guards that held.

    The process must have one thread, since the guards bind only the calling thread.
    """
    readable = find_library_paths(frozenset(config.private_packages))
    guards = ["process", "watchdog"]
    if sys.platform != "win32" and rlimits.limit_worker_process(config):
        guards.append("rlimits")
    if sys.platform == "linux":
        guards += _apply_kernel_guards(config, readable, scratch_directory)
    if not {LANDLOCK, SECCOMP} <= set(guards):
        audit.install_hook(readable, scratch_directory)
        guards.append("audit")
    return guards


def _apply_kernel_guards(
    config: SandboxConfig, readable: PathSet, scratch_directory: str
) -> Iterator[str]:
    ruleset = None
    with suppress(OSError):
        if abi := min(linux.get_landlock_abi(), config.max_landlock_abi):
            ruleset = _create_ruleset(readable, scratch_directory, abi)
    can_access_root_files = os.geteuid() == 0 and not _drop_root(readable, scratch_directory)
    with suppress(OSError):
        if ruleset is not None:
            linux.restrict_files(ruleset)
            can_access_root_files = False
            yield LANDLOCK
    for descriptor in _ruleset_descriptors:
        os.close(descriptor)
    with suppress(OSError):
        linux.drop_capabilities()
        if not can_access_root_files:
            yield "unprivileged"
    with suppress(OSError):
        linux.set_parent_death_signal(signal.SIGKILL)  # changing the user clears it
    with suppress(OSError):
        if config.use_seccomp:
            linux.restrict_syscalls(seccomp.build_filter(os.uname().machine, os.getpid()))
            yield SECCOMP


@cache
def _create_ruleset(readable: PathSet, scratch_directory: str, abi: int) -> int:
    read = linux.READ_FILE | linux.READ_DIR
    write = linux.WRITE_FILE | linux.TRUNCATE
    manage = linux.MAKE_FILE | linux.MAKE_DIR | linux.REMOVE_FILE | linux.REMOVE_DIR | linux.REFER
    grants = [
        (path, read if includes_files else linux.READ_DIR)
        for path, includes_files in readable.list_grants()
    ]
    grants += [(os.devnull, read | write), (scratch_directory, read | write | manage)]
    _ruleset_descriptors.append(linux.create_ruleset(grants, abi))
    return _ruleset_descriptors[-1]


def _drop_root(readable: PathSet, scratch_directory: str) -> bool:
    """Become the user `nobody`, and return whether that also applies to file access.

    It cannot where Python is installed in a directory that only root can read.
    """
    directories = [scratch_directory, *filter(os.path.isdir, readable.roots)]
    try:
        os.setgroups([])
        os.setresgid(_NOBODY_ID, _NOBODY_ID, _NOBODY_ID)
        os.chown(scratch_directory, _NOBODY_ID, _NOBODY_ID)
        os.setresuid(_NOBODY_ID, 0, 0)
        if all(os.access(directory, os.R_OK | os.X_OK) for directory in directories):
            os.setresuid(_NOBODY_ID, _NOBODY_ID, _NOBODY_ID)
            return True
        os.chown(scratch_directory, 0, 0)
        linux.set_user_except_for_files(_NOBODY_ID)
    except OSError:  # a container may have no other user
        with suppress(OSError):
            os.chown(scratch_directory, 0, 0)
    return False
