"""The evidence from which plugins explain and draw a failure."""
