"""Labels, votes and captions that were made elsewhere."""
