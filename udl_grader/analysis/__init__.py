"""Reads Python files and notebooks, and analyzes their code without running it."""
