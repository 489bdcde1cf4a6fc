"""Trained models: their versions, and the one that search uses."""
