"""Long work as database rows that workers and commands carry out."""
