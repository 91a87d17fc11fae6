"""Builds wheels from installed distributions."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from udl_grader.discovery import EntryPoint
from udl_grader.errors import UsageError
from udl_grader.registry.distributions import read_distribution_files

_WHEEL = b"Wheel-Version: 1.0\nGenerator: udl-grade\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel(entry: EntryPoint) -> tuple[str, bytes]:
    """Return the filename and content of a wheel of the distribution of `entry`.

    It is built from the installed files, since neither the source nor an index may be available.
    """
    metadata_directory, files = Path(entry.metadata_directory), dict(read_distribution_files(entry))
    if any(name.endswith((".so", ".pyd")) for name in files):
        raise UsageError(f"The plugin {entry.name} has compiled code, so it cannot be bundled.")
    for path in (
        metadata_directory / "METADATA",
        metadata_directory / "entry_points.txt",
        *filter(Path.is_file, sorted(metadata_directory.glob("licenses/**/*"))),
    ):
        files[path.relative_to(metadata_directory.parent).as_posix()] = path.read_bytes()
    files[f"{metadata_directory.name}/WHEEL"] = _WHEEL
    record_name = f"{metadata_directory.name}/RECORD"
    lines = [f'"{name}",sha256={_hash_file(data)},{len(data)}\n' for name, data in files.items()]
    files[record_name] = "".join([*lines, f"{record_name},,\n"]).encode()
    return f"{metadata_directory.stem}-py3-none-any.whl", create_zip(files)


def create_zip(files: Mapping[str, bytes]) -> bytes:
    """Return a reproducible zip archive of `files`. A file that starts with #! is executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _hash_file(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
