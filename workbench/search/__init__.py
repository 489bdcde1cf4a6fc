"""Ranks a project's items against a text and examples."""
