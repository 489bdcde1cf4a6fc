"""Snapshots of a project's labels."""
