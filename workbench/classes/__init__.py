"""Class sets: queries that exclude each other, judged in one pass."""
