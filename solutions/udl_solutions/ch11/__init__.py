"""Chapter 11: residual networks."""
