"""Builds the seccomp filter. It is an allowlist, so a system call that is added later is denied."""

import errno
import os
import struct
from functools import cache
from typing import NamedTuple

from udl_grader.sandbox.process.guards.signals import EXTERNAL_SIGNALS
from udl_grader.sandbox.process.guards.syscalls import ALLOWED, RESTRICTED

ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
"""For each machine, its index in the tables of system calls, and its AUDIT_ARCH value."""

ALLOW, KILL, ERRNO = 0x7FFF0000, 0x80000000, 0x00050000
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_FIRST_RECENT_SYSCALL = 435

_MAP_SHARED, _CLONE_THREAD = 0x1, 0x10000
_TCGETS, _FIONBIO, _FIONCLEX, _FIOCLEX = 0x5401, 0x5421, 0x5450, 0x5451
_FCNTL_DUPLICATE_OR_FLAGS = (0, 1, 2, 3, 4, 1030)
_O_ACCMODE, _O_TRUNC = 0o3, 0o1000
_RLIMITS_EXCEPT_CPU = tuple(range(1, 16))
_SIGNAL_NUMBERS = range(34)
"""Zero, the standard signals, and the two that the C library uses for threads."""
_PID_PLACEHOLDER = 0x7EADBEEF

Instruction = tuple[int, int, int, int]


class _Condition(NamedTuple):
    """Requires one argument of a system call, after masking, to have one of some values."""

    argument_index: int
    allowed_values: tuple[int, ...]
    mask: int = 0xFFFFFFFF


def build_filter(machine: str, pid: int) -> bytes:
    """Return the BPF program for process `pid`. Raises `OSError` for an unsupported `machine`."""
    placeholder = struct.pack("I", _PID_PLACEHOLDER)
    return _build_template(machine).replace(placeholder, struct.pack("I", pid))


@cache
def _build_template(machine: str) -> bytes:
    if machine not in ARCHITECTURES or struct.calcsize("P") != 8:
        raise OSError(errno.ENOSYS, f"no seccomp filter for {machine}")
    column, audit_arch = ARCHITECTURES[machine]
    code = [
        (_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
        (_IF_EQUAL, 1, 0, audit_arch),
        _compile_return(KILL),
        (_LOAD, 0, 0, _NUMBER_OFFSET),
    ]
    for name, conditions in _get_conditions().items():
        if (number := RESTRICTED[name][column]) is not None:
            checks = [step for condition in conditions for step in _compile_condition(condition)]
            code += [(_IF_EQUAL, 0, len(checks) + 1, number), *checks, _compile_return(ALLOW)]
    allowed = [number for pair in ALLOWED.values() if (number := pair[column]) is not None]
    code += [(_IF_EQUAL, len(allowed) - i + 2, 0, number) for i, number in enumerate(allowed)]
    # The C library falls back to an older system call only if the newer one does not exist.
    code += [(_IF_AT_LEAST, 0, 1, _FIRST_RECENT_SYSCALL), _compile_return(ERRNO | errno.ENOSYS)]
    code += [_compile_return(ERRNO | errno.EPERM), _compile_return(ALLOW)]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in code)


def _get_conditions() -> dict[str, list[_Condition]]:
    # Before ABI 3, Landlock lets a file be truncated if it is opened with no right to write.
    modes = (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | _O_TRUNC, os.O_RDWR | _O_TRUNC)
    is_own_pid = _Condition(0, (_PID_PLACEHOLDER,))
    signals = tuple(number for number in _SIGNAL_NUMBERS if number not in EXTERNAL_SIGNALS)
    return {
        "open": [_Condition(1, modes, _O_ACCMODE | _O_TRUNC)],
        "openat": [_Condition(2, modes, _O_ACCMODE | _O_TRUNC)],
        "mmap": [_Condition(3, (0,), _MAP_SHARED)],  # shared memory escapes the memory limit
        "clone": [_Condition(0, (_CLONE_THREAD,), _CLONE_THREAD)],
        "ioctl": [_Condition(1, (_TCGETS, _FIONBIO, _FIONCLEX, _FIOCLEX))],
        # F_SETOWN could direct SIGIO at the grader process.
        "fcntl": [_Condition(1, _FCNTL_DUPLICATE_OR_FLAGS)],
        "kill": [is_own_pid, _Condition(1, signals)],
        "tgkill": [is_own_pid, _Condition(2, signals)],
        # The kernel enforces the limit on CPU time with SIGKILL.
        "prlimit64": [_Condition(0, (0,)), _Condition(1, _RLIMITS_EXCEPT_CPU)],
    }


def _compile_condition(condition: _Condition) -> list[Instruction]:
    """Return instructions that deny the call unless `condition` holds, and otherwise continue.

    They read the low half of the argument, which is all that the kernel reads of these.
    """
    values = condition.allowed_values
    return [
        (_LOAD, 0, 0, _ARGUMENTS_OFFSET + 8 * condition.argument_index),
        (_AND, 0, 0, condition.mask),
        *((_IF_EQUAL, len(values) - index, 0, value) for index, value in enumerate(values)),
        _compile_return(ERRNO | errno.EPERM),
    ]


def _compile_return(action: int) -> Instruction:
    return _RETURN, 0, 0, action
