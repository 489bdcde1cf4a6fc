"""Field reports, and what their sentences say was seen."""
