"""The exercises of *Understanding Deep Learning*, as a plugin. Chapters are imported on demand."""

import os
import re
from importlib import import_module

from udl_grader import Handout, Worksheet, hookimpl

CHAPTERS = sorted(int(name[2:4]) for name in os.listdir(__path__[0]) if re.match(r"ch\d\d", name))


@hookimpl
def udl_worksheets(wanted: str) -> list[Worksheet]:
    """Import the chapters that the selection `wanted` refers to, and return their worksheets."""
    selection = wanted.lower()
    match = re.match(r"(?:ch)?(\d{1,2})\b", selection)
    chapters = [n for n in CHAPTERS if selection == "all" or (match and n == int(match[1]))]
    return [
        worksheet
        for n in chapters
        for worksheet in import_module(f"{__name__}.ch{n:02}").WORKSHEETS
    ]


@hookimpl
def udl_handouts() -> list[Handout]:
    """Return the descriptions that identify copies of the book's notebooks."""
    from udl_exercises.handouts import HANDOUTS

    return HANDOUTS
