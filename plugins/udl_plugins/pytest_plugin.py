"""Adds `pytest --udl SELECTION PATH`. Every pytest run imports this module, so it is minimal."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the options `--udl`, `--udl-course` and `--udl-plugin`."""
    group = parser.getgroup("udl-grade")
    group.addoption(
        "--udl", metavar="SELECTION", help="grade the paths, with a test for each exercise"
    )
    group.addoption("--udl-course", metavar="FILE", help="a course file")
    group.addoption(
        "--udl-plugin", action="append", default=[], metavar="FILE", help="a .py file of exercises"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: pytest.Session) -> bool | None:
    """Collect the exercises. pytest's own collection would run the submission unconfined."""
    if session.config.option.udl is None or session.config.pluginmanager.has_plugin("dsession"):
        return None
    from udl_plugins.pytest_items import collect_exercises

    collect_exercises(session)
    return True
