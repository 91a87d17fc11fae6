"""JUnit XML, as GitLab and Jenkins read it. The format cannot hold points."""

from collections import Counter
from xml.etree import ElementTree

from udl_grader import Report, escape_control_characters
from udl_plugins.reporters.plain import format_feedback, format_headline


def render_report(report: Report, color: bool) -> str:
    """Return one test suite, with a test case for each exercise."""
    counts = Counter(result.status for result in report.exercises)
    totals = {
        "name": "udl-grade",
        "tests": str(counts.total()),
        "failures": str(counts["failed"] + counts["unattempted"]),
        "errors": str(counts["ungraded"]),
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for result in report.exercises:
        worksheet_id, _, name = result.id.partition("/")
        file = (
            {"file": _disable_attachments(escape_control_characters(result.location.file))}
            if result.location
            else {}
        )
        case = ElementTree.SubElement(
            suite, "testcase", {"classname": worksheet_id, "name": name, "time": "0", **file}
        )
        tag = {"passed": "system-out", "ungraded": "error"}.get(result.status, "failure")
        attributes = (
            {"type": result.status, "message": _disable_attachments(format_headline(result))}
            if result.status != "passed"
            else {}
        )
        if (text := format_feedback(result)) or attributes:
            ElementTree.SubElement(case, tag, attributes).text = _disable_attachments(text)
    ElementTree.indent(root)
    # As ASCII, it is valid whatever the encoding of the stream that it is written to.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root).decode()}\n'


def _disable_attachments(text: str) -> str:
    """Return `text` without `[[ATTACHMENT|path]]`, which makes both readers publish a file."""
    return text.replace("[[ATTACHMENT", "[ [ATTACHMENT")
