"""Grades students on a cluster that a plugin connects to."""

from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from udl_grader.batch.student_grading import GradingContext, StudentResult, grade_student
from udl_grader.course.platforms import Cluster
from udl_grader.course.roster import Student
from udl_grader.report.model import Report

_MAX_THREAD_COUNT = 256


def grade_on_cluster(
    students: Sequence[Student], context: GradingContext, cluster: Cluster
) -> Generator[StudentResult, None, None]:
    """Yield the result of each student, in any order.

    Only a few submissions are in memory at a time, whatever the size of the class.
    """

    def grade_files(files: Mapping[str, bytes]) -> Report:
        return cluster.grade_files(files) or context.create_crash_report()

    thread_count = min(2 * max(cluster.worker_count, 2), _MAX_THREAD_COUNT)
    executor = ThreadPoolExecutor(thread_count)
    submitted = (executor.submit(grade_student, s, context, grade_files) for s in students)
    running: set[Future[StudentResult]] = set(islice(submitted, thread_count))
    try:
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            running.update(islice(submitted, len(finished)))
            # Results come before errors, so that an error loses no finished work.
            for future in sorted(finished, key=lambda future: future.exception() is not None):
                yield future.result()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
