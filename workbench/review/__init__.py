"""Where experts settle disputes and correct labels."""
