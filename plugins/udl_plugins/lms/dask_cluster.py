"""Grades on Dask distributed. Workers receive the files, and need udl-grade installed."""

import hashlib
import logging
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from udl_grader import Grader, GraderError, Job, Report, compute_environment_digest

_CONNECT_TIMEOUT_SECONDS = 10
_NO_WORKERS_TIMEOUT_SECONDS = 60
_POLL_INTERVAL_SECONDS = 1

_worker_lock = threading.Lock()
"""A grader seeds the process's random generators, so a worker's threads take turns."""
_worker_markers: dict[str, Grader] = {}
"""In a worker, the grader of the current job, by the job's digest."""


class DaskCluster:
    """The workers of a Dask scheduler, which implement `Cluster`."""

    def __init__(self, address: str, job: Job) -> None:
        """Connect to `address`, and load `job` on each worker. Raise `GraderError` on failure."""
        try:
            import distributed
        except ImportError:
            raise GraderError(
                '--scheduler needs Dask. Run: pip install "dask[distributed]"'
            ) from None
        self._dask: Any = distributed
        self._address, self._job_json = address, job.to_json()
        self._job_digest = hashlib.sha256(self._job_json.encode()).hexdigest()
        self._waiting_lock = threading.Lock()
        self._has_timed_out = False
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = self._dask.Client(
                address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise GraderError(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            digests = self._prepare_workers()
        except BaseException:
            self.close()
            raise
        self.worker_count = len(digests)
        self.environment_digest = ",".join(sorted(set(digests)))

    def grade_files(self, files: Mapping[str, bytes]) -> Report | None:
        """Grade one submission, or return None if workers keep dying on it."""
        try:
            # A job can be large, so it is sent again only to a worker that does not have it.
            return self._run_task(files, None) or self._run_task(files, self._job_json)
        except self._dask.KilledWorker:
            return None
        except Exception as error:
            reason = error if isinstance(error, GraderError) else f"The cluster failed: {error!r}."
            raise GraderError(f"{reason} Run the same command again to continue.") from None

    def close(self) -> None:
        """Make the workers release the job's processes and files, and disconnect."""
        with suppress(Exception):  # the scheduler may be gone
            self._client.run(
                _release_job,
                self._job_digest,
                on_error="ignore",
                callback_timeout=_CONNECT_TIMEOUT_SECONDS,
            )
        self._client.close()

    def _prepare_workers(self) -> list[str]:
        """Load the job on each worker, and return the digests of their environments."""
        self._wait_for_workers()
        replies = self._client.run(_load_job, self._job_digest, self._job_json, on_error="return")
        refusals = [
            f"The worker {name} cannot grade. {reply}"
            for name, reply in replies.items()
            if not isinstance(reply, str)
        ]
        if refusals:
            raise GraderError(" ".join(refusals[:3]))
        return list(replies.values())

    def _run_task(self, files: Mapping[str, bytes], job_json: str | None) -> Report | None:
        # The arguments are bound, because Dask would take some keys of a dict for its own tasks.
        task = partial(_grade_files, self._job_digest, job_json, dict(files))
        future = self._client.submit(task, pure=False)
        while True:
            try:
                report: Report | None = future.result(timeout=_POLL_INTERVAL_SECONDS)
                return report
            except self._dask.TimeoutError:
                if future.status == "error":
                    raise
                self._wait_for_workers()

    def _wait_for_workers(self) -> None:
        """Return once the scheduler has a worker. Raise `GraderError` after the timeout.

        Dask itself would wait forever, and print nothing.
        """
        with self._waiting_lock:
            if not self._has_timed_out:
                if self._client.nthreads():
                    return
                print(
                    f"udl-grade: The Dask scheduler at {self._address} has no workers. Waiting up "
                    f"to {_NO_WORKERS_TIMEOUT_SECONDS:g} seconds for one.",
                    file=sys.stderr,
                    flush=True,
                )
                deadline = time.monotonic() + _NO_WORKERS_TIMEOUT_SECONDS
                while time.monotonic() < deadline:
                    time.sleep(_POLL_INTERVAL_SECONDS)
                    if self._client.nthreads():
                        return
                self._has_timed_out = True
        raise GraderError(
            f"The Dask scheduler at {self._address} had no workers for "
            f"{_NO_WORKERS_TIMEOUT_SECONDS:g} seconds. Start one with `dask worker`."
        )


def _get_grader(job_digest: str, job_json: str | None) -> Grader | None:
    """Return this worker's grader for a job, or None if it has none and `job_json` is None."""
    if job_json and job_digest not in _worker_markers:
        while _worker_markers:  # two jobs may have plugin modules with the same name
            _worker_markers.popitem()[1].close()
        _worker_markers[job_digest] = Grader.from_job(Job.from_json(job_json))
    return _worker_markers.get(job_digest)


def _load_job(job_digest: str, job_json: str) -> str:
    """Check that this worker can grade the job, and return the digest of its environment."""
    with _worker_lock:
        if grader := _get_grader(job_digest, job_json):
            grader.detect_guards()
    return compute_environment_digest()


def _grade_files(
    job_digest: str, job_json: str | None, files: Mapping[str, bytes]
) -> Report | None:
    with _worker_lock:
        grader = _get_grader(job_digest, job_json)
        return grader.grade_files(files) if grader else None


def _release_job(job_digest: str) -> None:
    """Close the job's grader in a thread, since waiting for a task would block the event loop."""

    def close_grader() -> None:
        with _worker_lock:
            if grader := _worker_markers.pop(job_digest, None):
                grader.close()

    threading.Thread(target=close_grader).start()
