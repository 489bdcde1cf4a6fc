"""Imagery drawn anew: the tiles and base map under the search's map, and other looks at an item."""
