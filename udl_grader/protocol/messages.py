"""The messages between the grader process and a worker."""

import sys
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

IMPORT_STARTED, IMPORT_FINISHED = "import started", "import finished"
"""The events that a worker sends around a library import. The second comes with the CPU time."""
CELL_PREFIX = "<udl-cell-"
"""The prefix of the file names under which student code is compiled. It identifies its frames."""


class Step(NamedTuple):
    """One top-level statement of student code."""

    code: bytes
    """Its code object, marshalled."""
    reset_inputs: tuple[str, ...] = ()
    """The inputs that it overwrites with the student's own values, which are then restored."""
    sets_seed: bool = False
    """Whether it seeds a global generator. It then runs once, so that each call is a new draw."""
    optional_seconds: float = 0
    """If not 0, the answer may not need it, and it is abandoned if it raises or takes this long."""


class Script(NamedTuple):
    """The part of a submission that one answer needs.

    The answer is the function `function_name`. If that is None, the answer is the steps themselves:
    each call sets the variables `input_names`, runs the steps, and returns the variables
    `output_names`. If there are none, it returns the numbers that the last step prints.
    """

    filename: str
    steps: Sequence[Step]
    modules: Mapping[str, Sequence[Step]]
    """The student's own modules, by import name."""
    function_name: str | None
    extra_arguments: Mapping[int, str]
    """The function's extra parameters, by ascending index, and the expression to pass for each."""
    omitted_indices: Sequence[int]
    """The indices of a call's arguments for which the function has no parameter."""
    input_names: Sequence[str]
    output_names: Sequence[str]
    callable_names: Sequence[str]
    """The functions whose name the student may have reused for a value."""
    provided_globals: Mapping[str, Any]
    """The globals that the grader supplies. The functions among them become callbacks."""
    probe: bytes | None
    """The code of a function that takes the answer and a call's arguments, and makes the call."""
    files: Mapping[str, bytes]
    """The files to write in the scratch directory, by relative path."""
    banned_names: Sequence[str]
    is_side_effect_free: bool
    """Whether the code leaves its process unchanged, so that the worker can be used again."""
    probe_packages: Sequence[str] = ()
    """The packages that the probe uses, whose random generators must be seeded."""
    keywords: Sequence[str] = ()
    """The names by which the last arguments of a call are passed."""
    assumed_imports: Sequence[str] = ()
    """The handout's import statements for names that the steps read and never assign."""


class Arguments(NamedTuple):
    """The inputs of one call of an answer."""

    args: tuple[Any, ...]
    globals: Mapping[str, Any]
    seed: int = 0


def seed_generators(seed: int, packages: Sequence[str] = ()) -> None:
    """Seed the global random generators, and torch's if it is loaded or is in `packages`.

    This precedes each call, so that the grader process can replay random code draw for draw.
    """
    import random

    import numpy.random

    if "torch" in packages or "torch" in sys.modules:
        __import__("torch").default_generator.manual_seed(seed)
    random.seed(seed)
    numpy.random.seed(seed)


class Frame(NamedTuple):
    """A line of student code in a stack trace."""

    cell: str
    line: int


class FaultCategory(IntEnum):
    """The ways in which a call can give no result."""

    EXCEPTION = 0
    """The answer raised an exception."""
    REJECTED = 1
    """A function that the grader supplied raised, on the arguments that the answer gave it."""
    FORBIDDEN = 2
    """The answer used a banned name, which is the message."""
    STOPPED = 3
    """The answer exceeded a limit other than time, or ended its process."""
    TIMEOUT = 4
    """The answer exceeded its time limit. Only the grader process can report this."""


class Fault(NamedTuple):
    """Why a call gave no result."""

    category: FaultCategory
    message: str
    frames: Sequence[Frame] = ()
    """The student's frames, outermost first."""
    kind: str = ""
    """The class name of the exception, if there was one."""
    errno: int = 0
    """The error number of an `OSError`."""
    module_name: str = ""
    """The module that a `ModuleNotFoundError` names."""


class Outcome(NamedTuple):
    """The result of one call: a value or a fault, and its side effects."""

    value: Any = None
    fault: Fault | None = None
    printed: str = ""
    changed: Sequence[int] = ()
    """The indices of the arguments that were changed in place."""
    remarks: Sequence[str] = ()


class Invocation(NamedTuple):
    """Asks the worker to call a function that the answer passed to a callback."""

    parameter: int | str
    """The index or the keyword of that function among the callback's arguments."""
    args: tuple[Any, ...]


class Callback:
    """The worker's proxy for a function whose code it must not hold."""

    send_request: Callable[[int | str, tuple[Any, ...], dict[str, Any]], Any]

    def __init__(self, key: int | str) -> None:
        self.key = key
        self.__name__ = "function"

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Have the grader process run the function, and return the result."""
        return Callback.send_request(self.key, args, keywords)
