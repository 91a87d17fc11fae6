"""Writes udl_exercises/fingerprints.json from the history of a clone of the book's repository."""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from udl_grader import create_fingerprint

OUTPUT_PATH = Path(__file__).parent / "udl_exercises" / "fingerprints.json"
MISFILED_NAME = "13_4_Graph_Representation.ipynb"
"""A copy of notebook 13.1 that was briefly published under another number."""


def read_versions(clone: Path, revision: str) -> dict[str, list[tuple[str, bytes]]]:
    """Return the date and the content of each version of each notebook, oldest first."""

    def run_git(*args: str) -> bytes:
        return subprocess.check_output(["git", "-C", clone, *args])

    options = "--reverse", "--format=%cs", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=d"
    versions = defaultdict(list)
    for line in run_git("log", *options, revision, "--", "Notebooks").decode().splitlines():
        if re.fullmatch(r"[\d-]{10}", line):
            date = line
        elif (
            match := re.search(r"/(\d+)_(\d+)_[^/]*\.ipynb$", line)
        ) and MISFILED_NAME not in line:
            content = run_git("cat-file", "blob", line.split()[3])
            with suppress(json.JSONDecodeError):  # a few commits have a damaged notebook
                json.loads(content)
                versions[f"{int(match[1])}.{match[2]}"].append((date, content))
    return versions


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("revision", nargs="?", default="HEAD")
    arguments = parser.parse_args()
    fingerprints = {
        worksheet: create_fingerprint(versions).to_dict()
        for worksheet, versions in sorted(
            read_versions(arguments.clone, arguments.revision).items()
        )
    }
    OUTPUT_PATH.write_text(json.dumps(fingerprints, indent=1) + "\n", encoding="utf-8")
