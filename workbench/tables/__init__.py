"""Attributes of files, zones and observations, from the user's tables."""
