"""Registers the built-in plugins. Each is imported only when it is used."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from udl_grader import Diagnosis, Evidence, Picture, Reporter, hookimpl

if TYPE_CHECKING:
    from udl_grader import Cluster, DownloadEntry, Gradebook, Grades, Job, Platform, Roster


def _import_on_call(path: str) -> Any:
    module, _, name = f"udl_plugins.{path}".rpartition(".")
    return lambda *args: getattr(import_module(module), name)(*args)


@hookimpl
def udl_reporters() -> list[Reporter]:
    """Return the built-in report formats."""
    return [
        Reporter("text", _import_on_call("reporters.terminal.render_report")),
        Reporter("json", _import_on_call("reporters.json_report.render_report")),
        Reporter("html", _import_on_call("reporters.web.render_page"), include_pictures=True),
        Reporter(
            "html-fragment", _import_on_call("reporters.web.render_fragment"), include_pictures=True
        ),
        Reporter("junit", _import_on_call("reporters.junit.render_report")),
        Reporter("github", _import_on_call("reporters.github.render_report")),
        Reporter(
            "gradescope", _import_on_call("reporters.gradescope.render_report"), handles_hidden=True
        ),
        Reporter("classroom50", _import_on_call("reporters.classroom50.render_report")),
    ]


@hookimpl(trylast=True)
def udl_diagnose(evidence: Evidence) -> Diagnosis | None:
    """Return the diagnosis of the built-in diagnosers, which are asked last."""
    from udl_plugins.diagnosers import diagnose_failure

    return diagnose_failure(evidence)


@hookimpl
def udl_pictures(evidence: Evidence) -> Iterator[Picture]:
    """Return the built-in pictures."""
    from udl_plugins.pictures import create_pictures

    return create_pictures(evidence)


@hookimpl(trylast=True)
def udl_roster(items: Sequence[DownloadEntry], layout: str | None) -> Roster | None:
    """Return the students of a plain, Canvas, Moodle or Gradescope download."""
    from udl_plugins.lms import layouts

    return layouts.build_roster(items, layout)


@hookimpl
def udl_class_files(grades: Grades) -> dict[str, bytes]:
    """Return `grades.csv` and `index.html`."""
    from udl_plugins.lms import summaries

    return summaries.create_summaries(grades)


@hookimpl(trylast=True)
def udl_gradebook(export: bytes, grades: Grades, column: str | None) -> Gradebook:
    """Return a Canvas or Moodle export with the scores filled in."""
    from udl_plugins.lms import gradebooks

    return gradebooks.fill_gradebook(export, grades, column)


@hookimpl(trylast=True)
def udl_cluster(address: str, job: Job) -> Cluster:
    """Connect to a Dask scheduler."""
    from udl_plugins.lms.dask_cluster import DaskCluster

    return DaskCluster(address, job)


@hookimpl
def udl_platforms() -> list[Platform]:
    """Return the built-in platforms."""
    from udl_plugins.platforms import PLATFORMS

    return PLATFORMS
