"""Measures a query's labels on a random sample, and says what is left to find."""
