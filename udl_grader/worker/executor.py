"""Turns a `Script` into a function, and reports what each call of it did."""

import builtins
import io
import marshal
import math
import os
import pickle
import re
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import numpy.random

from udl_grader.protocol import limits
from udl_grader.protocol.messages import (
    CELL_PREFIX,
    Arguments,
    Fault,
    FaultCategory,
    Frame,
    Outcome,
    Script,
    Step,
    seed_generators,
)
from udl_grader.worker import numpy_compat
from udl_grader.worker.bans import BanFilter, BannedNameError
from udl_grader.worker.channel import RejectedArgumentsError
from udl_grader.worker.console import OutputError
from udl_grader.worker.display_stubs import DisplayStub
from udl_grader.worker.imports import StudentModuleFinder
from udl_grader.worker.steps import run_step

_MISSING_NAME_ERRORS = (NameError, ImportError, AttributeError)
_NUMBER_PATTERN = r"-?(?<![\w.])\d+\.?\d*(?:e[-+]?\d+)?"
_MAX_INNER_FRAMES = 4
_PROCESS_PACKAGES = ("subprocess", "multiprocessing")


class ScriptExecutor:
    """Executes the answer in one `Script`."""

    def __init__(
        self, script: Script, finder: StudentModuleFinder, take_output: Callable[[], str]
    ) -> None:
        """Write the script's files and register its modules. No student code runs yet."""
        self._script, self._take_output = script, take_output
        self._setup_errors: list[BaseException] = []
        self._namespace: dict[str, Any] | None = None
        self._has_seeded = False
        self._bans = BanFilter(script.banned_names)
        finder.set_modules(script.modules, self._run_setup_steps)
        for path, content in script.files.items():
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            with open(path, "wb") as file:
                file.write(content)
        seed_generators(0, script.probe_packages)

    def call(self, call: Arguments) -> Outcome:
        """Call the answer, and return its value or its fault."""
        before = _fingerprint_arguments(call.args)
        value = fault = None
        try:
            function = self._load_function(call.globals)
            seed_generators(call.seed)
            if self._script.probe:
                probe_globals = {"np": np, "__builtins__": builtins}
                probe = FunctionType(marshal.loads(self._script.probe), probe_globals)
                value = probe(function, *call.args)
            else:
                value = function(*call.args)
        except BaseException as error:
            is_caused_by_setup = self._setup_errors and isinstance(error, _MISSING_NAME_ERRORS)
            fault = _create_fault(self._setup_errors[0] if is_caused_by_setup else error)
        try:
            printed = self._take_output()
        except OutputError as error:
            printed = ""
            fault = Fault(FaultCategory.STOPPED, str(error), fault.frames if fault else ())
        after = _fingerprint_arguments(call.args) if self._script.function_name else before
        changed = [index for index in before if before[index] != after[index]]
        return Outcome(value, fault, printed, changed, numpy_compat.take_remarks())

    def _load_function(self, case_globals: Mapping[str, Any]) -> Callable[..., Any]:
        """Return the answer as a function of a case's arguments. The steps run only once."""
        script = self._script
        name = script.function_name
        if name is None:
            return lambda *args: self._run_top_level_code(args, case_globals)
        if self._namespace is None:
            self._namespace = self._create_namespace()
            self._namespace.update(case_globals)
            self._run_setup_steps(script.steps, self._namespace)
            if any(step.optional_seconds for step in script.steps):
                self._namespace.update(script.provided_globals)
        namespace = self._namespace
        namespace.update(case_globals)
        if name not in namespace:
            raise NameError(f"the code that should define {name} did not run")
        function: Callable[..., Any] = namespace[name]

        def call_adapted(*args: Any) -> Any:
            adapted = [arg for index, arg in enumerate(args) if index not in script.omitted_indices]
            for index, expression in script.extra_arguments.items():
                adapted.insert(index, eval(expression, namespace))
            count = len(adapted) - len(script.keywords)
            keywords = dict(zip(script.keywords, adapted[count:], strict=True))
            return function(*adapted[:count], **keywords)

        is_adapted = script.extra_arguments or script.omitted_indices or script.keywords
        return call_adapted if is_adapted else function

    def _create_namespace(self) -> dict[str, Any]:
        module = sys.modules["__submission__"] = ModuleType("__submission__")
        namespace, bans = vars(module), self._bans
        # A notebook can run for weeks on an import whose cell was deleted.
        namespace.update(np=bans.filter_module(np), math=bans.filter_module(math))
        namespace.update(display=print, get_ipython=DisplayStub(), __builtins__=bans.builtins)
        for statement in self._script.assumed_imports:
            with suppress(ImportError):
                exec(statement, namespace)
        namespace.update(
            self._script.provided_globals, __file__=os.path.abspath(self._script.filename)
        )
        return namespace

    def _run_setup_steps(self, steps: Sequence[Step], namespace: dict[str, Any]) -> None:
        """Run `steps`. An error is reported only if the answer later misses a name."""
        functions = {}
        namespace["__builtins__"] = self._bans.builtins
        for step in steps:
            try:
                run_step(step, namespace)
            except BaseException as error:
                self._setup_errors.append(error)
            for name in self._script.callable_names:
                if callable(value := namespace.get(name)) and not isinstance(value, DisplayStub):
                    functions[name] = value
        namespace.update(functions)

    def _run_top_level_code(self, args: tuple[Any, ...], case_globals: Mapping[str, Any]) -> Any:
        script = self._script
        inputs = dict(zip(script.input_names, args, strict=True))
        namespace = self._create_namespace()
        namespace.update(inputs, **case_globals)
        for step in script.steps:
            if step.sets_seed and self._has_seeded:
                continue
            self._has_seeded |= step.sets_seed
            if not script.output_names and step is script.steps[-1]:
                return _capture_printed_numbers(step, namespace)
            run_step(step, namespace)
            namespace.update({name: inputs[name] for name in step.reset_inputs})
        for name in script.output_names:
            if name not in namespace:
                raise NameError(f"{name} is never assigned")
        values = [namespace[name] for name in script.output_names]
        return values if len(values) > 1 else values[0]


