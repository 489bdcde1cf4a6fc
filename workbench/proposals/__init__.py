"""Queries that field reports suggest."""
