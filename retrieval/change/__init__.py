"""Pairs of dates: which files and chips belong together, and how a change is sought without training."""
