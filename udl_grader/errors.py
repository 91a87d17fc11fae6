"""The errors that end a run without a report."""

from collections.abc import Iterable


class UsageError(Exception):
    """The arguments are wrong, or an input cannot be read. The exit code is 2."""

    def _render_traceback_(self) -> list[str]:
        """Return what IPython shows in place of a traceback: the message alone."""
        return [str(self)]


class GraderError(Exception):
    """The grader or the machine failed. The exit code is 3, and no student loses points."""


def suggest_closest(word: str, choices: Iterable[str], cutoff: float = 0.7) -> str:
    """Return " Did you mean X?" for the closest of `choices` to `word`, or an empty string."""
    from difflib import get_close_matches

    choices_by_key = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(word.casefold(), choices_by_key, n=1, cutoff=cutoff)
    return f" Did you mean {choices_by_key[matches[0]]}?" if matches else ""
