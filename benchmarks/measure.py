"""Runs a command, and prints its exit code, wall time and peak memory in MB."""

import os
import sys
import time

discard_stdout = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start_time = time.perf_counter()
_, status, usage = os.wait4(
    os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=discard_stdout), 0
)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start_time, usage.ru_maxrss / 1024)
