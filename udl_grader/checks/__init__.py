"""The tests that the grader process applies to what an answer returned."""
