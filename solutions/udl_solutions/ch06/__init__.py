"""Reference solutions for chapter 6: fitting models."""
