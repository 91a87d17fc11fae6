"""Gradients and initialization."""
