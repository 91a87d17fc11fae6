"""Reference solutions for chapter 1: background mathematics."""
