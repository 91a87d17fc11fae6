"""Tools for an exercise's author and readers: starters, descriptions, scaffolding, verification."""
