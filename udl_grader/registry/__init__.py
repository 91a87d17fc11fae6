"""Loads plugins, and through them finds the exercises, reporters and diagnosers."""
