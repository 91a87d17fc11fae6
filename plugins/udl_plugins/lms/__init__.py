"""Where a class's work comes from, and where its grades go."""
