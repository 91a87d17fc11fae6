"""What the grader process and a worker agree on: messages, their serialization, and limits."""
