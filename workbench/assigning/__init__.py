"""Who works on which query, in what order, and what a query means."""
