"""A banned name is either enforced or rejected where it is defined."""

import numpy as np
import pytest

from support import EXAMPLE
from udl_grader import Exercise, UsageError, Worksheet, grade
from udl_grader.protocol.messages import FaultCategory

INVALID_NAMES = [
    *("list.sort", "numpy.ndarray.clip", "numpy.add.reduce", "scipy.sparse.csr_array.dot"),
    *("numpy.convolv", "numpy.linalg.dett", "math.nothing", "scipy.stat", "builtins.sort"),
    *("np.sum", "convolve", "sorted()", ""),
]


def create_source(body):
    return f"def f():\n    z = np.array([2.0, 1.0])\n    {body}"


@pytest.mark.parametrize(
    ("ban", "body"),
    [
        ("sorted", "sorted(z)"),
        ("builtins.sum", "list(map(sum, [z]))"),
        ("sum", "import builtins; builtins.sum(z)"),
        ("sum", "eval('sum([1])', {})"),
        ("numpy.max", "np.amax(z)"),
        ("numpy.amax", "np.max(z)"),
        ("numpy.abs", "np.absolute(z)"),
        ("numpy.convolve", "np.ma.convolve(z, z)"),
        ("numpy.convolve", "exec('from numpy import *; convolve([1], [1])')"),
        ("numpy.convolve", "from numpy._core.numeric import convolve as c; c(z, z)"),
        ("numpy.convolve", "import numpy.matlib as m; m.convolve(z, z)"),
        ("numpy.convolve", "__import__('numpy').convolve(z, z)"),
        (
            "numpy.convolve",
            "import importlib; importlib.import_module('.ma', 'numpy').convolve(z, z)",
        ),
        ("numpy.fft", "import importlib; importlib.__import__('numpy.fft')"),
        ("numpy.fft", "np.fft.fft(z)"),
        ("math.exp", "exec('from math import *; exp(1)')"),
        ("os.path.join", "import os; os.path.join('a', 'b')"),
    ],
)
def test_a_ban_covers_other_names_for_the_object(run_answer, ban, body):
    fault = run_answer(create_source(body), banned=[ban]).fault
    assert (fault.category, fault.message) == (FaultCategory.FORBIDDEN, ban)


@pytest.mark.parametrize(
    ("ban", "body"),
    [
        ("sorted", "import statistics; statistics.median(z)"),
        ("sum", "np.sum(z), z.sum()"),
        ("sum", "sum = lambda values: 3; sum(z)"),
        ("numpy.sum", "sum(z), np.mean(z), np.average(z, weights=z)"),
        ("numpy.power", "np.random.power(2)"),
        ("numpy.convolve", "np.polymul(z, z)"),
        ("numpy.convolve", "exec('from numpy import *; from math import *; ones(floor(pi))')"),
        ("numpy.convolve", "import sys; sys.marker = 1; assert sys.modules['sys'].marker"),
        ("numpy.convolve", "import scipy.special as s; s.erf(z)"),
    ],
)
def test_a_ban_leaves_libraries_and_other_names_alone(run_answer, ban, body):
    assert run_answer(create_source(body), banned=[ban]).fault is None


def test_library_methods_work_when_their_package_is_banned(run_answer):
    source = "def f(z): return z.std(), str(z)"
    assert run_answer(source, np.ones(2), banned=["numpy"]).value == [0, "[1. 1.]"]


def double(x):
    """Return twice x."""
    return 2 * x


@pytest.mark.parametrize("banned", [*([name] for name in INVALID_NAMES), "sorted"])
def test_an_exercise_rejects_a_ban_that_cannot_be_enforced(banned):
    with pytest.raises(ValueError, match="banned"):
        Exercise(Worksheet("w", "W"), double, banned=banned)


@pytest.mark.parametrize("name", INVALID_NAMES)
def test_a_course_rejects_a_ban_that_cannot_be_enforced(write_file, name):
    course = write_file("course.toml", f"version = 1\nbanned_imports = ['{name}']")
    with pytest.raises(UsageError, match="banned_imports"):
        grade("3.1/ReLU", EXAMPLE, course=course)


def test_valid_bans_are_accepted_even_if_the_package_is_not_installed():
    names = [
        "sorted",
        "numpy.ndarray",
        "numpy.random.normal",
        "scipy.stats.norm",
        "flax.linen.Conv",
    ]
    assert Exercise(Worksheet("w", "W"), double, banned=names).banned == names
