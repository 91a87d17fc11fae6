"""Describes a notebook that students fill in, and where its top-level answers are."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from udl_grader.model.case import Case
from udl_grader.model.fingerprint import Fingerprint


class Handout(NamedTuple):
    """A notebook that students are given to fill in, described so that copies are recognized.

    Names are separated by spaces, and should be ones that every version of the notebook has.
    """

    worksheet: str
    """The id of the worksheet that grades it."""
    title: str
    answers: str
    """The functions that students complete."""
    provides: str
    """The functions and variables that come with it. They earn no credit in another worksheet."""
    note: str = ""
    """What to tell a student if it has no exercises."""
    fingerprint: Fingerprint | None = None
    """Identifies edited copies, their version, and the code that is still the handout's."""


class Cells(NamedTuple):
    """Declares that an exercise's answer is top-level code in its notebook.

    The code is run like a function. The reference's parameters are set as variables, and the
    result is the variables that the exercise `returns`.
    """

    after: str | Sequence[str] = ()
    """A fragment of the notebook's own code that comes before the answer.

    It is needed if other cells assign the same variables. The fragments of a list are found in
    turn, which reaches the second of two similar cells.
    """
    before: str | Sequence[str] = ()
    """The same, for code that comes after the answer."""
    typed: Case | None = None
    """The notebook's own inputs, if an answer may contain their values in place of their names."""
    or_later: bool = False
    """Whether a passing answer after `before` counts too, since a copied cell would match that."""
    aliases: Mapping[str, str] = {}
    """For a result variable, another name that is read if the file sets it later, or instead."""
    printed: bool = False
    """Whether the answer is only printed. The result is then a list of the numbers in that text."""
