"""Builds scripts for the tests that use the sandbox directly."""

import marshal
import sys
import textwrap

import pytest

from udl_grader.protocol.messages import Script, Step

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def create_script(source, banned=()):
    """Return a script whose answer is the function `f` in `source`, and that can share a worker."""
    code = marshal.dumps(compile(textwrap.dedent(source), "<udl-cell-1>", "exec"))
    return Script("a.py", [Step(code)], {}, "f", {}, (), (), (), (), {}, None, {}, banned, True)
