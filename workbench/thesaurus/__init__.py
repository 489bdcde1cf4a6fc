"""Ties lay words to expert terms."""
