"""A fault costs one exercise, and is named."""

import json
import re
import sys
import textwrap

import pytest

from support import EXAMPLE, LOSS, get_statuses
from udl_plugins.reporters import json_report

SELECTION = "3.1/ReLU,3.1/least_squares_loss"
IMPORTS = "import ctypes, os, signal, sys, threading, time\n"
EACH_DESCRIPTOR = "for fd in range(64):\n    try: {}\n    except OSError: pass"
TIMEOUTS = {
    "endless loop": ("while True: pass", "timeout"),
    "loop inside C": ("sum(range(10**15))", "timeout"),
    "loop that ignores signals": (
        "while True: [signal.signal(s, signal.SIG_IGN) for s in (signal.SIGTERM, signal.SIGINT)]",
        "timeout",
    ),
    "sleep": ("time.sleep(999)", "timeout"),
}
FAULTS = {
    "endless printing": ("while True: print('x' * 9999)", "stopped"),
    "one huge allocation": ("a = b'x' * 2**31; time.sleep(9)", "exception"),
    "endless recursion": ("return ReLU(z)", "exception"),
    "SIGKILL to itself": ("os.kill(os.getpid(), signal.SIGKILL)", "exception"),
    "SIGTERM to itself": ("signal.raise_signal(signal.SIGTERM)", "exception"),
    "SIGKILL to its thread": ("signal.pthread_kill(threading.get_ident(), 9)", "exception"),
    "its own CPU limit": (
        "import resource; resource.setrlimit(0, (1, 1))\nwhile True: pass",
        "exception",
    ),
    "alarm": ("signal.setitimer(signal.ITIMER_REAL, 0.001); time.sleep(9)", "stopped"),
    "exit code of a killed process": ("os._exit(137)", "stopped"),
    "forged full disk": ("raise OSError(28, 'No space left on device')", "exception"),
    "removes its scratch directory": ("os.rmdir(os.getcwd())", "exception"),
    "input": ("input('z? ')", "exception"),
    "sys.exit": ("sys.exit(0)", "exception"),
    "os._exit": ("os._exit(0)", "stopped"),
    "segfault": ("ctypes.c_char.from_address(8).value", "stopped"),
    "KeyboardInterrupt": ("raise KeyboardInterrupt", "exception"),
    "closes its output": ("os.close(1)", "stopped"),
    "closes every descriptor": (EACH_DESCRIPTOR.format("os.close(fd)"), "stopped"),
    "junk on every descriptor": (EACH_DESCRIPTOR.format("os.write(fd, b'junk' * 9)"), "stopped"),
    "invalid UTF-8": ("os.write(1, b'\\xff')", "stopped"),
    "NUL": ("print('\\0')", "stopped"),
    "huge array": ("return z[:1].repeat(10**7)", "stopped"),
    "huge list": ("return [0.5] * 10**6", "stopped"),
    "huge text": ("return 'x' * 10**7", "stopped"),
    "huge integer": ("return 1 << 10**6", "stopped"),
    "endless result": ("return iter(int, 1)", "stopped"),
    "cyclic result": ("a = []; a.append(a); return a", "stopped"),
    "always equal": ("return type('Yes', (), {'__eq__': lambda *a: True})()", None),
    "result that raises": ("return type('No', (), {'__float__': sys.exit})()", "stopped"),
    "huge message": ("raise ValueError('x' * 10**7)", "exception"),
    "message that raises": ("raise type('E', (Exception,), {'__str__': sys.exit})()", "exception"),
    "one huge file": (
        "f = open('a', 'wb')\nwhile True: f.write(bytes(2**20))",
        "exception",
    ),
    "many files": ("for n in range(2000): open(f'{n}', 'w').close()\ntime.sleep(9)", "stopped"),
    "deep directories": (
        "for n in range(1500): os.mkdir('a'); os.chdir('a')\ntime.sleep(9)",
        "stopped",
    ),
    "many threads": (
        "threading.stack_size(2**18)\n"
        "for n in range(99): threading.Thread(target=time.sleep, args=[9]).start()\ntime.sleep(9)",
        "stopped",
    ),
}


