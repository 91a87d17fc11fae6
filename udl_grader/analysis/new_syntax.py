"""Recognizes syntax that is valid only in a newer Python than the running one."""

import re
import sys

_PATTERNS_BY_VERSION = {
    (3, 11): r"^\s*except\s*\*\s*[\w(]",
    # Type parameters, type aliases, and an f-string that reuses its quote inside a field.
    (3, 12): r"^\s*(?:(?:def|class) +\w+\[\w[^\]\n]{0,200}\] *[(:]|type +\w+(?:\[.{1,200}\])? *=)"
    r"""|\bf(["'])[^"'\n]{0,500}\{[^{}"'\n]{0,200}\1[^{}\n]{0,200}\1[^{}\n]{0,200}\}""",
}


def find_required_version(source: str) -> str | None:
    """Return the newer version of Python, such as "3.12", whose syntax `source` uses, or None."""
    for version, pattern in reversed(_PATTERNS_BY_VERSION.items()):
        if sys.version_info < version and re.search(pattern, source, re.MULTILINE):
            return ".".join(map(str, version))
    return None
