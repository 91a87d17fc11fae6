"""Helpers that several chapters use. No chapter's exercises import another chapter's."""
