"""The output directory of a class."""

import hashlib
import itertools
import json
import secrets
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from udl_grader.batch import migration
from udl_grader.batch.formats import AssignmentIdentity, ClassState, StudentRecord
from udl_grader.batch.locking import LOCK_FILENAME, lock_directory
from udl_grader.errors import GraderError, UsageError
from udl_grader.files import PARTIAL_SUFFIX, write_atomically
from udl_grader.registry.plugin_inputs import compute_path_digest

_STATE_FILENAME = "class.json"
_IGNORED_SUFFIXES = (PARTIAL_SUFFIX, LOCK_FILENAME, ".DS_Store")
_MIGRATION_BACKUP = "history/version-0.1.0"

WrittenFiles = Mapping[str, Sequence[str]]


class ResultStore:
    """Reads and writes the results of one assignment.

    Any process may read. Only the one that has called `claim` writes. Each file is written
    atomically, and one that a person has edited or added is renamed, never overwritten.
    """

    def __init__(self, directory: Path) -> None:
        """Refer to `directory`, without reading or creating it."""
        self.directory = directory.resolve()
        self.notes: list[str] = []
        """Messages about the files that were renamed or copied."""
        self._state = ClassState(secrets.randbits(62))

    @property
    def seed(self) -> int:
        """The secret seed of the class. It is valid after `claim`."""
        return self._state.seed

    def require_assignment(self, assignment: AssignmentIdentity) -> ClassState | None:
        """Return the stored state, or None if the directory is new.

        Raise `UsageError` if it has the results of another assignment, or is not an output
        directory. Nothing is written.
        """
        state = self._read_state()
        owner = state and (state.assignment or migration.infer_assignment(self.directory))
        if owner and self._has_results() and not owner.matches(assignment):
            raise UsageError(
                f"{self.directory} has the results of {_describe_assignment(owner)}, and "
                f"{_describe_assignment(assignment)} is another assignment. Nothing was changed. "
                "Use a new output directory."
            )
        return state

    @contextmanager
    def claim(self, assignment: AssignmentIdentity, seed: int | None = None) -> Iterator[None]:
        """Lock the directory for `assignment`. `seed`, if given, replaces the stored seed."""
        self.require_assignment(assignment)
        with lock_directory(self.directory):
            if state := self.require_assignment(assignment):  # it may have changed before the lock
                self._state = state
                if not state.assignment:
                    self._migrate()
                elif state.assignment.matches(assignment):
                    assignment = state.assignment.merge(assignment)
            seed = self.seed if seed is None else seed
            self._save_state(self._state._replace(assignment=assignment, seed=seed))
            for path in self.directory.glob(f"**/.*{PARTIAL_SUFFIX}"):
                path.unlink(missing_ok=True)
            yield

    def load_record(self, key: str) -> StudentRecord | None:
        """Return the record of the student with this `key`, or None if it is missing or damaged."""
        try:
            data = json.loads((self.directory / _get_record_name(key)).read_bytes())
            return StudentRecord.from_dict(data)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    def load_other_records(self, keys: Collection[str]) -> Iterator[StudentRecord]:
        """Yield the record of each student who has a report, and whose key is not in `keys`."""
        for path in sorted(self.directory.glob("reports/*.json")):
            record = None if path.stem in keys else self.load_record(path.stem)
            if record and record.student.key not in keys:
                yield record

    def has_current_files(self, record: StudentRecord, needs_feedback: bool) -> bool:
        """Return whether the report of `record` is intact, and its feedback page exists if needed.

        An edited feedback page counts, since it is what staff want to return.
        """
        report_name, page_name = _get_published_names(record.student.key)
        digest = compute_path_digest(str(self.directory / report_name))
        has_page = page_name in record.written and (self.directory / page_name).exists()
        is_intact = digest in record.written.get(report_name, [])[-1:]
        return is_intact and (has_page or not needs_feedback)

    def save_result(self, record: StudentRecord, feedback_page: bytes | None) -> None:
        """Write `record`, the feedback page and then the report, which marks the result complete.

        Without `feedback_page`, an earlier page is removed, because it is out of date.
        """
        student, previous = record.student, self.load_record(record.student.key)
        report_name, page_name = _get_published_names(student.key)
        written = previous.written if previous else {}
        if previous:
            self._archive_result(previous, record)
        files = {report_name: _serialize_report(record)}
        if feedback_page is not None:
            files = {page_name: feedback_page, **files}
        elif page_name in written:
            self._rename_if_edited(page_name, written)
            with _convert_write_errors(self.directory / page_name):
                (self.directory / page_name).unlink(missing_ok=True)
        self._save_record(record._replace(written=self._prepare_files(files, written)))
        self._write_files(files)

    def save_summaries(self, files: Mapping[str, bytes]) -> None:
        """Write the summaries of the class, which are given by filename."""
        written = self._state.written
        written = {**written, **self._prepare_files(files, written)}
        self._save_state(self._state._replace(written=written))
        self._write_files(files)

    def _prepare_files(self, files: Mapping[str, bytes], written: WrittenFiles) -> WrittenFiles:
        """Rename each of `files` that was edited, and return the digests to store before writing.

        Both the old and the new digest are returned, in case the process dies in between.
        """
        return {
            name: [*self._rename_if_edited(name, written), hashlib.sha256(content).hexdigest()]
            for name, content in files.items()
        }

    def _rename_if_edited(self, name: str, written: WrittenFiles) -> list[str]:
        """Rename the file `name` if udl-grade did not write it. Return its digest if it stays."""
        path = self.directory / name
        digest = compute_path_digest(str(path))
        if digest and digest in written.get(name, ()):
            return [digest]
        if path.exists() or path.is_symlink():
            new_path = _find_unused_path(path, "edited")
            with _convert_write_errors(path):
                path.rename(new_path)
            self.notes.append(f"{name} was edited. That version is now {new_path.name}.")
        return []

    def _archive_result(self, previous: StudentRecord, record: StudentRecord) -> None:
        """Keep the `previous` report in `history/` if `record` has other work or other scores."""
        old_work, new_work = previous.dependencies.work, record.dependencies.work
        if not old_work or all(r.status == "ungraded" for r in previous.report.exercises):
            return
        if old_work == new_work and _get_scores(previous) == _get_scores(record):
            return
        path = _find_unused_path(self.directory / f"history/{record.student.key}.json", "result")
        name = path.relative_to(self.directory).as_posix()
        self._write_files({name: _serialize_report(previous)})
        if new_work and old_work != new_work:
            self.notes.append(
                f"{record.student.name} has different work in this download. The earlier result, "
                f"with a score of {previous.report.score:g}, is now {name}."
            )

    def _migrate(self) -> None:
        """Create the records of a directory of version 0.1.0.

        That version kept no digests of reports and feedback pages. Any of them may have been
        edited, so each is copied before it is treated as unedited.
        """
        records = migration.read_old_records(self.directory)
        for record in records:
            written = {}
            for name in _get_published_names(record.student.key):
                if digest := compute_path_digest(str(self.directory / name)):
                    content = (self.directory / name).read_bytes()
                    self._write_files({f"{_MIGRATION_BACKUP}/{name}": content})
                    written[name] = [digest]
            self._save_record(record._replace(written=written))
        if records:
            self.notes.append(f"The earlier reports and feedback are kept in {_MIGRATION_BACKUP}.")

    def _read_state(self) -> ClassState | None:
        path = self.directory / _STATE_FILENAME
        try:
            if path.exists():
                return ClassState.from_dict(json.loads(path.read_bytes()))
            if not self.directory.exists() or all(
                entry.name.endswith(_IGNORED_SUFFIXES) for entry in self.directory.iterdir()
            ):
                return None
            problem = f"is not empty and has no {_STATE_FILENAME}"
        except OSError as error:
            problem = f"cannot be read: {error.strerror}"
        except (ValueError, LookupError, TypeError) as error:
            problem = f"has an invalid {_STATE_FILENAME} ({error!r})"
        raise UsageError(f"Output directory {self.directory} {problem}. Use an empty directory.")

    def _has_results(self) -> bool:
        return any(self.directory.glob("reports/*")) or (self.directory / "grades.csv").exists()

    def _save_state(self, state: ClassState) -> None:
        self._state = state
        content = json.dumps(self._state.to_dict(), indent=1).encode()
        self._write_files({_STATE_FILENAME: content}, mode=0o600)

    def _save_record(self, record: StudentRecord) -> None:
        content = json.dumps(record.to_dict()).encode()
        self._write_files({_get_record_name(record.student.key): content})

    def _write_files(self, files: Mapping[str, bytes], mode: int = 0o666) -> None:
        for name, content in files.items():
            with _convert_write_errors(self.directory / name):
                write_atomically(self.directory / name, content, mode)


