"""Times what the guards add to a submission: `python benchmarks/confinement.py`, on Linux."""

import os
import statistics
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from udl_grader.discovery import find_entry_points, get_private_packages
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.process import scratch
from udl_grader.sandbox.process.guards import confine

private, directory = get_private_packages(find_entry_points()), scratch.create_directory()
start_time = time.perf_counter()
confine.prepare_guards(private, directory)
print(f"once, in the fork server    {1000 * (time.perf_counter() - start_time):6.1f} ms")


def time_worker(is_confined):
    start_time = time.perf_counter()
    if not (pid := os.fork()):
        if is_confined:
            confine.apply_guards(SandboxConfig(tuple(private)), directory)
        os._exit(0)
    os.waitpid(pid, 0)
    return time.perf_counter() - start_time


added_seconds = statistics.median(time_worker(True) - time_worker(False) for _ in range(200))
print(f"for each worker             {1000 * added_seconds:6.1f} ms")
scratch.remove_directory(directory)
