"""Chapter 21: fairness and explanation."""
