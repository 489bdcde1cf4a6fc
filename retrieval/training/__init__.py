"""Trains a model of change, and has the parts that every training shares.

Only `examples.py` and `launching.py` may be imported without torch.
"""
