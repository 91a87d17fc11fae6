"""Reference solutions for chapter 5: loss functions."""
