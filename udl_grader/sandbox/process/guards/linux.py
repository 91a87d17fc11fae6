"""Bindings to the Linux kernel. Each function raises `OSError` where the kernel lacks a feature.

The packages for Landlock and seccomp are each new, or incomplete, or need a system library.
"""

import ctypes
import os
import stat
import struct
from collections.abc import Iterable

_libc = ctypes.CDLL(None, use_errno=True)

# Landlock's system calls have the same numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE = (1 << bit for bit in range(1, 6))
MAKE_DIR, MAKE_FILE, REFER, TRUNCATE = 1 << 7, 1 << 8, 1 << 13, 1 << 14
_FILE_RIGHTS = WRITE_FILE | READ_FILE | TRUNCATE
_RIGHT_COUNTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}
"""The number of file system rights in each ABI version. Later versions have at least 16."""

_PR_SET_PDEATHSIG, _PR_SET_KEEPCAPS, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 8, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_SETUID = 1 << 7


def _call_libc(function_name: str, *args: int | bytes | None) -> int:
    result: int = getattr(_libc, function_name)(
        *(ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args)
    )
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function_name} failed")
    return result


def _call_prctl(option: int, value: int, pointer: bytes | int = 0) -> None:
    _call_libc("prctl", option, value, pointer, 0, 0)


def get_landlock_abi() -> int:
    """Return the kernel's Landlock ABI version."""
    return _call_libc("syscall", _CREATE_RULESET, None, 0, 1)


def create_ruleset(grants: Iterable[tuple[str, int]], abi: int) -> int:
    """Return the descriptor of a Landlock ruleset that allows only the `(path, rights)` pairs.

    It also denies TCP and signals to other processes, where the ABI supports that.
    """
    known_rights = (1 << _RIGHT_COUNTS_BY_ABI.get(abi, 16)) - 1
    attributes = struct.pack("QQQ", known_rights, 0b11 if abi >= 4 else 0, 0b11 if abi >= 6 else 0)
    ruleset = _call_libc("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in grants:
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:
            continue
        rights &= known_rights
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _FILE_RIGHTS
        if rights:
            _call_libc("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    return ruleset


def restrict_files(ruleset: int) -> None:
    """Apply a Landlock ruleset to the calling thread."""
    _call_prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _call_libc("syscall", _RESTRICT_SELF, ruleset, 0)


def restrict_syscalls(bpf_program: bytes) -> None:
    """Apply a seccomp filter to the calling thread."""
    instructions = ctypes.create_string_buffer(bpf_program)
    header = struct.pack("HP", len(bpf_program) // 8, ctypes.addressof(instructions))
    _call_prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _call_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header)


def drop_capabilities(kept_mask: int = 0) -> None:
    """Drop every capability that is not in `kept_mask`."""
    header = struct.pack("Ii", _CAPABILITY_VERSION_3, 0)
    _call_libc("capset", header, struct.pack("6I", kept_mask, kept_mask, 0, 0, 0, 0))


def set_user_except_for_files(user_id: int) -> None:
    """Change from root to `user_id`, but keep root's identity for file access."""
    _call_prctl(_PR_SET_KEEPCAPS, 1)
    os.setresuid(user_id, user_id, user_id)
    drop_capabilities(kept_mask=_CAP_SETUID)
    _call_libc("setfsuid", 0)


def set_parent_death_signal(signal_number: int) -> None:
    """Have the kernel send `signal_number` to this process when the thread that forked it ends."""
    _call_prctl(_PR_SET_PDEATHSIG, signal_number)
