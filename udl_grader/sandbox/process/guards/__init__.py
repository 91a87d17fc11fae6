"""The restrictions that a worker applies to itself before it runs any student code."""
