"""An autograder for the notebooks of *Understanding Deep Learning*.

`grade` grades a submission, `check` and `hint` work inside a running notebook, `check_gradient`
tests a derivative, and `regions.count` counts the regions of a network. The other names are for
writing plugins. docs/api.md describes them all.

Each name is imported on first use, so that `--help` and the sandbox's workers start quickly.
`__init__.pyi` declares the same names for type checkers and editors.
"""

from importlib import import_module
from typing import Any

_NAMES_BY_MODULE = {
    "api": ["grade", "open_session", "reproduce", "select_exercises", "verify_exercises"],
    "authoring.fingerprints": ["create_fingerprint"],
    "batch.sections": ["AmbiguousLayoutError"],
    "checks.basic": ["Advice", "Close", "Either", "Property"],
    "checks.behavior": ["ANYTHING", "behaves_like", "is_close"],
    "checks.causes": ["Cause", "Finding", "Flaw", "Flaws", "StaticText"],
    "checks.coercion": ["array", "items"],
    "checks.gradient": ["Gradient"],
    "checks.kinds": ["declare_kind"],
    "checks.region_count": ["CountedNetwork", "RegionCount"],
    "checks.statistical": [
        "normal_cdf",
        "require_distribution",
        "require_frequencies",
        "require_mean",
        "require_variance",
    ],
    "checks.verdict": ["list_checks"],
    "course.download": ["DownloadEntry"],
    "course.grades": ["ExerciseGrade", "Grade", "Gradebook", "Grades"],
    "course.job": ["Job"],
    "course.platforms": ["Cluster", "Platform"],
    "course.roster": ["Roster", "Student"],
    "deployment.wheels": ["create_zip"],
    "diagnosis.evidence": ["Evidence", "Pair"],
    "diagnosis.trajectory": ["Trajectory"],
    "errors": ["GraderError", "UsageError"],
    "files": ["write_atomically"],
    "gradients": ["check_gradient"],
    "grading.grader": ["Grader"],
    "grading.session": ["GradingSession"],
    "ipython.commands": ["check", "hint"],
    "model.case": ["Call", "Case", "Cases", "Rng"],
    "model.exercise": ["Check", "Exercise", "Trial", "Worksheet"],
    "model.fingerprint": ["Fingerprint"],
    "model.handout": ["Cells", "Handout"],
    "model.wrong": ["Comparison", "Wrong", "require"],
    "registry.distributions": ["compute_environment_digest"],
    "registry.hookspecs": ["hookimpl"],
    "report.model": ["Diagnosis", "Location", "Report", "Reporter", "Result"],
    "report.pictures": ["Bars", "Grid", "Line", "Map", "Picture", "Plot"],
    "report.redaction": ["redact_report"],
    "report.text": ["escape_control_characters"],
}
_MODULES_BY_NAME = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
_SUBPACKAGES = ("gradients", "regions")

__all__ = sorted([*_MODULES_BY_NAME, *_SUBPACKAGES])


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name not in _MODULES_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES_BY_NAME[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
