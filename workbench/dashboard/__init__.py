"""How far the work is, and how good."""