def _get_record_name(key: str) -> str:
    return f"records/{key}.json"


def _get_published_names(key: str) -> tuple[str, str]:
    """Return the names of a student's report and feedback page."""
    return f"reports/{key}.json", f"feedback/{key}.html"


def _get_scores(record: StudentRecord) -> dict[str, float]:
    return {result.id: result.score for result in record.report.exercises}


def _serialize_report(record: StudentRecord) -> bytes:
    dependencies = record.dependencies
    digests = dependencies.work + dependencies.settings + dependencies.environment
    fingerprint = hashlib.sha256(digests.encode()).hexdigest()
    data = record.report.to_dict() | {"student": record.student.name, "fingerprint": fingerprint}
    return json.dumps(data).encode()


def _find_unused_path(path: Path, label: str) -> Path:
    """Return `path` with `label` and the lowest number that no existing file has."""
    candidates = (path.with_stem(f"{path.stem}-{label}-{n}") for n in itertools.count(1))
    return next(other for other in candidates if not (other.exists() or other.is_symlink()))


def _describe_assignment(assignment: AssignmentIdentity) -> str:
    ids = assignment.exercise_ids
    examples = ", ".join(ids[:3]) + (f" and {len(ids) - 3} more" if len(ids) > 3 else "")
    return f"`{assignment.selection}` ({examples})"


@contextmanager
def _convert_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GraderError(
            f"{path} cannot be written: {error.strerror}. Fix that, and run the same command "
            "again to continue."
        ) from None
