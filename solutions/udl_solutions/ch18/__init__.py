"""Chapter 18: diffusion models."""
