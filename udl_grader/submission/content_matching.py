"""Finds the handouts whose lines a document contains, and the version of each."""

import itertools
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from udl_grader.analysis.document import Document
from udl_grader.analysis.hashing import hash_lines
from udl_grader.model.fingerprint import Fingerprint
from udl_grader.model.handout import Handout

Mask = np.ndarray[Any, np.dtype[np.bool_]]
Numbers = np.ndarray[Any, np.dtype[Any]]

_TITLE_SCORE = 10
"""What the title in the file name, or in the first cells, adds to a score."""
_MIN_SCORE = 2
_MIN_MATCH_COUNT, _MIN_RELIABLE_MATCH_COUNT = 3, 10
_MIN_TITLED_COVERAGE, _MIN_UNTITLED_COVERAGE = 0.25, 0.6
"""A starter has the title and the signatures of a handout, and is no copy of it."""
_MIN_MERGED_COVERAGE = 0.45
_TITLE_CELL_COUNT, _TITLE_LENGTH = 5, 400


class ContentMatch:
    """The lines that a document shares with one handout."""

    def __init__(self, handout: Handout, fingerprint: Fingerprint, is_present: Mask) -> None:
        """`is_present` says, for each line of `fingerprint`, whether the document has it."""
        self.handout, self._fingerprint, self._is_present = handout, fingerprint, is_present
        count = fingerprint.code_line_count
        self._parts = slice(count), slice(count, None)

    @property
    def date(self) -> str:
        """The date of the version that explains most lines. A tie goes to the oldest."""
        return self._fingerprint.dates[self._version]

    @cached_property
    def prefix_coverage(self) -> float:
        """The share of the code or the text that is present, up to where the student has reached.

        The last tenth of the matches is ignored, since a common line may match by chance.
        """
        coverages = [0.0]
        for part in self._parts:
            positions = np.flatnonzero(self._is_present[part][self._is_expected[part]])
            if len(positions) >= _MIN_RELIABLE_MATCH_COUNT:
                count = len(positions) * 9 // 10
                coverages.append(count / (int(positions[count - 1]) + 1))
        return max(coverages)

    def is_merged(self, is_explained: Mask) -> bool:
        """Return whether the document has much of this handout, apart from the explained lines."""
        is_expected = self._is_expected & ~is_explained
        return any(
            np.count_nonzero((is_expected & self._is_present)[part])
            >= max(_MIN_MATCH_COUNT, _MIN_MERGED_COVERAGE * np.count_nonzero(is_expected[part]))
            for part in self._parts
        )

    @cached_property
    def _version(self) -> int:
        masks = self._fingerprint.version_masks[self._is_present]
        bits = masks[:, None] >> np.arange(len(self._fingerprint.dates)) & 1
        return int(bits.sum(axis=0).argmax())

    @cached_property
    def _is_expected(self) -> Mask:
        return (self._fingerprint.version_masks >> self._version & 1).astype(bool)


class ContentMatcher:
    """Compares a document with the lines of all handouts at once."""

    def __init__(self, handouts: Sequence[Handout]) -> None:
        self._entries = [(h, h.fingerprint) for h in handouts if h.fingerprint]
        self._titles = [normalize_title(h.worksheet + h.title) for h, _ in self._entries]
        arrays = [fingerprint.lines for _, fingerprint in self._entries]
        self._lines = np.concatenate([np.zeros(0, "u4"), *arrays])
        sizes = list(map(len, arrays))
        self._owners = np.repeat(np.arange(len(sizes)), np.array(sizes, int))
        bounds = itertools.accumulate(sizes, initial=0)
        self._ranges = list(itertools.starmap(slice, itertools.pairwise(bounds)))

    def match_document(self, document: Document) -> list[ContentMatch]:
        """Return the handout that `document` is a copy of, and then any that were merged in."""
        hashes = np.array(sorted({key for c in document.cells for key in hash_lines(c.text)}), "u4")
        if not (hashes.size and self._entries):
            return []
        # For each line of each handout, its index among the document's hashes, if it is present.
        indices = np.searchsorted(hashes[:-1], self._lines)
        is_present = hashes[indices] == self._lines

        def create_match(index: int) -> ContentMatch:
            return ContentMatch(*self._entries[index], is_present[self._ranges[index]])

        # A line that several handouts have is weaker evidence for each.
        weights = 1 / np.bincount(indices[is_present])[indices[is_present]]
        title_counts = self._count_titles(document)
        scores = self._sum_by_handout(is_present, weights) + _TITLE_SCORE * title_counts
        scores[self._sum_by_handout(is_present) < _MIN_MATCH_COUNT] = 0
        if scores.max() < _MIN_SCORE:
            return []
        rivals = {i: create_match(i) for i in np.flatnonzero(scores >= scores.max() / 2).tolist()}
        best = max(rivals, key=lambda i: scores[i] * _compute_plausibility(rivals[i], document))
        min_coverage = _MIN_TITLED_COVERAGE if title_counts[best] else _MIN_UNTITLED_COVERAGE
        if rivals[best].prefix_coverage < min_coverage:
            return []
        matches, is_used = {best: rivals[best]}, np.zeros(hashes.size, bool)
        while True:
            last = self._ranges[next(reversed(matches))]
            is_used[indices[last][is_present[last]]] = True
            is_explained = is_present & is_used[indices]
            counts = self._sum_by_handout(is_present & ~is_explained)
            others = np.flatnonzero(counts >= _MIN_RELIABLE_MATCH_COUNT).tolist()
            for index in sorted(others, key=lambda index: -scores[index]):
                if (match := create_match(index)).is_merged(is_explained[self._ranges[index]]):
                    matches[index] = match
                    break
            else:
                return list(matches.values())

    def _sum_by_handout(self, is_selected: Mask, weights: Numbers | None = None) -> Numbers:
        return np.bincount(self._owners[is_selected], weights, len(self._entries)).astype(float)

    def _count_titles(self, document: Document) -> Numbers:
        """Return how many of the file name and the first cells have each handout's title."""
        opening = " ".join(cell.text[:_TITLE_LENGTH] for cell in document.cells[:_TITLE_CELL_COUNT])
        name, opening = normalize_title(document.path.name), normalize_title(opening)
        return np.array([(title in name) + (title in opening) for title in self._titles])


def normalize_title(text: str) -> str:
    """Return the letters and digits of `text`, in lower case."""
    return re.sub(r"[\W_]+", "", text.lower())


def _compute_plausibility(match: ContentMatch, document: Document) -> float:
    """Return a factor that is low if `document` skips the handout's lines, or lacks its answers.

    One handout may contain most of another, and only this tells them apart.
    """
    answers = match.handout.answers.split()
    lacks_answers = answers and document.identifiers.isdisjoint(answers)
    return (0.1 + match.prefix_coverage) / (2 if lacks_answers else 1)