def _capture_printed_numbers(step: Step, namespace: dict[str, Any]) -> list[float]:
    with redirect_stdout(io.StringIO()) as output:
        run_step(step, namespace)
    return [float(number) for number in re.findall(_NUMBER_PATTERN, output.getvalue())]


def _fingerprint_arguments(args: tuple[Any, ...]) -> dict[int, object]:
    """Return, by index, a value for each mutable argument that changes when the argument does."""
    fingerprints: dict[int, object] = {}
    for index, arg in enumerate(args):
        if type(arg) is np.ndarray:
            fingerprints[index] = arg.shape, arg.tobytes()
        elif type(arg) in (list, dict):
            try:
                fingerprints[index] = pickle.dumps(arg)
            except Exception:
                fingerprints[index] = None
    return fingerprints


def _is_raised_in(error: BaseException, packages: Sequence[str]) -> bool:
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(str(f.f_globals.get("__name__")).partition(".")[0] in packages for f in frames)


def _create_fault(error: BaseException) -> Fault:
    frames = [
        Frame(frame.f_code.co_filename, line or 0)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(CELL_PREFIX)
    ]
    try:
        message = str(error)[: limits.MAX_SHOWN_CHARACTERS]
    except BaseException:
        message = ""
    frames = frames[:1] + frames[1:][-_MAX_INNER_FRAMES:]
    fault = Fault(FaultCategory.EXCEPTION, message, frames, type(error).__name__)
    match error:
        case BannedNameError():
            return fault._replace(category=FaultCategory.FORBIDDEN)
        case RejectedArgumentsError():
            return fault._replace(category=FaultCategory.REJECTED, kind="ValueError")
        case MemoryError():
            return fault._replace(kind="MemoryError")
        case OSError() if _is_raised_in(error, _PROCESS_PACKAGES):
            return fault._replace(category=FaultCategory.FORBIDDEN, message="a subprocess")
        case OSError(errno=int(number)):
            return fault._replace(errno=number)
        case ModuleNotFoundError(name=str(name)):
            return fault._replace(module_name=name)
    return fault
