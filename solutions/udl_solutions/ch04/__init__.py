"""Reference solutions for chapter 4: deep neural networks."""
