"""Chapter 19: reinforcement learning."""
