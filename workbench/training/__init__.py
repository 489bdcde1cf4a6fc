"""Trains models on a project's captions and labels, and scores them."""
