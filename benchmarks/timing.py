"""Times jobs against `python -c "import numpy"`, alternating the two."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

UDL_GRADE = str(Path(sys.executable).with_name("udl-grade"))
BASELINE_COMMAND = [sys.executable, "-c", "import numpy"]
ENVIRONMENT = dict(os.environ)


def run_command(command, exit_codes=(0, 1), **options):
    """Return the wall time in seconds, and the peak memory of the largest process in MB."""
    # Measured from a small process, since a child's peak starts at its parent's size.
    wrapper = [sys.executable, "-S", Path(__file__).with_name("measure.py"), *command]
    process = subprocess.run(
        wrapper, capture_output=True, text=True, **{"env": ENVIRONMENT, **options}
    )
    code, seconds, memory = map(float, process.stdout.split())
    if code not in exit_codes:
        sys.exit(f"{command} gave exit code {code:g}:\n{process.stderr}")
    return seconds, memory


def time_call(function):
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time, 0


def measure_job(job, round_count):
    """Return the median time of `job`, its ratio to the baseline, and the peak memory."""
    pairs = [(job(), run_command(BASELINE_COMMAND)[0]) for _ in range(round_count)]
    baseline_seconds = [baseline for _, baseline in pairs] + [
        run_command(BASELINE_COMMAND)[0] for _ in range(3 - round_count)
    ]
    seconds = statistics.median(seconds for (seconds, _), _ in pairs)
    return (
        seconds,
        seconds / statistics.median(baseline_seconds),
        max(memory for (_, memory), _ in pairs),
    )


def print_row(name, seconds, ratio, memory):
    print(
        f"{name:<58}{1000 * seconds:>9.1f}{ratio:>8.2f}{f'{memory:.0f}' if memory else '':>6}",
        flush=True,
    )


def report_timing(name, job, round_count=15, item_count=1):
    seconds, ratio, memory = measure_job(job, round_count)
    print_row(name, seconds / item_count, ratio / item_count, memory)
