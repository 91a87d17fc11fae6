"""Builds class downloads, and reads them without grading."""

import io
import warnings
import zipfile

from udl_grader.batch.detection import read_roster
from udl_grader.batch.student_files import StudentFiles
from udl_grader.registry.catalog import load_catalog


def create_zip(files, encoding=None):
    """Return an archive of `files`, a dict or a list of pairs.

    With an `encoding`, the names are written in it and without the UTF-8 flag, as old tools do.
    """
    buffer = io.BytesIO()
    pairs = list(files.items() if isinstance(files, dict) else files)
    with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # for duplicate names
        for name, content in pairs:
            stored_name = "x" * len(name.encode(encoding)) if encoding else name
            archive.writestr(zipfile.ZipInfo(stored_name), content)
    data = bytearray(buffer.getvalue())
    entry_offset = archive.start_dir
    for member, (name, _) in zip(archive.filelist, pairs, strict=True) if encoding else ():
        raw_name = name.encode(encoding)
        # The offsets of the flags and of the name, in the local and the central header.
        for start, flags, name_start in (member.header_offset, 6, 30), (entry_offset, 8, 46):
            data[start + flags + 1] &= ~0x08
            data[start + name_start : start + name_start + len(raw_name)] = raw_name
        entry_offset += 46 + len(raw_name)
    return bytes(data)


def read_download(source, layout=None, plugins=()):
    """Return the roster of `source`."""
    return read_roster(
        source, load_catalog(plugins), ["3.1/ReLU", "3.1/least_squares_loss"], (), layout
    )


def list_files_by_student(roster):
    """Return the sorted paths of each student's files, by name."""
    return {student.name: sorted(StudentFiles(student).files) for student in roster.students}
