"""Support for the few notebooks whose answers are top-level code, and not functions."""
