"""Lets the model label what people have not."""
