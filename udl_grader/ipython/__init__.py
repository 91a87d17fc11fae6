"""Grades the notebook that is running, from inside its kernel."""
