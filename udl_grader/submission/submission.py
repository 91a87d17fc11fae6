"""The files that one student submitted, and the candidate answers in them."""

import ast
import hashlib
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from udl_grader.analysis.document import Cell, Document, strip_layout
from udl_grader.analysis.limits import AnalysisBudget
from udl_grader.analysis.program import Program
from udl_grader.analysis.slicing import Slice
from udl_grader.analysis.usage import get_imported_modules
from udl_grader.errors import UsageError
from udl_grader.model.exercise import Exercise, Function, Worksheet
from udl_grader.model.fingerprint import Fingerprint
from udl_grader.protocol.messages import Script
from udl_grader.protocol.packages import NON_STUDENT_PACKAGES
from udl_grader.submission import attempts, scripts
from udl_grader.submission.candidate import Candidate
from udl_grader.submission.definitions import (
    DYNAMIC_BINDERS,
    find_dynamic_candidate,
    find_function_candidates,
    get_names_in_version,
    is_plain_function,
    list_helper_choices,
)
from udl_grader.submission.files import SubmissionFiles, limit_total_size
from udl_grader.submission.recognition import Recognizer
from udl_grader.submission.top_level.indirect import find_indirect_candidates
from udl_grader.submission.top_level.snapshots import find_snapshots

_SEED_BYTES = 6
"""Too many for a student to search, and few enough for a number in JSON."""


