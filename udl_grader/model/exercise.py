"""Exercises and worksheets, and the trial in which an exercise's checks test one answer."""

from __future__ import annotations

import inspect
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from importlib.util import find_spec
from typing import Any, TypeVar, cast

import numpy as np

from udl_grader.model.case import Call, Case, Cases
from udl_grader.model.handout import Cells
from udl_grader.model.wrong import Wrong
from udl_grader.protocol.banned_names import find_ban_error
from udl_grader.protocol.messages import Arguments, Outcome, seed_generators
from udl_grader.protocol.serialization import round_trip
from udl_grader.report.pictures import Picture

Function = Callable[..., Any]
Check = Callable[["Trial"], None]
"""Tests an answer, and raises `Wrong` to fail it."""
RunCalls = Callable[[Sequence[Arguments]], Sequence[Outcome]]
"""Calls an answer once for each item."""
_FunctionT = TypeVar("_FunctionT", bound=Function)
_CasesT = TypeVar("_CasesT", bound=Cases)


class Worksheet:
    """A group of exercises. Selecting its `chapter`, such as `ch3`, selects it too."""

    def __init__(self, id: str, title: str, *, chapter: str = "", not_graded: str = "") -> None:
        """Create an empty worksheet. `not_graded` describes the tasks that no exercise covers."""
        if not re.fullmatch(r"[\w.-]+", id):
            raise ValueError(f"the worksheet id {id!r} may contain only letters, digits and ._-")
        self.id, self.title, self.chapter, self.not_graded = id, title, chapter, not_graded
        self.exercises: list[Exercise] = []
        self.plugin = ""
        """The name of the plugin that offers it. The catalog sets this."""


