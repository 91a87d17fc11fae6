"""Creates a job from a catalog, and loads the catalog that a job describes."""

import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from udl_grader.course.assignment import Assignment
from udl_grader.course.job import AssignmentSettings, Job
from udl_grader.errors import GraderError
from udl_grader.files import change_directory, write_below
from udl_grader.registry.catalog import Catalog, load_catalog
from udl_grader.registry.distributions import compute_code_digest, find_distributions
from udl_grader.registry.loading import Plugin


def create_job(catalog: Catalog, assignment: Assignment, excluded: Collection[Plugin] = ()) -> Job:
    """Return the job for `assignment` on this machine, without the `excluded` plugins."""
    hidden = map(catalog.get_exercise, assignment.hidden)
    paths = [path for path in catalog.secret_files if path != catalog.course.path]
    names = {name for name, plugin in catalog.plugins.plugins_by_name.items() if plugin.is_required}
    names |= {exercise.worksheet.plugin for exercise in [*assignment.exercises, *hidden]}
    names -= {plugin.name for plugin in excluded}
    # The catalog appends + to the name of a plugin file if another has the same name.
    filenames = {path.name for path in paths}
    plugin_names = sorted(name for name in names if name.rstrip("+") not in filenames)
    excluded_paths = {getattr(plugin.module, "__file__", None) for plugin in excluded}
    return Job(
        AssignmentSettings.from_assignment(assignment),
        plugin_names,
        compute_code_digest(find_distributions(plugin_names)),
        {str(path): path.read_bytes() for path in paths if str(path) not in excluded_paths},
    )


def resolve_assignment(settings: AssignmentSettings, catalog: Catalog) -> Assignment:
    """Return the assignment that `settings` describe, with its exercises from `catalog`."""
    return settings.to_assignment(list(map(catalog.get_exercise, settings.points)))


@contextmanager
def load_job_plugins(job: Job) -> Iterator[tuple[Catalog, Path | None]]:
    """Yield the catalog of `job`, and the directory from which its plugins open relative paths.

    The files of a portable job are unpacked, and removed again when the block ends.
    """
    distributions = find_distributions(job.plugin_names)
    if job.code_digest and job.code_digest != compute_code_digest(distributions):
        raise GraderError(
            "Its udl-grade or installed plugins differ from those that the job was created "
            "with. Install the same versions."
        )
    with ExitStack() as cleanup:
        directory, working_directory = Path(), None
        if not job.is_local:
            temporary_directory = tempfile.TemporaryDirectory(prefix="udl-grade-plugin-")
            directory = Path(cleanup.enter_context(temporary_directory)).resolve()
            cleanup.callback(_unload_modules, directory)
            for name, content in {**job.plugin_files, **job.data_files}.items():
                write_below(directory, name, content)
            if job.working_directory:
                working_directory = directory / job.working_directory
                working_directory.mkdir(parents=True, exist_ok=True)
        with change_directory(working_directory):
            catalog = load_catalog([*job.plugin_names, *(directory / n for n in job.plugin_files)])
        yield catalog, working_directory


def _unload_modules(directory: Path) -> None:
    """Unload what was imported from `directory`, so that a later job imports its own modules."""
    prefix = str(directory)
    for name, module in list(sys.modules.items()):
        attributes = getattr(module, "__dict__", {})
        if str(attributes.get("__file__")).startswith(prefix):
            del sys.modules[name]
    sys.path[:] = [path for path in sys.path if not str(path).startswith(prefix)]
