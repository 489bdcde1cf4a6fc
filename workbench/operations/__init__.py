"""Runs and checks a whole installation."""
