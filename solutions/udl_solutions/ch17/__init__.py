"""Chapter 17: variational autoencoders."""
