"""The hooks that a plugin can implement. A plugin has an entry point in the group `udl_grade`.

A plugin's module is imported on every run, so it should import heavy modules inside its hooks.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import pluggy

from udl_grader.discovery import GROUP

if TYPE_CHECKING:
    from udl_grader.course.download import DownloadEntry
    from udl_grader.course.grades import Gradebook, Grades
    from udl_grader.course.job import Job
    from udl_grader.course.platforms import Cluster, Platform
    from udl_grader.course.roster import Roster
    from udl_grader.diagnosis.evidence import Evidence
    from udl_grader.model.exercise import Worksheet
    from udl_grader.model.handout import Handout
    from udl_grader.report.model import Diagnosis, Reporter
    from udl_grader.report.pictures import Picture

hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def udl_worksheets(wanted: str) -> Iterable[Worksheet] | None:
    """Return the plugin's worksheets.

    `wanted` is `all`, a chapter or a worksheet's id. It lets a large plugin load only part of
    itself. Returning more worksheets does no harm, and the parameter can be omitted.
    """


@hookspec
def udl_handouts() -> Iterable[Handout] | None:
    """Return the notebooks that students fill in, so that copies of them are recognized."""


@hookspec
def udl_reporters() -> Iterable[Reporter] | None:
    """Return report formats."""


@hookspec(firstresult=True)
def udl_diagnose(evidence: Evidence) -> Diagnosis | None:
    """Return the cause of a failure if `evidence` confirms one on every call, or else None."""


@hookspec
def udl_pictures(evidence: Evidence) -> Iterable[Picture] | None:
    """Return pictures of an answer that passed or failed. Called only for reports that draw."""


@hookspec(firstresult=True)
def udl_roster(items: Sequence[DownloadEntry], layout: str | None) -> Roster | None:
    """Return the students that the entries of one directory belong to, or None for another layout.

    `layout` is the value of `--layout` in lower case, or None, and the argument can be left out.
    With `--layout`, only a roster whose `platform` is that name is used.
    """


@hookspec
def udl_class_files(grades: Grades) -> Mapping[str, bytes] | None:
    """Return summaries of a class, by file name."""


@hookspec(firstresult=True)
def udl_gradebook(export: bytes, grades: Grades, column: str | None) -> Gradebook | None:
    """Return `export` with the scores filled in, or None if it has an unknown format.

    It is first called with no students, so that an unusable export is refused before grading.
    """


@hookspec(firstresult=True)
def udl_cluster(address: str, job: Job) -> Cluster | None:
    """Return a connection to the scheduler at `address`, which `--scheduler` names."""


@hookspec
def udl_platforms() -> Iterable[Platform] | None:
    """Return platforms for `udl-grade setup`."""
