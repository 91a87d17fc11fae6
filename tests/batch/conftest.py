import csv
import zipfile
from typing import NamedTuple

import pytest

from udl_grader.batch.store import ResultStore
from udl_grader.cli import main


class ClassRun(NamedTuple):
    exit_code: int
    output: str
    rows: dict
    graded_names: list
    """The students for whom this run stored a new result."""

    @property
    def scores(self):
        return {name: row["score"] for name, row in self.rows.items()}


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def create_download(tmp_path, write_file):
    """Return a function that writes files to a directory or to a zip archive."""

    def create_download(files, as_zip=False, name="work"):
        if not as_zip:
            for filename, content in files.items():
                write_file(f"{name}/{filename}", content)
            return tmp_path / name
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for filename, content in files.items():
                archive.writestr(filename, content)
        return tmp_path / f"{name}.zip"

    return create_download


@pytest.fixture
def read_output_files(output_directory):
    """Return a function that reads every file in the output directory."""

    def read_output_files():
        paths = (path for path in output_directory.rglob("*") if path.is_file())
        return {p.relative_to(output_directory).as_posix(): p.read_bytes() for p in paths}

    return read_output_files


@pytest.fixture
def grade_class(output_directory, capsys, monkeypatch):
    """Return a function that runs `udl-grade class` in this process."""
    graded_names, save_result = [], ResultStore.save_result

    def record_and_save(store, record, feedback_page):
        save_result(store, record, feedback_page)
        graded_names.append(record.student.name)

    monkeypatch.setattr(ResultStore, "save_result", record_and_save)

    def grade_class(source, *options, selection="3.1/ReLU"):
        graded_names.clear()
        arguments = ["class", selection, source, "-o", output_directory, "--accept-risk", *options]
        exit_code = main(list(map(str, arguments)))
        table = output_directory / "grades.csv"
        lines = table.read_text("utf-8-sig").splitlines() if table.exists() else []
        rows = {row.get("student"): row for row in csv.DictReader(lines)}
        return ClassRun(exit_code, "".join(capsys.readouterr()), rows, sorted(graded_names))

    return grade_class
