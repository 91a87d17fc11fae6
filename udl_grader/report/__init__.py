"""What grading found, as plain data for reporters."""
