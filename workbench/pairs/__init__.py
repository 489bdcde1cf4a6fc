"""Before/after pairs: which files and chips make them, and their grids of tokens."""
