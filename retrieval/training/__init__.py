"""Trains a model of change. Only `examples.py` and `launching.py` may be imported without torch."""
