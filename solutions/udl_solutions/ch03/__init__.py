"""Reference solutions for chapter 3: shallow neural networks."""
