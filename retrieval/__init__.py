"""How imagery is found: reading it, encoding it, indexing it and scoring it."""
