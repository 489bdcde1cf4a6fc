"""Runs in which a model captions a project's items, and the endpoints that they may use."""
