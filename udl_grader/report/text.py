"""Makes text safe to display, whatever a student put in it."""


def escape_control_characters(text: str) -> str:
    """Return `text` as one line, with each control character written as an escape sequence.

    A control character could move the terminal's cursor or forge a line of the report.
    """
    text = text.replace("##[", "## [")  # some CI logs read this as a command
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text.expandtabs(4))


def truncate_text(text: str, max_length: int) -> str:
    """Return `text`, shortened to `max_length` characters with "..." at the end if necessary."""
    return text if len(text) <= max_length else text[: max_length - 3] + "..."
