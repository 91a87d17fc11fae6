"""An answer has its full limits, whatever earlier answers did in the same worker."""

from contextlib import closing

import pytest

from sandbox_support import create_script, linux_only
from udl_grader.protocol.messages import Arguments, FaultCategory
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.pool import Sandbox

GET_PID = "import os\nf = os.getpid"
SPIN = "import time\ndef f():\n    end = time.process_time() + {}\n    while time.process_time() < end: pass"


def run_answers(backend, sources, **config):
    outcomes = []
    with closing(Sandbox(backend, SandboxConfig(**config))) as sandbox:
        for source in sources:
            with sandbox.open_runner(create_script(source), False, 0) as runner:
                outcomes += runner([Arguments((), {})])
    return outcomes


@pytest.mark.parametrize(
    ("source", "is_reused"),
    [
        ("def f(): print(1)", True),
        ("def f(): np.kept = np.ones(2**23)", False),
        pytest.param("def f(): np.kept = np.zeros(2**26)", False, marks=linux_only),
        ("def f(): open('left', 'w').close()", False),
        (SPIN.format(1.1), False),
    ],
)
def test_a_worker_is_reused_only_if_nothing_is_left_in_it(backend, source, is_reused):
    before, outcome, after = run_answers(backend, [GET_PID, source, GET_PID])
    assert (outcome.fault, before.value == after.value) == (None, is_reused)


def test_cpu_time_is_counted_for_each_answer(backend):
    *within, over = run_answers(
        backend, [SPIN.format(0.15)] * 3 + [SPIN.format(0.35)], timeout_seconds=0.3
    )
    assert [outcome.fault for outcome in within] == [None] * 3
    assert over.fault.category == FaultCategory.TIMEOUT


def test_importing_a_library_does_not_count_as_cpu_time(run_answer):
    assert (
        run_answer("def f():\n    import scipy.stats\n    return 1", timeout_seconds=0.1).value == 1
    )


@linux_only
def test_a_brief_peak_over_the_memory_limit_is_always_noticed(run_answer):
    fault = run_answer("def f(): return np.ones(2**23).sum()", memory_bytes=2**26).fault
    assert (fault.category, fault.kind) == (FaultCategory.STOPPED, "MemoryError")


def test_waiting_for_a_busy_thread_is_not_sleep(backend):
    source = SPIN.format(0.5).replace("def f", "def spin")
    source += "\nimport threading\ndef f(): t = threading.Thread(target=spin); t.start(); t.join()"
    with (
        closing(Sandbox(backend, SandboxConfig())) as sandbox,
        sandbox.open_runner(create_script(source), False, 0) as runner,
    ):
        runner([Arguments((), {})])
    assert runner.usage.sleep_seconds < 0.3 < runner.usage.cpu_seconds