class Exercise:
    """One thing for a student to implement. The reference's signature and docstring are the task.

    docs/exercises.md describes each option.
    """

    def __init__(
        self,
        worksheet: Worksheet,
        reference: Function,
        cases: Cases | None = None,
        *,
        equation: str = "",
        checks: Sequence[Check] = (),
        returns: str = "",
        placeholder: Function | float | None = None,
        cells: Cells | None = None,
        hints: Sequence[str] = (),
        name: str = "",
        aliases: Sequence[str] = (),
        added: Sequence[str] = (),
        points: float = 1,
        banned: Sequence[str] = (),
        provided: Mapping[str, Any] | None = None,
        supplied: Sequence[str] = (),
        probe: Function | None = None,
        requires: Sequence[str] = (),
        picture: Callable[..., Picture | None] | None = None,
    ) -> None:
        """Add the exercise to `worksheet`. Raise `ValueError` if an option is invalid."""
        self.worksheet, self.reference = worksheet, reference
        self.name = name or reference.__name__
        self.equation, self.hints, self.points, self.cells = equation, hints, points, cells
        self.aliases = aliases
        """The names that older versions of the notebook gave it."""
        self.added = added
        """The parameters that older versions of the notebook did not have."""
        self.checks = checks
        """If empty, the results must be close to the reference's."""
        self.returns = returns.split()
        """A name for each part of the result."""
        self.placeholder = placeholder
        """What the notebook's stub does, or the number that fills its result."""
        self.banned = banned
        """Modules and functions that would do the task for the student, as `numpy.convolve`."""
        self.provided = provided or {}
        """Globals that the notebook comes with. Outside a copy of it, the grader supplies them."""
        self._extra_supplied = supplied
        self.probe = probe
        """`probe(answer, *args)` runs in the worker, to convert objects to plain data.

        Its code is sent there, so it must import what it uses, and must contain no solution.
        """
        self.requires = requires
        """The packages without which it cannot be graded."""
        self.picture = picture
        """Takes the `Evidence` of a failure, and draws it in place of the general pictures."""
        self.generate_cases: Cases = cases or (lambda rng: [Case()])
        self.mistakes: list[Function] = []
        self.variants: list[Function] = []
        self.variant_end_dates: dict[Function, str] = {}
        self.equivalents: dict[str, str] = {}
        self.plugin_error = ""
        """Why it cannot be graded, if its plugin is broken."""
        self._validate_options()
        worksheet.exercises.append(self)

    def cases(self, generate: _CasesT) -> _CasesT:
        """Set the cases. Small fixed ones should come first, so that a failure is easy to read."""
        self.generate_cases = generate
        return generate

    def mistake(self, function: _FunctionT) -> _FunctionT:
        """Add a wrong answer that the cases must reject. Its docstring is the diagnosis."""
        self.mistakes.append(function)
        return function

    def add_mistake(self, name: str, text: str, function: Function) -> Function:
        """Add `function` as the mistake `name`, whose diagnosis is `text`, and return the mistake.

        This is for mistakes that are built in a loop or by a factory. `function` is not changed.
        """
        return self.mistake(create_mistake(name, text, function))

    def variant(self, function: _FunctionT) -> _FunctionT:
        """Add another reading of the task that must pass. Its docstring, if any, is a remark."""
        self.variants.append(function)
        return function

    def variant_before(self, date: str) -> Callable[[_FunctionT], _FunctionT]:
        """Return a decorator that adds a variant for copies of the handout from before `date`.

        `date`, as YYYY-MM-DD, is when the handout stopped asking for that reading.
        """

        def add_variant(function: _FunctionT) -> _FunctionT:
            self.variant_end_dates[function] = date
            return self.variant(function)

        return add_variant

    def equivalent(self, *fragments: str, because: str) -> None:
        """Tell `verify --mutate` that these mutations of the reference leave it right.

        Each of `fragments` is a part of a mutated line, as `verify` prints it, with the change.
        """
        self.equivalents |= dict.fromkeys(fragments, because)

    @property
    def id(self) -> str:
        """The worksheet's id and the name, such as `3.1/ReLU`."""
        return f"{self.worksheet.id}/{self.name}"

    @cached_property
    def qualified_name(self) -> str:
        """A function name that no other worksheet uses, such as `sigmoid_5_2`."""
        return re.sub(r"\W", "_", f"{self.name}_{self.worksheet.id}")

    @cached_property
    def supplied(self) -> tuple[str, ...]:
        """The globals that every case sets, so that the student's code for them is never run."""
        return *_get_keyword_only_parameters(self.reference), *self._extra_supplied

    @property
    def names(self) -> tuple[str, ...]:
        """Every name that an answer may have."""
        return self.qualified_name, self.name, *self.aliases

    @property
    def task(self) -> str:
        """The text of the task."""
        return inspect.cleandoc(self.reference.__doc__ or "")

    @property
    def title(self) -> str:
        """The first line of the task."""
        return self.task.partition("\n")[0].rstrip(".")

    @cached_property
    def signature(self) -> inspect.Signature:
        """The signature that the student writes. Keyword-only parameters are globals to them."""
        signature = inspect.signature(self.reference)
        parameters = [p for p in signature.parameters.values() if p.kind != p.KEYWORD_ONLY]
        return signature.replace(parameters=parameters)

    @property
    def parameters(self) -> list[str]:
        """The names of a case's arguments."""
        if self.probe:
            return list(inspect.signature(self.probe).parameters)[1:]
        return list(self.signature.parameters)

    def find_ungradable_reason(self) -> str:
        """Return why no answer can be graded on this machine, or an empty string."""
        missing = " ".join(package for package in self.requires if not find_spec(package))
        advice = f"It needs {missing}, which is not installed. Run: pip install {missing}"
        return self.plugin_error or (missing and advice)

    def name_arguments(self, case: Case) -> list[tuple[str, Any]]:
        """Return the name and the value of each argument and global of `case`."""
        return [*zip(self.parameters, case.args, strict=False), *case.globals.items()]

    def evaluate(self, function: Function, case: Case) -> Any:
        """Call one of the author's functions on a copy of `case`, as an answer is called."""
        case = case.copy()
        keywords = _get_keyword_only_parameters(function) if case.globals else ()
        if names := [name for name in keywords if name in case.globals]:
            function = partial(function, **{name: case.globals[name] for name in names})
        return self.probe(function, *case.args) if self.probe else function(*case.args)

    def _validate_options(self) -> None:
        if not self.reference.__doc__:
            raise ValueError(f"the reference of {self.id} needs a docstring, which is the task")
        if self.cells and not (self.returns or self.cells.printed):
            raise ValueError(f"{self.id} needs `returns`, to name the variables its cells assign")
        if isinstance(self.banned, str):
            raise ValueError(f"`banned` of {self.id} must be a list, such as [{self.banned!r}]")
        for banned_name in self.banned:
            if problem := find_ban_error(banned_name):
                raise ValueError(f"`banned` of {self.id}: {problem}")


