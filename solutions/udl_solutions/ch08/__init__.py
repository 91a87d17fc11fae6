"""Measuring performance."""