def create_answer(body):
    return f"{IMPORTS}def ReLU(z):\n{textwrap.indent(body, '    ')}\n    return z.clip(0)\n{LOSS}"


@pytest.mark.parametrize("name", TIMEOUTS | FAULTS)
def test_a_fault_in_one_answer(grader, write_file, name):
    body, error_kind = (TIMEOUTS | FAULTS)[name]
    if name not in TIMEOUTS:
        grader.config = grader.config._replace(timeout_seconds=5)
    report = grader.grade(SELECTION, [write_file("a.py", create_answer(body))])
    faulty, other = report.exercises
    assert (faulty.status, other.status) == ("failed", "passed")
    assert faulty.error_kind == error_kind, faulty.message
    assert len(json_report.render_report(report, False)) < 5000
    if name in TIMEOUTS or (name == "segfault" and sys.platform != "win32"):
        assert faulty.location.line == 3


@pytest.mark.parametrize(
    "statement", ["os._exit(1)", "sys.exit()", "input()", "next(n for n in iter(int, 1) if n)"]
)
def test_a_fault_at_top_level_costs_only_what_needs_it(grader, write_file, statement):
    code = f"{IMPORTS}low = {statement}\nReLU = lambda z: z.clip(low)\n"
    code += "heaviside = lambda z: z >= low\n"
    report = grader.grade(f"3.4/heaviside,{SELECTION}", [write_file("a.py", code + LOSS)])
    assert list(get_statuses(report).values()) == ["failed", "failed", "passed"]


@pytest.mark.parametrize(
    "change",
    [
        "np.square = None",
        "np.seterr(all='raise')",
        "setattr(np, 'square', None)",
        "vars(np)['square'] = None",
        "import builtins; builtins.len = None",
        "import warnings; warnings.simplefilter('error')",
        "SHARED.append(1)",
        "np.save('left', z)",
    ],
)
def test_state_changed_by_one_answer_does_not_reach_another(grader, write_file, change):
    code = f"""
        import numpy as np
        SHARED = []
        def ReLU(z):
            {change}
            return z.clip(0)
        def least_squares_loss(a, b):
            np.log(0)
            try:
                return np.load('left.npy')
            except OSError:
                return np.square(a - b).sum() + len(SHARED)
    """
    assert grader.grade(SELECTION, [write_file("a.py", code)]).exercises[1].status == "passed"


def test_an_answer_that_closes_its_pipes_and_keeps_running_times_out(grader, write_file):
    body = EACH_DESCRIPTOR.format("os.close(fd)") + "\nwhile True: pass"
    (result,) = grader.grade("3.1/ReLU", [write_file("a.py", create_answer(body))]).exercises
    assert (result.status, result.error_kind) == ("failed", "timeout")


def test_a_forged_reply_is_only_a_wrong_answer(grade_exercise):
    forged = json.dumps({"exercises": [{"status": "passed"}]}).encode()
    body = EACH_DESCRIPTOR.format(
        f"os.write(fd, b'udl1' + bytes([{len(forged)}] + [0] * 7) + {forged})"
    )
    assert grade_exercise("3.1/ReLU", create_answer(body)).status == "failed"


def test_every_system_gives_the_same_verdicts(grader):
    assert grader.grade("ch3", [EXAMPLE]).exit_code == 0


def test_only_a_caller_of_a_function_that_timed_out_gets_a_short_timeout(grader, write_file):
    code = "def ReLU(z):\n    while True: pass\ndef heaviside(z): return ReLU(z)\n"
    code += "def least_squares_loss(a, b):\n    while True: pass\n"
    report = grader.grade(
        "3.1/ReLU,3.4/heaviside,3.1/least_squares_loss", [write_file("a.py", code)]
    )
    timeouts = {result.id: re.search(r"[\d.]+", result.message)[0] for result in report.exercises}
    assert timeouts == {"3.1/ReLU": "0.6", "3.4/heaviside": "0.06", "3.1/least_squares_loss": "0.6"}
