"""The `udl-grade` command. It imports very little until it knows which subcommand to run."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from importlib import import_module
from typing import NoReturn

from udl_grader.cli.arguments import COMMANDS, parse_arguments
from udl_grader.cli.output import enable_debug_log, log_error
from udl_grader.errors import GraderError, UsageError


def run() -> NoReturn:
    """Run the command with the arguments of this process, and exit."""
    gc.disable()  # imports create many objects and no garbage
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        exit_code = main(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        exit_code = 130
    except BrokenPipeError:
        exit_code = 141
    os._exit(exit_code)  # unloading the modules would add a tenth to the time


def main(argv: Sequence[str]) -> int:
    """Run the command with the arguments `argv`, and return its exit code."""
    try:
        # The sandbox takes as long to start as the imports below, so it starts first.
        with _start_backend(argv) as backend:
            arguments = parse_arguments(argv)
            if arguments.debug:
                enable_debug_log()
            module, function = arguments.command.handler.split(".")
            run_command = getattr(import_module(f"{__name__}.{module}"), function)

            gc.freeze()
            gc.set_threshold(50_000, 1, 1)  # syntax trees are many objects, and little garbage
            gc.enable()
            arguments.backend = backend
            return int(run_command(arguments))
    except (UsageError, GraderError) as error:
        log_error(error)
        return 2 if isinstance(error, UsageError) else 3


def _start_backend(argv: Sequence[str]) -> AbstractContextManager[object]:
    if not argv or {"-h", "--help"} & set(argv):
        return nullcontext()
    from udl_grader.sandbox.process.backend import ProcessBackend
    from udl_grader.sandbox.process.launcher import SINGLE_THREAD_ENVIRONMENT

    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    runs_code = argv[0] not in COMMANDS or COMMANDS[argv[0]].runs_code
    return closing(ProcessBackend()) if runs_code else nullcontext()