class Submission:
    """One student's files. They are parsed only when an exercise needs them."""

    def __init__(
        self,
        paths: Sequence[Path | Document],
        recognizer: Recognizer,
        private_packages: Collection[str] = (),
        secret_files: Collection[Path] = (),
    ) -> None:
        self._files, self._budget = (
            SubmissionFiles(paths, private_packages, secret_files),
            AnalysisBudget(),
        )
        self.notes, self._recognizer = self._files.notes, recognizer
        self.handout_matches = {
            document: recognizer.match_document(document) for document in self._files.documents
        }
        self._programs: dict[Document, Program] = {}

    def compute_seed(self) -> int:
        """Return a digest of the code, the modules that it imports and the files that it can read.

        Pasting expected results anywhere then changes the cases. Comments, layout and outputs do
        not count, unless the code can read its own file.
        """
        digests = [hashlib.sha256(code.encode(errors="replace")).digest() for code in self._codes]
        for path in self._data_files:
            with suppress(OSError):
                name = path.name.encode(errors="replace")
                digests.append(hashlib.sha256(name + b"/" + path.read_bytes()).digest())
        digest = hashlib.sha256(b"".join(sorted(digests))).digest()
        return int.from_bytes(digest[:_SEED_BYTES], "big")

    def is_import_line(self, cell_key: str, line: int, package: str) -> bool:
        """Return whether that line of that cell is a statement that imports `package`."""
        return any(
            isinstance(node, ast.Import | ast.ImportFrom)
            and node.lineno <= line <= (node.end_lineno or 0)
            and any(name.partition(".")[0] == package for name in get_imported_modules(node))
            for program in self._programs.values()
            for statement in program.statements
            if statement.cell.key == cell_key and package in statement.text
            for node in ast.walk(statement.node)
        )

    @cached_property
    def _codes(self) -> list[str]:
        """The code of each document and of each module that they import, without its layout."""
        # A directory's modules are all among its documents. Those beside a lone file are not.
        pending = [document for document in self.handout_matches if not document.root]
        documents = dict.fromkeys(self.handout_matches)
        for importer in pending:
            statements = (
                s
                for s in self.get_program(importer).statements
                if s.is_import or "import" in s.text
            )
            for name in sorted({name for s in statements for name in s.usage.imports}):
                for prefix in scripts.list_module_prefixes(name):
                    module = self._find_module(prefix, importer)
                    if module and module.document not in documents:
                        documents[module.document] = None
                        pending.append(module.document)
        return [strip_layout(document.code) for document in documents]

    @cached_property
    def _data_files(self) -> set[Path]:
        """The files that an answer may be given: those whose suffix ends a string in the code."""
        code = "\n".join(self._codes)
        is_mentioned = cache(
            lambda suffix: any(s in code for s in (f'{suffix}"', f"{suffix}'", "__file__"))
        )
        paths = self._files.list_files()
        return set(limit_total_size(p for p in paths if is_mentioned(p.suffix or p.name)))

    def _list_data_files(self, document: Document) -> dict[str, Path]:
        files = self._files.list_files_beside(document).items()
        return {name: path for name, path in files if path in self._data_files}

    def find_candidates(self, exercise: Exercise) -> Iterator[Candidate]:
        """Yield the candidate answers to `exercise`, the most likely first."""
        worksheet = exercise.worksheet
        names = {*exercise.names, *(exercise.returns or (["print"] if exercise.cells else []))}
        matches = self.handout_matches
        documents = [
            d for d in matches if worksheet.id in matches[d].dates or _may_contain(d, names)
        ]
        for document in sorted(
            documents, key=lambda d: worksheet.id not in matches[d].worksheet_ids
        ):
            is_copy = any(s.handout.worksheet == worksheet.id for s in matches[document].copies)
            for candidate in self._find_candidates_in(document, exercise):
                yield from list_helper_choices(candidate, is_copy and not exercise.requires)

    def _find_candidates_in(self, document: Document, exercise: Exercise) -> Iterator[Candidate]:
        worksheet, handout_match = exercise.worksheet, self.handout_matches[document]
        program, names = self._get_worksheet_program(document, worksheet), [exercise.qualified_name]
        if self.find_defined_names(document, worksheet):
            names += get_names_in_version(exercise, program)
        bound_names = list(filter(program.may_define_function, names))
        # Top-level answers are often named after their variable.
        function_names = [
            n for n in bound_names if not exercise.cells or is_plain_function(program, n)
        ]
        if function_names:
            yield from find_function_candidates(exercise, program, function_names[0])
            return
        is_intended = worksheet.id in handout_match.worksheet_ids
        if exercise.cells and is_intended:
            output_names = Candidate(exercise, program, None).output_names
            for snapshot in reversed(find_snapshots(program, output_names, exercise.cells)):
                yield Candidate(
                    exercise, program, None, snapshot=snapshot, is_tentative=snapshot.is_tentative
                )
            if worksheet.id in handout_match.dates and exercise.returns:
                hashes = self._get_handout_hashes(worksheet)
                with suppress(RecursionError):  # an expression may be too deep to copy
                    yield from find_indirect_candidates(exercise, program, hashes)
        if bound_names and not handout_match.copies:
            yield Candidate(exercise, program, bound_names[0], is_tentative=True)
        elif (is_intended or exercise.name not in handout_match.reserved_names) and (
            candidate := find_dynamic_candidate(exercise, program)
        ):
            yield candidate

    def get_handout_date(self, candidate: Candidate) -> str | None:
        """Return the date of the handout's version that `candidate` is in, if it is in one."""
        dates = self.handout_matches[candidate.program.document].dates
        return dates.get(candidate.exercise.worksheet.id)

    def is_attempted(self, candidate: Candidate) -> bool | None:
        """Return whether the student wrote code for `candidate`, or None if that is unclear."""
        hashes = self._get_handout_hashes(candidate.exercise.worksheet)
        return attempts.is_attempted(candidate, hashes, bool(self.get_handout_date(candidate)))

    def is_published_answer(self, candidate: Candidate) -> bool:
        """Return whether `candidate` is an answer that its version of the handout came with."""
        date = self.get_handout_date(candidate)
        fingerprint = self._get_fingerprint(candidate.exercise.worksheet)
        return bool(
            date and fingerprint and attempts.is_verbatim_copy(candidate, fingerprint, date)
        )

    def _get_fingerprint(self, worksheet: Worksheet) -> Fingerprint | None:
        handout = self._recognizer.get_handout(worksheet.id)
        return handout.fingerprint if handout else None

    def _get_handout_hashes(self, worksheet: Worksheet) -> Collection[int]:
        fingerprint = self._get_fingerprint(worksheet)
        return set(fingerprint.statements.tolist()) if fingerprint else ()

    def find_similar_functions(self, exercise: Exercise) -> Iterator[Candidate]:
        """Yield the functions whose names are close to the exercise's, and have no other use."""
        from difflib import get_close_matches

        others = {name for other in exercise.worksheet.exercises for name in other.names}
        for document, handout_match in self.handout_matches.items():
            names = {
                normalize_name(n): n
                for n in sorted(document.function_names - handout_match.reserved_names - others)
            }
            self._budget.spend_units(20 * len(names))
            for similar_name in get_close_matches(
                normalize_name(exercise.name), names, n=2, cutoff=0.75
            ):
                if (program := self.get_program(document)).get_last_definition(names[similar_name]):
                    yield Candidate(exercise, program, names[similar_name])

    def find_defined_names(self, document: Document, worksheet: Worksheet) -> set[str]:
        """Return the exercise names of `worksheet` that `document` defines for that worksheet."""
        handout_match = self.handout_matches[document]
        names = {n for e in worksheet.exercises for n in e.names}
        if not _may_contain(document, names):
            return set()
        present = set(filter(self.get_program(document).may_define_function, names))
        # Outside a copy of a handout, a name such as `f` is free for worksheets that have none.
        is_free = not (handout_match.copies or self._recognizer.get_handout(worksheet.id))
        is_intended = is_free or worksheet.id in handout_match.worksheet_ids
        return present if is_intended or present - handout_match.reserved_names else set()

    def build_script(
        self, candidate: Candidate, main_slice: Slice, helpers: Mapping[str, Function]
    ) -> Script:
        """Return the script that runs `candidate`, with the modules and files that it needs."""
        fingerprint = self._get_fingerprint(candidate.exercise.worksheet)
        imports = fingerprint.imports if fingerprint else {}
        return scripts.build_script(
            candidate, main_slice, helpers, self._find_module, self._list_data_files, imports
        )

    def find_cell(self, key: str, preferred: Document) -> Cell | None:
        """Return the cell that is compiled under `key`, looking in `preferred` first."""
        documents = preferred, *self._files.list_documents()
        return next((cell for d in documents for cell in d.code_cells if cell.key == key), None)

    def get_program(self, document: Document) -> Program:
        """Return the statements of `document`, parsing it on the first call."""
        if document not in self._programs:
            # A circular import finds this empty program.
            self._programs[document] = Program(document, [], self._budget)

            def get_exports(name: str) -> set[str]:
                module = self._find_module(name, document)
                return {n for n in module.names if n[0].isalpha()} if module else set()

            try:
                self._programs[document] = Program.from_document(
                    document, get_exports, self._budget
                )
            except RecursionError:
                raise UsageError(
                    f"The imports of {document.label} are nested too deeply."
                ) from None
            except UsageError as error:
                if not document.root:
                    raise
                self.notes.append(str(error))
        return self._programs[document]

    def _find_module(self, name: str, importer: Document) -> Program | None:
        if name.partition(".")[0] in NON_STUDENT_PACKAGES:
            return None
        try:
            document = self._files.find_module(name, importer)
        except UsageError as error:
            if str(error) not in self.notes:
                self.notes.append(str(error))
            return None
        return self.get_program(document) if document and document is not importer else None

    def _get_worksheet_program(self, document: Document, worksheet: Worksheet) -> Program:
        """Return the part of `document` that is for `worksheet`.

        If several handouts were merged, a later one must not redefine the names of this one.
        """
        program, copies = self.get_program(document), self.handout_matches[document].copies
        starts = {}
        for signature in copies if len(copies) > 1 else ():
            own_names = signature.distinctive_names.difference(
                *(k.names for k in copies if k is not signature)
            )
            if indices := [
                program.get_assignments(name)[0].index for name in own_names & set(program.names)
            ]:
                starts[signature.handout.worksheet] = min(indices)
        later = [
            start for start in starts.values() if start > starts.get(worksheet.id, sys.maxsize)
        ]
        return program.truncate_at(min(later)) if later else program


def normalize_name(name: str) -> str:
    """Return `name` in lower case and without underscores."""
    return name.lower().replace("_", "")


def _may_contain(document: Document, names: set[str]) -> bool:
    """Return whether `document` may define one of `names`. This saves parsing most files."""
    code, identifiers = document.code, document.identifiers
    if not names.isdisjoint(identifiers) or "import *" in code or "%run " in code:
        return True
    return not DYNAMIC_BINDERS.isdisjoint(identifiers) and any(name in code for name in names)
