"""An instructor's settings, and the data about a class that hooks exchange."""
