"""Reads what a running process has used.

On Linux this reads /proc directly. It runs for every answer, and importing psutil would add a
tenth to the command's start-up time.
"""

import os
import re
import sys
from contextlib import suppress
from typing import NamedTuple

_FIELD = re.compile(rb"\n(VmHWM|VmRSS|VmData|Threads|wchar):\s*(\d+)")
_STATE_INDEX, _CPU_TICK_INDICES = 0, (11, 12)


class ProcessStats(NamedTuple):
    """The cumulative usage of a process. A value that the system does not report is 0."""

    cpu_seconds: float = 0.0
    peak_memory_bytes: int = 0
    """The peak resident memory, or the current one where the peak is not reported."""
    reserved_memory_bytes: int = 0
    """The size of the writable mappings, which RLIMIT_DATA limits."""
    written_bytes: int = 0
    thread_count: int = 0


def read_stats(pid: int, main_thread_only: bool = False) -> ProcessStats:
    """Return the usage of process `pid`, or all zeros if it no longer exists.

    With `main_thread_only`, the CPU time of other threads is left out on Linux.
    """
    if sys.platform != "linux":
        return _read_portable_stats(pid)
    stat = _read_stat_fields(f"{pid}/task/{pid}" if main_thread_only else str(pid))
    ticks = sum(int(stat[index]) for index in _CPU_TICK_INDICES) if stat else 0
    text = _read_proc_file(f"{pid}/status") + _read_proc_file(f"{pid}/io")
    fields = {name: int(value) for name, value in _FIELD.findall(text)}
    return ProcessStats(
        cpu_seconds=ticks / os.sysconf("SC_CLK_TCK"),
        peak_memory_bytes=1024 * fields.get(b"VmHWM", fields.get(b"VmRSS", 0)),
        reserved_memory_bytes=1024 * fields.get(b"VmData", 0),
        written_bytes=fields.get(b"wchar", 0),
        thread_count=fields.get(b"Threads", 0),
    )


def is_thread_runnable(pid: int, thread_id: int | str) -> bool:
    """Return whether a thread is running, or waiting for a core or a disk. Linux only."""
    stat = _read_stat_fields(f"{pid}/task/{thread_id}")
    return bool(stat) and stat[_STATE_INDEX] in b"RD"


def is_process_runnable(pid: int) -> bool:
    """Return whether any thread of process `pid` is runnable. Linux only."""
    try:
        thread_ids = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return False
    return any(is_thread_runnable(pid, thread_id) for thread_id in thread_ids)


def _read_stat_fields(directory: str) -> list[bytes]:
    """Return the fields of a `stat` file that follow the command name."""
    return _read_proc_file(f"{directory}/stat").rpartition(b")")[2].split()


def _read_proc_file(path: str) -> bytes:
    try:
        with open(f"/proc/{path}", "rb", buffering=0) as file:
            return file.read(2**14)
    except OSError:
        return b""


def _read_portable_stats(pid: int) -> ProcessStats:
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if psutil.WINDOWS:  # a venv's python runs the real one as a child
            process = (process.children() or [process])[0]
        return ProcessStats(
            cpu_seconds=sum(process.cpu_times()[:2]),
            peak_memory_bytes=process.memory_info().rss,
            written_bytes=process.io_counters().write_bytes if psutil.WINDOWS else 0,
            thread_count=process.num_threads(),
        )
    return ProcessStats()
