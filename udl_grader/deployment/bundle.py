"""The files that `setup` gives to a platform, which writes them in its own layout."""

import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from udl_grader.course.assignment import Assignment
from udl_grader.course.job import Job
from udl_grader.course.platforms import Platform
from udl_grader.deployment.portability import make_portable
from udl_grader.deployment.wheels import build_wheel
from udl_grader.errors import GraderError, UsageError
from udl_grader.model.exercise import Exercise
from udl_grader.registry import distributions
from udl_grader.registry.catalog import SELECT_ALL, Catalog
from udl_grader.registry.jobs import create_job
from udl_grader.registry.loading import Plugin

_PINNED_URL = (
    r"(?:git\+)?((?:https?|ssh|file)://[^\s#;]*/[^\s#;@]+@(?!(?:main|master|HEAD)$)[\w.+-]+)"
)


class Bundle(NamedTuple):
    """The files for a platform."""

    files: Mapping[str, bytes]
    notes: Sequence[str]
    """What the instructor should know about their content."""


def create_bundle(
    catalog: Catalog,
    selection: str,
    platform: Platform,
    git_url: str | None = None,
    publish_solutions: bool = False,
) -> Bundle:
    """Return the files that grade `selection` on `platform`.

    With `git_url`, udl-grade is installed from there in place of a wheel. Where students can read
    the files, hidden exercises are left out, and plugins require `publish_solutions`.
    """
    assignment = catalog.get_assignment(selection)
    for exercise in assignment.exercises:
        if exercise.plugin_error:
            raise GraderError(exercise.plugin_error)
    notes = [
        "udl-grade includes the reference solutions of the book's exercises. They are public, and "
        "anyone who can read these files can read them."
    ]
    if platform.secret:
        job = create_job(catalog, assignment).replace_options(salt=secrets.randbits(62))
    else:
        job, warnings = _create_public_job(catalog, assignment, platform)
        notes += warnings
    engine, *plugins = distributions.find_distributions(job.plugin_names)
    if (plugins or job.plugin_files) and not (platform.secret or publish_solutions):
        raise UsageError(
            f"Students can read the files of a {platform.name} setup, and these would contain "
            "your plugins' solutions. To accept that, add --publish-solutions."
        )
    requirements = [f"udl-grade @ git+{_validate_git_url(git_url)}"] if git_url else []
    wheels = dict(map(build_wheel, plugins if git_url else [engine, *plugins]))
    requirements += [f"./{name}" for name in wheels]
    exercises = [catalog.get_exercise(exercise_id) for exercise_id in job.assignment.points]
    requirements += sorted({package for exercise in exercises for package in exercise.requires})
    job, _, external_paths = make_portable(job._replace(code_digest=""), not platform.secret)
    if job.plugin_files:
        notes.append(f"Included plugin files: {', '.join([*job.plugin_files, *job.data_files])}.")
    notes += [
        f"Warning: {path} is not included, because a plugin reads it by its absolute path. "
        "Build the path from Path(__file__).parent, and run setup again."
        for path in external_paths
    ]
    files = {
        "job.json": job.to_json().encode(),
        "requirements.txt": "\n".join([*requirements, ""]).encode(),
        **wheels,
    }
    return Bundle(platform.files(files), notes)


def _create_public_job(
    catalog: Catalog, assignment: Assignment, platform: Platform
) -> tuple[Job, list[str]]:
    """Return a job without hidden exercises and plugins that it does not need, and warnings."""
    visible = [e for e in assignment.exercises if e.id not in assignment.hidden]
    if not visible:
        raise UsageError(f"Every exercise is hidden, and {platform.name} cannot hide any.")
    hidden = [catalog.get_exercise(exercise_id) for exercise_id in assignment.hidden]
    excluded, warnings = [], []
    for name, plugin in catalog.plugins.plugins_by_name.items():
        if not plugin.is_required:
            continue
        defines_hidden = _defines_any(plugin, hidden)
        if not _defines_any(plugin, visible):
            if defines_hidden or catalog.plugins.get_worksheets(name, SELECT_ALL):
                excluded.append(plugin)
        elif defines_hidden:
            warnings.append(
                f"Warning: the plugin {name} is included, and it also defines hidden exercises. "
                "To keep them from students, move them to another plugin file."
            )
    # The ids stay hidden, so that their references still never replace a student's helper.
    excluded_names = {plugin.name for plugin in excluded}
    hidden_ids = [e.id for e in hidden if e.worksheet.plugin not in excluded_names]
    public_assignment = assignment._replace(exercises=visible, hidden=hidden_ids)
    return create_job(catalog, public_assignment, excluded), warnings


def _defines_any(plugin: Plugin, exercises: Iterable[Exercise]) -> bool:
    """Return whether `plugin` has the worksheet or the reference of any of `exercises`."""
    module_name = getattr(plugin.module, "__name__", None)
    return any(
        exercise.worksheet.plugin == plugin.name or exercise.reference.__module__ == module_name
        for exercise in exercises
    )


def _validate_git_url(url: str) -> str:
    """Return `url` without `git+`. Raise `UsageError` if it is not pinned or has a password."""
    if match := re.fullmatch(_PINNED_URL, url):
        if re.match(r"\w+://[^/]*:[^/]*@", match[1]):
            raise UsageError("The --git URL has a password, which would be written into the files.")
        return match[1]
    raise UsageError(
        f"{url} must name a tag or a commit, as in https://example.org/you/udl-grade.git@v0.1.0."
    )
