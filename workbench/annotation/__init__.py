"""Queries, their queues, and the votes that become labels."""
