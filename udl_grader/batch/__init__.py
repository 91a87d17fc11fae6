"""Grades a class: from a download, through a roster, to a directory of results."""
