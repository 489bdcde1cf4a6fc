"""Maps of where a change happened."""
