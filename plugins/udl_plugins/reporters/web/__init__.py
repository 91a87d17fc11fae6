"""The report as HTML that needs no network and no script."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from udl_grader import Report, escape_control_characters
from udl_plugins.reporters.web import layout


def render_page(report: Report, color: bool = False) -> str:
    """Return the report as a complete HTML page."""
    return render_template("page.html", title="Your results", body="report.html", report=report)


def render_fragment(report: Report, color: bool = False) -> str:
    """Return the report as HTML for use inside another page, whose colors it inherits."""
    return render_template("fragment.html", body="report.html", report=report)


def render_template(template: str, **values: Any) -> str:
    """Return the HTML of `template` for `values`, with all text escaped."""
    return _get_environment().get_template(template).render(values)


@cache
def _get_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=_format_value,
    )
    environment.filters |= {"prose": _format_code_spans, "kind": lambda value: type(value).__name__}
    environment.globals["layout"] = layout
    return environment


def _format_value(value: Any) -> Any:
    if type(value) is str:
        return "\n".join(map(escape_control_characters, value.split("\n")))
    return f"{value:.6g}" if isinstance(value, float) else value


def _format_code_spans(text: str) -> Markup:
    """Return `text` as HTML, with the text between backticks in `<code>` elements."""
    pieces = enumerate(escape_control_characters(text).split("`"))
    if text.count("`") % 2:
        return Markup.escape(escape_control_characters(text))
    return Markup().join(Markup("<code>%s</code>") % p if n % 2 else p for n, p in pieces)
