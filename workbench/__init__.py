"""The Django project that stores and serves the two cores."""
