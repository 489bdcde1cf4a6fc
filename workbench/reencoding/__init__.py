"""Gives a project another encoder, while it goes on with the one that it has."""
