"""Packages a grading job for another machine: a CI service, Gradescope or a cluster."""
