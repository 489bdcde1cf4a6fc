"""Texts for single items, written and reviewed by people."""
