"""The import hooks of a worker."""

import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

from udl_grader.protocol.messages import IMPORT_FINISHED, IMPORT_STARTED, Step
from udl_grader.protocol.packages import DISPLAY_PACKAGES
from udl_grader.worker.display_stubs import DisplayStub, ProgressBarStub

StepRunner = Callable[[Sequence[Step], dict[str, Any]], None]


class StudentModuleFinder:
    """Loads the student's own modules, stubs display libraries, and denies private packages."""

    def __init__(self, private_packages: Collection[str]) -> None:
        self._private_packages = private_packages
        self._modules: Mapping[str, Sequence[Step]] = {}

    def set_modules(self, modules: Mapping[str, Sequence[Step]], run_steps: StepRunner) -> None:
        """Make `modules` importable, in place of those of the previous script."""
        for name in self._modules:
            sys.modules.pop(name, None)
        self._modules, self._run_steps = modules, run_steps

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        """Return a spec for a module that this finder loads, or None for any other."""
        package = name.partition(".")[0]
        if name in self._modules or package in DISPLAY_PACKAGES:
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        if package in self._private_packages:
            raise ImportError(f"{package} belongs to the grader, and answers cannot use it")
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """Return None, which requests the default module object."""

    def exec_module(self, module: ModuleType) -> None:
        """Run the steps of a student's module, or fill a display module with stubs."""
        if module.__name__ in self._modules:
            self._run_steps(self._modules[module.__name__], vars(module))
        else:
            vars(module).update(
                __getattr__=DisplayStub().__getattr__,
                tqdm=ProgressBarStub,
                trange=ProgressBarStub.from_range,
            )


class ImportTimer:
    """Reports the CPU time of library imports, which does not count toward the time limit.

    Otherwise an answer's time would depend on what an earlier answer had already imported.
    """

    def __init__(self, send: Callable[[object], None]) -> None:
        self._send = send
        self._is_timing = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Return the spec that the later finders give, with a timed loader for Python source."""
        if self._is_timing:  # the outermost import covers this one
            return None
        finders: list[Any] = sys.meta_path
        for finder in finders[finders.index(self) + 1 :]:
            spec: ModuleSpec | None = finder.find_spec(name, path, target)
            if spec:
                if isinstance(spec.loader, SourceFileLoader):
                    vars(spec.loader)["exec_module"] = partial(self._time_import, spec.loader)
                return spec
        return None

    def _time_import(self, loader: SourceFileLoader, module: ModuleType) -> None:
        del vars(loader)["exec_module"]
        self._is_timing, start_seconds = True, time.process_time()
        self._send([IMPORT_STARTED])
        try:
            loader.exec_module(module)
        finally:
            self._is_timing = False
            self._send([IMPORT_FINISHED, time.process_time() - start_seconds])
