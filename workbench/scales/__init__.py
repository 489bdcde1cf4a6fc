"""Vectors of a chip's sub-windows and wider context."""
