"""Defines and parses the command line."""

import argparse
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from udl_grader.errors import UsageError

_SELECTION_HELP = "ch3, 3.1, 3.1/ReLU, all, several joined by commas, or a course's assignment"
_DEBUG_HELP = "print the traceback of each error in the grader or a plugin"
_EPILOGUE = """\
other commands (each takes --help):
{}

exit codes: 0 all passed, 1 not all passed, 2 wrong usage or unreadable input,
            3 the grader could not grade something"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Raise `UsageError`, where argparse would exit."""
        raise UsageError(f"{message}. See `{self.prog} --help`.")

    def add_flag(self, name: str, help: str) -> None:
        """Add the boolean option `name`."""
        self.add_argument(name, action="store_true", help=help)

    def add_selection(self, default: str | None = None) -> None:
        """Add the SELECTION argument, and the options that affect its meaning."""
        nargs = "?" if default else None
        self.add_argument(
            "selection", metavar="SELECTION", help=_SELECTION_HELP, nargs=nargs, default=default
        )
        self.add_course_options()

    def add_course_options(self) -> None:
        """Add `--course` and `--plugin`."""
        self.add_argument("--course", metavar="FILE", help="a course file, in TOML")
        self.add_argument(
            "--plugin", action="append", default=[], metavar="FILE", help="a .py file of exercises"
        )


class Command(NamedTuple):
    """A subcommand."""

    summary: str
    add_arguments: Callable[[_Parser], None]
    handler: str
    """The module in this package and the function that runs it, imported only when needed."""
    runs_code: bool = False


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Return the parsed `argv`, with the `Command` that it names as `command`."""
    if argv and (command := COMMANDS.get(argv[0])):
        description = f"{command.summary[0].upper()}{command.summary[1:]}."
        parser = _Parser(prog=f"udl-grade {argv[0]}", description=description)
        command.add_arguments(parser)
        parser.add_flag("--debug", _DEBUG_HELP)
        return parser.parse_args(argv[1:], argparse.Namespace(command=command))
    command_list = "\n".join(f"  {name:<12}{command.summary}" for name, command in COMMANDS.items())
    parser = _Parser(
        prog="udl-grade",
        usage="udl-grade [SELECTION] PATH... [options]",
        description="Grade answers to the notebooks of Understanding Deep Learning.\n\n"
        f"  SELECTION  {_SELECTION_HELP};\n"
        "             without one, the worksheets are recognized from the files\n"
        "  PATH       a .py file, a notebook, or a directory of them",
        epilog=_EPILOGUE.format(command_list),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    _add_grade_arguments(parser)
    grade = Command("grade a submission", _add_grade_arguments, "grade.run_grade")
    return parser.parse_intermixed_args(argv, argparse.Namespace(command=grade))


def _add_grade_arguments(parser: _Parser) -> None:
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument(
        "--format", default="text", help="text (the default), json, html, junit, github, ..."
    )
    parser.add_argument(
        "--report", action="append", default=[], metavar="FORMAT=FILE", help="also write a report"
    )
    parser.add_flag("--watch", "grade again on each save")
    parser.add_argument(
        "--seed", type=int, metavar="N", help="draw the random cases from this seed"
    )
    parser.add_course_options()
    parser.add_flag("--staff", "also report what the course hides from students")
    parser.add_flag("--for-marks", "refuse to run unless the sandbox is complete")
    parser.add_flag("--accept-risk", "with --for-marks, run even if the sandbox is incomplete")
    parser.add_flag("--version", "show the version")
    parser.add_flag("--debug", _DEBUG_HELP)


def _add_init_arguments(parser: _Parser) -> None:
    parser.add_selection()
    help = "a .py or .ipynb file that does not exist yet (default: submission.py)"
    parser.add_argument("-o", "--output", default="submission.py", metavar="FILE", help=help)


def _add_list_arguments(parser: _Parser) -> None:
    parser.add_selection("all")
    parser.add_flag("--json", "print JSON")


def _add_verify_arguments(parser: _Parser) -> None:
    parser.add_selection("all")
    parser.add_argument(
        "--seeds", type=int, default=20, metavar="N", help="how many seeds to try (default: 20)"
    )
    parser.add_flag("--mutate", "also mutate each reference, and list the mutants that still pass")


def _add_new_plugin_arguments(parser: _Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="the directory to make, such as my-course")


def _add_class_arguments(parser: _Parser) -> None:
    parser.add_selection()
    help = "a directory or zip: a file or directory for each student, or a platform's download"
    parser.add_argument("source", metavar="SOURCE", help=help)
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="where the results go")
    parser.add_argument(
        "--layout",
        metavar="NAME",
        help="plain, sections, mixed, canvas, moodle, gradescope or a plugin's (default: detect)",
    )
    parser.add_flag("--feedback", "also write a page to hand back to each student")
    parser.add_argument(
        "--gradebook", metavar="EXPORT.csv", help="a gradebook to fill in a copy of"
    )
    parser.add_argument("--column", metavar="NAME", help="which of its columns to fill")
    parser.add_argument(
        "--jobs",
        type=int,
        metavar="N",
        help="how many to grade at once (default: one for each core)",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="grade on a Dask cluster")
    parser.add_argument("--seed", type=int, metavar="N", help="in place of the secret seed in DIR")
    parser.add_flag("--accept-risk", "grade even where the sandbox is not complete")


def _add_setup_arguments(parser: _Parser) -> None:
    parser.add_argument(
        "platform", metavar="PLATFORM", help="github, gitlab, classroom50 or gradescope"
    )
    parser.add_selection()
    parser.add_argument(
        "-o", "--output", default=".", metavar="DIR", help="where the files go (default: here)"
    )
    parser.add_argument(
        "--git", metavar="URL@TAG", help="install udl-grade from there, and carry no wheel of it"
    )
    parser.add_flag("--publish-solutions", "carry your plugins even where students can read them")


COMMANDS = {
    "init": Command("write a starter file", _add_init_arguments, "browse.run_init"),
    "list": Command("list the exercises", _add_list_arguments, "browse.run_list"),
    "show": Command("explain an exercise", _Parser.add_selection, "browse.run_show"),
    "verify": Command(
        "test the exercises themselves", _add_verify_arguments, "author.run_verify", runs_code=True
    ),
    "new-plugin": Command(
        "write a package of your own exercises", _add_new_plugin_arguments, "author.run_new_plugin"
    ),
    "class": Command("grade a whole class", _add_class_arguments, "course.run_class"),
    "setup": Command(
        "write the files for grading in CI or on a platform",
        _add_setup_arguments,
        "course.run_setup",
    ),
}
