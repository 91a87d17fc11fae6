"""Builds the script that a worker needs for one answer: its statements, modules and files."""

import ast
import marshal
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from udl_grader.analysis import limits
from udl_grader.analysis.document import Document, find_identifiers
from udl_grader.analysis.program import Program
from udl_grader.analysis.slicing import Slice
from udl_grader.analysis.statement import Statement
from udl_grader.model.exercise import Function
from udl_grader.protocol.limits import MAX_IMPORT_SECONDS, OPTIONAL_STEP_SECONDS
from udl_grader.protocol.messages import Script, Step
from udl_grader.submission.candidate import Candidate
from udl_grader.submission.top_level.loop_lengths import find_loop_lengths, marshal_with_variables

FindModule = Callable[[str, Document], Program | None]


def build_script(
    candidate: Candidate,
    main_slice: Slice,
    helpers: Mapping[str, Function],
    find_module: FindModule,
    list_files: Callable[[Document], Mapping[str, Path]],
    handout_imports: Mapping[str, str],
) -> Script:
    """Return the script that runs `candidate`, whose statements are `main_slice`.

    `handout_imports` has the import statement for each name that the student may assume.
    """
    inputs = () if candidate.function_name else tuple(candidate.exercise.signature.parameters)
    modules = _slice_own_modules(main_slice, find_module)
    statements = [
        s
        for program_slice in (main_slice, *modules.values())
        if program_slice
        for s in program_slice.statements
    ]
    document = candidate.program.document
    data_files = dict(_read_data_files(statements, lambda: list_files(document)))
    data_files |= {
        name: content.encode(errors="replace")
        for name, content in document.written_files.items()
        if not name.endswith(".py")
    }
    unbound_names = main_slice.names.difference(candidate.program.names, helpers, ("np", "math"))
    assumed_imports = [handout_imports[n] for n in sorted(unbound_names) if n in handout_imports]
    loop_lengths = find_loop_lengths(
        candidate.program, main_slice.statements, inputs, candidate.snapshot.stop_index
    )
    is_printed = not (candidate.function_name or candidate.output_names)
    return Script(
        # The seed covers the file's name only if the code mentions `__file__`.
        filename=document.path.name if "__file__" in document.identifiers else "submission.py",
        steps=[
            Step(
                _marshal_displayed(s)
                if s is candidate.statement and is_printed
                else marshal_with_variables(s, loop_lengths),
                tuple(n for n in s.assigns if n in inputs and main_slice.is_constant_assignment(s)),
                s.sets_seed,
                _get_optional_seconds(s) if s in main_slice.optional_statements else 0,
            )
            for s in main_slice.statements
        ],
        modules={
            name: [Step(s.marshaled_code) for s in program_slice.statements]
            if program_slice
            else []
            for name, program_slice in modules.items()
        },
        function_name=candidate.function_name,
        extra_arguments=dict(candidate.argument_plan.extra_arguments),
        omitted_indices=candidate.argument_plan.omitted_indices,
        keywords=candidate.argument_plan.keywords,
        assumed_imports=assumed_imports,
        input_names=inputs,
        output_names=candidate.output_names,
        callable_names=tuple(main_slice.reassigned_functions),
        provided_globals={**candidate.provided_globals, **helpers},
        probe=marshal.dumps(probe.__code__) if (probe := candidate.exercise.probe) else None,
        files=data_files,
        banned_names=candidate.exercise.banned,
        is_side_effect_free=not (data_files or probe or assumed_imports or candidate.runs_all_code)
        and all(statement.is_side_effect_free for statement in statements),
        probe_packages=candidate.exercise.requires if probe else (),
    )


def _marshal_displayed(statement: Statement) -> bytes:
    """Return the code of `statement`. A bare expression prints its value, as in a notebook."""
    node = statement.node
    if statement.calls_print or not isinstance(node, ast.Expr):
        return statement.marshaled_code
    function = ast.copy_location(ast.Name("print", ast.Load()), node)
    call = ast.copy_location(ast.Call(function, [node.value], []), node)
    return marshal.dumps(statement.compile_variant(ast.copy_location(ast.Expr(call), node)))


def _get_optional_seconds(statement: Statement) -> float:
    # An interrupted import would leave its package unusable.
    return MAX_IMPORT_SECONDS if statement.usage.imports else OPTIONAL_STEP_SECONDS


def list_module_prefixes(name: str) -> list[str]:
    """Return the modules that importing `name` loads: for `a.b`, those are `a` and `a.b`."""
    parts = name.split(".")[: limits.MAX_DIRECTORY_DEPTH]
    return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _slice_own_modules(main_slice: Slice, find_module: FindModule) -> dict[str, Slice | None]:
    """Return the needed part of each of the student's modules, or None for an empty package."""
    modules: dict[str, Slice | None] = {}
    pending = [main_slice]
    while pending:
        importer = pending.pop()
        statements, budget = importer.statements, importer.program.budget
        code = "\n".join(statement.text for statement in statements)
        for module in sorted(
            {name for statement in statements for name in statement.usage.imports}
        ):
            parts, prefixes = module.split("."), list_module_prefixes(module)
            budget.spend_units(200 * len(prefixes))
            for position, name in enumerate(prefixes):
                if program := find_module(name, importer.program.document):
                    budget.spend_units(len(code))
                    modules |= {parent: modules.get(parent) for parent in prefixes[:position]}
                    program_slice = modules[name] = modules.get(name) or Slice(program)
                    used_names = (
                        find_identifiers(code).union(parts).intersection(program.names)
                        - program_slice.names
                    )
                    for function in sorted(used_names):
                        program_slice.add_function(function)
                    pending += [program_slice] if used_names else []
    return modules


def _read_data_files(
    statements: list[Statement], list_files: Callable[[], Mapping[str, Path]]
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each submitted file of a type that the code seems to open."""
    if all(
        s.is_side_effect_free and "load" not in s.text and "txt" not in s.text for s in statements
    ):
        return
    strings = {text for statement in statements for text in statement.string_constants}
    reads_all_files = any("__file__" in statement.text for statement in statements)
    remaining_bytes = limits.MAX_DATA_BYTES
    for name, path in list_files().items():
        if reads_all_files or any(text.endswith(path.suffix or path.name) for text in strings):
            try:
                if (size := path.stat().st_size) <= remaining_bytes:
                    remaining_bytes -= size
                    yield name, path.read_bytes()
            except OSError:
                continue
