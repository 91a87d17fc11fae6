import sys
from contextlib import closing

import pytest

from sandbox_support import create_script
from udl_grader.grading.grader import Grader
from udl_grader.protocol.messages import Arguments
from udl_grader.registry.catalog import load_catalog
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.pool import Sandbox
from udl_grader.sandbox.process.backend import ProcessBackend

SYSTEMS = {
    "this kernel": {},
    "landlock 1": {"max_landlock_abi": 1},
    "landlock 4": {"max_landlock_abi": 4},
    "no landlock": {"max_landlock_abi": 0},
    "portable": {"max_landlock_abi": 0, "use_seccomp": False},
}


@pytest.fixture(scope="session")
def spawn_backend():
    with closing(ProcessBackend(use_fork=False)) as backend:
        yield backend


@pytest.fixture(params=SYSTEMS if sys.platform == "linux" else ["portable"])
def system(request):
    return request.param


@pytest.fixture
def grader(system, backend, spawn_backend):
    """Return a grader for each kind of system, with a short time limit."""
    settings = SandboxConfig(timeout_seconds=0.6, **SYSTEMS[system])
    return Grader(load_catalog(), spawn_backend if system == "portable" else backend, settings)


@pytest.fixture
def run_answer(backend):
    """Return a function that calls `f` in some source code, and returns the outcome."""

    def run(source, *args, backend=backend, banned=(), **config):
        sandbox = Sandbox(backend, SandboxConfig(**config))
        with (
            closing(sandbox),
            sandbox.open_runner(create_script(source, banned), False, 0) as runner,
        ):
            return runner([Arguments(args, {})])[0]

    return run
