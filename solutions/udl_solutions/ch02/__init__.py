"""Reference solutions for chapter 2: supervised learning."""
