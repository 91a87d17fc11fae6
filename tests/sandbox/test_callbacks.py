"""Callbacks run under the answer's limits, and otherwise behave like ordinary functions."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pytest

from sandbox_support import create_script, linux_only
from udl_grader.protocol.messages import Arguments, FaultCategory
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.pool import Sandbox

CALL_ONCE = "def f(callback, *args): return callback(*args)"
recorded_arguments = []
call_count = 0


@pytest.fixture(params=["default", "spawn"])
def any_backend(request, backend, spawn_backend):
    return backend if request.param == "default" else spawn_backend


def get_pid():
    return os.getpid()


@linux_only
@pytest.mark.parametrize(
    ("callback", "argument", "category"),
    [
        (lambda n: sum(range(n)), 10**15, FaultCategory.TIMEOUT),
        (lambda n: time.sleep(n), 999, FaultCategory.TIMEOUT),
        (lambda n: np.ones(n).sum(), 10**10, FaultCategory.STOPPED),
        (lambda n: np.ones(n).sum(), 2**24, FaultCategory.STOPPED),
        (lambda n: os.abort(), 0, FaultCategory.STOPPED),
    ],
    ids=["cpu", "sleep", "huge allocation", "over the memory limit", "crash"],
)
def test_a_callback_that_exceeds_a_limit_fails_the_answer(run_answer, callback, argument, category):
    source = "def f(callback, n):\n    try: callback(n)\n    except BaseException: pass"
    seconds = 0.3 if category == FaultCategory.TIMEOUT else 60
    outcome = run_answer(source, callback, argument, timeout_seconds=seconds, memory_bytes=2**27)
    assert outcome.fault.category == category
    assert run_answer(CALL_ONCE, lambda n: n + 1, 1).value == 2


def test_an_endless_loop_of_callbacks_times_out(run_answer, any_backend):
    source = "def f(callback):\n    while True: callback()"
    fault = run_answer(source, get_pid, backend=any_backend, timeout_seconds=0.3).fault
    assert (fault.category, fault.frames[0].line) == (FaultCategory.TIMEOUT, 2)


@linux_only
def test_student_arguments_cannot_exhaust_the_grader_process(write_file):
    source = "def approximate(f, low, high, tolerance): return 1\n"
    source += "def four_regions(): return approximate(abs, 0.0, 1.0, 2e-15)\n"
    source += "def folding_network(D, K): return 1\n"
    source += "def folded_square(): return folding_network(10**5, 10**5)\n"
    code = "import os, subprocess, sys; _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)"
    code += "; print(os.waitstatus_to_exitcode(status), usage.ru_maxrss)"
    # A child of pytest would inherit its peak memory.
    command = [sys.executable, "-c", code, sys.executable, "-m", "udl_grader"]
    command += ["3.regions/four_regions,4.regions/folded_square", write_file("a.py", source)]
    exit_code, peak_kilobytes = map(int, subprocess.check_output(command).split()[-2:])
    assert exit_code == 1
    assert peak_kilobytes < 1100 * 1024


@linux_only
def test_large_and_text_arguments_are_accepted_within_the_limits(run_answer):
    assert run_answer(CALL_ONCE, lambda n, mode: (n + 1, mode), 10**6, "same").value == [
        10**6 + 1,
        "same",
    ]


def test_large_arguments_are_rejected_where_there_is_no_fork(run_answer, spawn_backend):
    outcome = run_answer(CALL_ONCE, lambda n: np.ones(n), 10**10, backend=spawn_backend)
    assert outcome.fault.category == FaultCategory.REJECTED


def test_state_that_a_callback_changes_is_visible_afterwards(run_answer, any_backend):
    @dataclass(slots=True)
    class Counter:
        total: int = 0

    counter, seen, array, rng, last = Counter(), {}, np.zeros(3), np.random.default_rng(0), None
    count_before = call_count

    def record(x):
        global call_count
        nonlocal last
        call_count, last, seen[x], array[x] = call_count + 1, x, counter, x
        counter.total += x
        recorded_arguments.append(x)
        return rng.random()

    draws = [run_answer(CALL_ONCE, record, x, backend=any_backend).value for x in (1, 2)]
    assert [*draws, rng.random()] == list(np.random.default_rng(0).random(3))
    assert (call_count - count_before, last, counter.total, list(array)) == (2, 2, 3, [0, 1, 2])
    assert recorded_arguments[-2:] == [1, 2]
    assert seen[1] is seen[2] is counter


def test_a_callback_sees_state_that_the_grader_changed(run_answer):
    values = [1]

    def get_value():
        return values[0]

    first = run_answer(CALL_ONCE, get_value).value
    values[0] = 2
    assert (first, run_answer(CALL_ONCE, get_value).value) == (1, 2)


@linux_only
def test_the_reference_process_is_kept_between_submissions(run_answer):
    pids = {run_answer(CALL_ONCE, lambda: os.getpid()).value for _ in range(3)}
    assert len(pids) == 1
    assert os.getpid() not in pids


def test_callbacks_work_after_the_thread_that_first_used_them_ends(run_answer):
    for _ in range(3):
        with ThreadPoolExecutor(1) as executor:
            assert executor.submit(run_answer, CALL_ONCE, get_pid).result().fault is None


def test_functions_can_be_passed_to_and_returned_from_a_callback(run_answer, any_backend):
    source = """
        def f(apply, create_adder):
            add_two = create_adder(2)
            return apply(add_two, 1), apply(function=lambda x: 10 * add_two(x), x=1)
    """
    callbacks = lambda function, x: function(x), lambda n: lambda x: x + n
    assert run_answer(source, *callbacks, backend=any_backend).value == [3, 30]


def test_a_returned_function_outlives_the_request(backend):
    source = "kept = []\ndef f(create):\n    kept.append(create())\n    return [g() for g in kept]"
    with (
        closing(Sandbox(backend, SandboxConfig())) as sandbox,
        sandbox.open_runner(create_script(source), False, 0) as runner,
    ):
        values = [runner([Arguments((lambda n=n: lambda: n,), {})])[0].value for n in (1, 2)]
    assert values == [[1], [1, 2]]


def test_endless_recursion_through_a_callback_is_the_answers_fault(run_answer, any_backend):
    source = "def f(apply):\n    def recurse(): return apply(recurse)\n    return recurse()"
    outcome = run_answer(source, lambda function: function(), backend=any_backend)
    assert outcome.fault.category == FaultCategory.REJECTED


def test_random_callbacks_are_repeatable_and_independent_of_the_answer(run_answer, any_backend):
    source = "def f(draw): return draw(), draw(), np.random.random()"
    first, second = (
        run_answer(source, lambda: np.random.random(), backend=any_backend).value for _ in range(2)
    )
    assert first == second
    assert len(set(first)) == 3
