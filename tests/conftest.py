import textwrap
from contextlib import closing

import pytest
from hypothesis import settings

from udl_grader.grading.grader import Grader
from udl_grader.registry.catalog import load_catalog
from udl_grader.sandbox.process.backend import ProcessBackend

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def disable_timeouts(monkeypatch):
    """Relax the limits that depend on the machine's speed."""
    monkeypatch.setattr("udl_grader.diagnosis.edit_runner._EDIT_SEARCH_TIMEOUT_SECONDS", 60)
    monkeypatch.setattr("udl_grader.authoring.verification.MIN_TIME_MARGIN", 1)


@pytest.fixture(scope="session")
def backend():
    with closing(ProcessBackend()) as backend:
        yield backend


@pytest.fixture
def grader(backend):
    return Grader(load_catalog(), backend)


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        )
        return path

    return write_file


@pytest.fixture
def grade_exercise(grader, write_file):
    """Return a function that grades one exercise in one notebook or Python source."""

    def grade_exercise(exercise, content):
        (result,) = grader.grade(exercise, [write_file("work.py", content)]).exercises
        return result

    return grade_exercise
