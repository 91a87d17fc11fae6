"""Grades a submission: finds its answers, runs them in the sandbox, and builds the report."""
