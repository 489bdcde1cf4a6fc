"""What is known of imagery besides its look, and how that filters and scores it."""
