"""Recognizes which handout a file is a copy of, by its content or else by its names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from udl_grader.analysis.document import Document
from udl_grader.model.handout import Handout
from udl_grader.submission.content_matching import ContentMatcher, normalize_title

DECLARATION = "# udl-grade:"
"""Starts a comment that says which selection a file answers."""
_DECLARATION_PATTERN = re.compile(rf"^{DECLARATION}[ \t]*(\S.{{0,2000}})", re.MULTILINE)
_MIN_TEXT_LENGTH = 200
_CONCLUSIVE_ANSWER_COUNT = 3


class HandoutSignature(NamedTuple):
    """The names by which copies of `handout` are recognized."""

    handout: Handout
    answers: frozenset[str]
    names: frozenset[str]
    distinctive_names: frozenset[str]
    """The provided names that are no handout's answer, so that no student writes them."""


class HandoutMatch(NamedTuple):
    """What is known of the handouts that one file came from."""

    copies: Sequence[HandoutSignature]
    """The handouts that the file is a copy of. There are several if they were merged."""
    worksheet_ids: frozenset[str]
    """The worksheets that the file may be meant for, whose top-level answers it can contain."""
    reserved_names: frozenset[str]
    """The names that belong to those worksheets, and so do not count for another."""
    declared_selection: str
    """The selection in the file's `# udl-grade:` comment, or an empty string."""
    dates: Mapping[str, str]
    """For each worksheet whose handout's lines the file has, the date of that version."""


class Recognizer:
    """Matches documents against a set of handouts."""

    def __init__(self, handouts: Sequence[Handout]) -> None:
        self._content_matcher = ContentMatcher(handouts)
        self._answer_counts = Counter(name for h in handouts for name in h.answers.split())
        self._signatures = {}
        for handout in handouts:
            answers, provided = frozenset(handout.answers.split()), handout.provides.split()
            distinctive_names = frozenset(provided).difference(self._answer_counts)
            self._signatures[handout.worksheet] = HandoutSignature(
                handout, answers, answers.union(provided), distinctive_names
            )

    def get_handout(self, worksheet_id: str) -> Handout | None:
        """Return the handout of a worksheet, or None if it has none."""
        signature = self._signatures.get(worksheet_id)
        return signature.handout if signature else None

    def match_document(self, document: Document) -> HandoutMatch:
        """Return the handouts that `document` is a copy of, or has answers to."""
        identifiers = document.identifiers
        declaration = _DECLARATION_PATTERN.search(document.code)
        declared = declaration[1].strip() if declaration else ""
        dates = {
            match.handout.worksheet: match.date
            for match in self._content_matcher.match_document(document)
        }
        copies = intended = [self._signatures[worksheet_id] for worksheet_id in dates]
        if not copies:
            intended = self._match_names(identifiers)
            copies = [s for s in intended if not self.is_unrelated(document, s.handout.worksheet)]
        if not copies:
            intended += [
                signature
                for signature in self._signatures.values()
                if signature.handout.worksheet == declared
                or any(self._answer_counts[name] == 1 for name in signature.answers & identifiers)
            ]
        reserved_names = frozenset().union(*(s.names if copies else s.answers for s in intended))
        worksheet_ids = frozenset(signature.handout.worksheet for signature in intended)
        return HandoutMatch(copies, worksheet_ids, reserved_names, declared, dates)

    def is_unrelated(self, document: Document, worksheet_id: str) -> bool:
        """Return whether `document` is on another topic, although it has a worksheet's names.

        Such a notebook has much text of its own, which never mentions the worksheet's handout.
        """
        signature = self._signatures.get(worksheet_id)
        text = " ".join(cell.text for cell in document.cells if cell.type == "markdown")
        if not (signature and signature.handout.fingerprint) or len(text) < _MIN_TEXT_LENGTH:
            return False
        text = f"{document.path.name} {text}".replace("_", ".")
        return not (
            re.search(rf"(?<![\d.]){re.escape(worksheet_id)}(?!\d)", text)
            or normalize_title(signature.handout.title) in normalize_title(text)
            or len(signature.answers & document.function_names) >= _CONCLUSIVE_ANSWER_COUNT
        )

    def _match_names(self, identifiers: frozenset[str]) -> list[HandoutSignature]:
        """Return the best match, and any other that explains names which the best does not."""
        matches: list[HandoutSignature] = []
        explained_names: frozenset[str] = frozenset()
        for signature in sorted(
            self._signatures.values(),
            key=lambda signature: _compute_distance(signature, identifiers),
        ):
            distinctive_names = signature.distinctive_names - explained_names
            match_count = len(distinctive_names & identifiers)
            answer_count = len(signature.answers & identifiers - explained_names)
            is_match = match_count >= 2 and 2 * match_count >= len(distinctive_names)
            if matches:  # notebooks share much code, so a further match needs more evidence
                is_match = answer_count >= 2 or (is_match and (answer_count > 0 or match_count > 3))
            if is_match:
                matches.append(signature)
                explained_names |= signature.names
        return matches


def _compute_distance(signature: HandoutSignature, identifiers: frozenset[str]) -> int:
    match_count = len(signature.names & identifiers) + len(signature.answers & identifiers)
    return len(signature.names - identifiers) - match_count
