"""Generates the files of a new plugin."""

import keyword
import re
from importlib.util import find_spec
from pathlib import Path
from string import Template

from udl_grader.errors import UsageError

_TEMPLATES_BY_PATH = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "src/$package/__init__.py": "exercises.py",
    "src/$package/solutions.py": "solutions.py",
    "tests/test_exercises.py": "test_exercises.py",
}


def create_plugin_files(name: str) -> dict[str, str]:
    """Return the text of each file of a new plugin called `name`, by relative path."""
    package = name.lower().replace("-", "_")
    if not re.fullmatch(r"[A-Za-z]([\w-]*[A-Za-z\d])?", name, re.ASCII) or keyword.iskeyword(
        package
    ):
        raise UsageError(
            f"{name!r} is not a valid package name. Use letters, digits and hyphens: my-course."
        )
    if find_spec(package):
        raise UsageError(f"Python already has a module called {package}. Choose another name.")

    def fill_template(text: str) -> str:
        return Template(text).substitute(name=name, package=package)

    directory = Path(__file__).with_name("scaffold_files")
    return {
        fill_template(path): fill_template((directory / f"{source}.in").read_text("utf-8"))
        for path, source in _TEMPLATES_BY_PATH.items()
    }