class Trial:
    """One answer under test. A check calls it through `results`, and records what it finds."""

    def __init__(
        self,
        exercise: Exercise,
        run_calls: RunCalls,
        seed: int,
        only_case: Case | None = None,
        *,
        handout_date: str | None = None,
        is_top_level: bool = False,
    ) -> None:
        """Prepare to test an answer. `only_case`, if given, replaces all cases of all checks."""
        self.exercise, self.seed = exercise, seed
        self.handout_date = handout_date
        """The date, as YYYY-MM-DD, of the handout's version that the answer is in, if known."""
        self.is_top_level = is_top_level
        """Whether the answer is top-level code, and not a function."""
        self.calls: list[Call] = []
        """Every call that a required check has made."""
        self.current: Call | None = None
        """The call that is being checked, to which a failure is attributed."""
        self.remarks: list[str] = []
        self.measure: float | None = None
        """The value for a leaderboard."""
        self.exhibits: list[tuple[Call | None, object]] = []
        """What a check has computed from a result, such as a network's regions, for pictures."""
        self.scored_cases: set[Case] = set()
        """Cases whose credit is already known, for which `results` gives the reference's."""
        self._run_calls, self._only_case = run_calls, only_case
        self._cached_calls: dict[tuple[Cases, int], list[Call]] = {}

    @property
    def variants(self) -> list[Function]:
        """The exercise's variants that are right for this version of the handout."""
        end_dates, date = self.exercise.variant_end_dates, self.handout_date
        return [
            variant
            for variant in self.exercise.variants
            if variant not in end_dates or (date and date < end_dates[variant])
        ]

    def results(self, cases: Cases | None = None, times: int = 1) -> Iterator[Call]:
        """Call the answer `times` times on each of `cases`, by default the exercise's own.

        Each call is yielded as `current`. A call that gave no result raises `Wrong`.
        """
        for call in self._get_calls(cases or self.exercise.generate_cases, times):
            self.current = call
            if call.outcome.fault:
                raise Wrong("")  # the report describes the fault
            if call.case in self.scored_cases:
                expected = round_trip(self.replay(self.exercise.reference, call))
                call = call._replace(outcome=Outcome(expected))
            yield call
        self.current = None

    def replay(self, function: Function, call: Call) -> Any:
        """Return what one of the author's functions gives for `call`, with the same seed."""
        seed_generators(call.seed, self.exercise.requires if self.exercise.probe else ())
        return self.exercise.evaluate(function, call.case)

    def remark(self, text: str) -> None:
        """Add advice to the result, which does not change the score."""
        if text not in self.remarks:
            self.remarks.append(text)

    @contextmanager
    def checkpoint(self) -> Iterator[None]:
        """Undo, when the block ends, what checks in it have recorded on this trial.

        Its calls then play no part in the diagnosis. They are cached, so a check that asks for
        the same cases again does not run the answer again.
        """
        lists = list(self.calls), list(self.remarks), list(self.exhibits)
        current, measure = self.current, self.measure
        try:
            yield
        finally:
            self.calls, self.remarks, self.exhibits = lists
            self.current, self.measure = current, measure

    def repeat_with(self, run_calls: RunCalls) -> Trial:
        """Return a new trial of another answer, on the same cases."""
        return Trial(
            self.exercise,
            run_calls,
            self.seed,
            self._only_case,
            handout_date=self.handout_date,
            is_top_level=self.is_top_level,
        )

    def _get_calls(self, generate: Cases, times: int) -> list[Call]:
        if (generate, times) not in self._cached_calls:
            stream = zlib.crc32(f"{self.exercise.id} {len(self._cached_calls)}".encode())
            rng = np.random.default_rng([self.seed, stream])
            distinct_cases = [self._only_case] if self._only_case else generate(rng)
            cases = [case for case in distinct_cases for _ in range(times)]
            seeds = rng.integers(2**32, size=len(cases)).tolist()
            outcomes = self._run_calls(list(map(Case.to_arguments, cases, seeds)))
            self._cached_calls[generate, times] = list(map(Call, cases, outcomes, seeds))
        calls = self._cached_calls[generate, times]
        # A check may have removed them since, as `Advice` and `Either` do.
        if calls and not any(call is calls[0] for call in self.calls):
            self.calls += calls
        return calls


def create_mistake(name: str, text: str, function: Function) -> Function:
    """Return a function that calls `function`, with the name `name` and the docstring `text`."""
    mistake: Any = partial(function)
    mistake.__name__, mistake.__doc__ = name, text
    return cast(Function, mistake)


def _get_keyword_only_parameters(function: Function) -> list[str]:
    """Return the names of the parameters that receive globals. Decorators are looked through."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # some built-in functions have no signature
        return []
    return [parameter.name for parameter in parameters if parameter.kind == parameter.KEYWORD_ONLY]
