"""A project's imagery: files, scenes, chips, items and their vectors."""
