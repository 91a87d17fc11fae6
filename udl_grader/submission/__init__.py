"""From the files that a student hands in to the statements that each answer needs."""
