"""The worker's main loop: receive a request, call the answer, and reply."""

import marshal
import pickle
import sys
import warnings
from collections.abc import Callable, Collection, Sequence
from typing import NoReturn

import numpy as np

from udl_grader.protocol import serialization
from udl_grader.protocol.messages import (
    Arguments,
    Callback,
    Fault,
    FaultCategory,
    Outcome,
    Script,
    Step,
)
from udl_grader.worker import numpy_compat
from udl_grader.worker.channel import Channel
from udl_grader.worker.executor import ScriptExecutor
from udl_grader.worker.imports import ImportTimer, StudentModuleFinder

_WARM_UP_SOURCE = "def f(x): return np.sum(np.maximum(x, 0) ** 2 + x.clip(0)), x"


def prepare_interpreter() -> None:
    """Do the setup that is the same for every worker."""
    warnings.simplefilter("ignore")
    numpy_compat.install_patches()


def warm_up_worker() -> None:
    """Run a trusted script, so that Python and NumPy do their first-use setup before any fork."""
    code = marshal.dumps(compile(_WARM_UP_SOURCE, "", "exec"))
    script = Script("", [Step(code)], {}, "f", {}, (), (), (), (), {}, None, {}, (), True)
    request = pickle.dumps((script, Arguments((np.ones(3),), {})), protocol=5)
    for _ in range(10):
        script, call = pickle.loads(request)
        serialization.encode_reply(
            ScriptExecutor(script, StudentModuleFinder(()), lambda: "").call(call)
        )


def serve_requests(
    channel: Channel,
    take_output: Callable[[], str],
    private_packages: Collection[str],
    banned_names: Sequence[str],
) -> NoReturn:
    """Answer requests until the channel closes. The process must already be confined.

    `take_output` returns what was printed since it was last called. `banned_names` apply to every
    script, in addition to its own.
    """
    Callback.send_request = channel.run_callback
    finder = StudentModuleFinder(private_packages)
    sys.meta_path[:0] = finder, ImportTimer(channel.send)
    while True:
        script, calls = channel.receive()
        if script:
            script = script._replace(banned_names=[*script.banned_names, *banned_names])
            executor = ScriptExecutor(script, finder, take_output)
        for call in calls:
            _send_outcome(channel, executor.call(call))


def _send_outcome(channel: Channel, outcome: Outcome) -> None:
    try:
        channel.send(outcome)
        return
    except serialization.UnsendableError as error:
        message = f"The result {error}."
    except BaseException as error:
        message = f"The result is not data: reading it gave {type(error).__name__}."
    channel.send(Outcome(fault=Fault(FaultCategory.STOPPED, message)))
