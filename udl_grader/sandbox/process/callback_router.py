"""Passes each callback of a worker to the process that can run it."""

from collections.abc import Hashable
from types import FunctionType
from typing import Any

from udl_grader.sandbox import callbacks
from udl_grader.sandbox.callbacks import CallbackExecutor, CallbackRequest, Exchange, Function
from udl_grader.sandbox.config import SandboxConfig
from udl_grader.sandbox.process.exit_faults import create_memory_fault
from udl_grader.sandbox.process.reference_process import CallbackAborted, ReferenceProcess

_MAX_NESTING_DEPTH = 30
_MAX_INHERITED_FUNCTIONS = 32
"""How many functions of earlier answers a new reference process keeps, in case they recur."""
_SEED_MASK = 0x5EED5EED
"""Makes the random numbers of a callback independent of those that the answer draws."""


class CallbackRouter:
    """Keeps the callbacks of a worker's current answer.

    Callbacks are closures that cannot be pickled, so a reference process gets them by being forked
    after they exist. It is replaced only when a request has a callback that it lacks, or when the
    state of one has changed.
    """

    def __init__(
        self, config: SandboxConfig, idle_references: list[ReferenceProcess] | None
    ) -> None:
        """`idle_references` keeps a process between answers. It is None where there is no fork."""
        self.active_references: list[ReferenceProcess] = []
        """The processes that have run a callback for the current request."""
        self._config, self._idle_references = config, idle_references
        self._functions: dict[Hashable, Function] = {}
        self._keys: list[Hashable] = []
        """The key in `_functions` for each index that the worker was given."""
        self._references: list[ReferenceProcess] = []
        """The answer's processes. All but the last are kept for functions that they returned."""
        self._current_reference: ReferenceProcess | None = None
        self._local_executor = CallbackExecutor(self._functions, "local", is_limited=False)
        self._seed, self._depth = 0, 0
        self._seeded: list[ReferenceProcess | CallbackExecutor] = []
        self._state_changes: dict[ReferenceProcess, bytes] = {}

    def pack_message(self, message: object) -> bytes:
        """Pickle `message` for the worker, and keep the functions in it as callbacks."""
        return callbacks.pack_message(message, self._register)

    def start_call(self, seed: int) -> None:
        """Note that the worker has started a call of the answer, with `seed`."""
        self._seed, self._seeded = seed ^ _SEED_MASK, []

    def run_callback(
        self,
        worker_key: int | str,
        args: list[Any],
        keywords: dict[str, Any],
        links: dict[Any, Any],
        exchange: Exchange,
    ) -> bytes:
        """Run the callback that the worker requested, and return the packed reply.

        Raises `CallbackAborted` if it exceeded a limit or its process ended.
        """
        runner = self._find_runner(worker_key)
        if runner is None or self._depth >= _MAX_NESTING_DEPTH:
            return callbacks.pack_rejection("the function is unknown, or calls are nested too deep")
        seed = None if runner in self._seeded else self._seed
        if seed is not None:
            self._seeded.append(runner)
        links = {parameter: self._get_key(link) for parameter, link in links.items()}
        request = CallbackRequest(self._get_key(worker_key), args, keywords, links, seed)
        self._depth += 1
        try:
            return runner.execute(request, exchange)
        except MemoryError:
            raise CallbackAborted(lambda: create_memory_fault(self._config)) from None
        finally:
            self._depth -= 1

    def finish_call(self) -> None:
        """Fetch the state that the callbacks of this call changed, such as a list of arguments."""
        for runner in self._seeded:
            if isinstance(runner, ReferenceProcess) and (changes := runner.fetch_state_changes()):
                self._state_changes[runner] = changes

    def finish_request(self) -> None:
        """Apply the fetched state in the grader process, where the checks read it.

        A request that is repeated after a `MachineError` does not get here, so it leaves no trace.
        """
        for reference, changes in self._state_changes.items():
            reference.state.apply_changes(changes)
        self._state_changes.clear()
        self.active_references.clear()
        self._current_reference = None

    def forget_callbacks(self) -> None:
        """Drop the answer's callbacks, and keep its last process for the next answer."""
        self._functions.clear()
        self._keys.clear()
        self.active_references.clear()
        self._current_reference = None
        if self._references and self._idle_references is not None:
            self._idle_references.append(self._references.pop())
        while self._references:
            self._references.pop().close()

    def close(self) -> None:
        """Release the reference processes, and end those that an unfinished request has used."""
        for reference in self.active_references:
            reference.close()
        self.forget_callbacks()

    def close_idle_references(self) -> None:
        """End the process that is kept for the next answer, so that it gets a new one."""
        while self._idle_references:
            self._idle_references.pop().close()

    def _register(self, function: Function) -> int:
        key = _get_identity(function)
        self._functions.setdefault(key, function)
        self._keys.append(key)
        return len(self._keys) - 1

    def _get_key(self, worker_key: object) -> Hashable:
        if type(worker_key) is int and 0 <= worker_key < len(self._keys):
            return self._keys[worker_key]
        return worker_key if type(worker_key) is str else None

    def _find_runner(self, worker_key: int | str) -> ReferenceProcess | CallbackExecutor | None:
        if self._idle_references is None:
            return self._local_executor
        if isinstance(worker_key, str):
            name = worker_key.partition(":")[0]
            reference = next((each for each in self._references if each.name == name), None)
        else:
            reference = self._current_reference or self._select_reference(self._idle_references)
            self._current_reference = reference
        if reference and reference not in self.active_references:
            self.active_references.append(reference)
        return reference

    def _select_reference(self, idle_references: list[ReferenceProcess]) -> ReferenceProcess:
        """Return a process that has the current version of every callback, forking if needed."""
        if idle_references and not self._references:
            self._references.append(idle_references.pop())
        functions = self._functions
        if self._references:
            latest = self._references[-1]
            if latest.can_run(functions, self._config):
                return latest
            functions = dict([*latest.functions.items()][-_MAX_INHERITED_FUNCTIONS:]) | functions
            if not latest.has_returned_functions:
                self._references.pop().close()
        self._references.append(ReferenceProcess(dict(functions), self._config))
        return self._references[-1]


def _get_identity(function: Function) -> Hashable:
    """Return a key that is equal for two callbacks only if they are interchangeable.

    A lambda in a case generator is a new object for each submission, but without a closure it is
    the same function. Whoever keeps the key must keep `function` too.
    """
    if type(function) is FunctionType and not (
        function.__closure__ or function.__defaults__ or function.__kwdefaults__ or vars(function)
    ):
        return id(function.__code__), id(function.__globals__)
    return (id(function),)
